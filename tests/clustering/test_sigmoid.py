import numpy as np
import pytest
from scipy.special import expit
from sklearn.utils.estimator_checks import check_estimator

from hcts.clustering import RobustSigmoid


@pytest.mark.parametrize(("paper", "expected"), [(False, 0.663), (True, 0.592)])
def test_the_upper_quartile_has_its_known_value(paper, expected):
    fitted = RobustSigmoid(paper).fit(np.arange(101.0)[:, None])
    assert fitted.transform([[50], [75]]).ravel() == pytest.approx([0.5, expected], abs=5e-4)


def test_equals_numpy_with_gaps():
    rng = np.random.default_rng(0)
    table = np.where(rng.random((37, 5)) < 0.2, np.nan, rng.standard_cauchy((37, 5)))
    low, middle, high = np.nanquantile(table, [0.25, 0.5, 0.75], axis=0)
    np.testing.assert_allclose(
        RobustSigmoid().fit_transform(table), expit((table - middle) / (high - low) * 1.35)
    )


def test_columns_without_spread_stay_usable():
    rare = np.repeat([0.0, 1.0], [95, 5])
    table = np.column_stack([rare, np.full(100, 97.3), np.full(100, np.inf)])
    result = RobustSigmoid().fit_transform(table)
    np.testing.assert_allclose(result[:, 0], expit((rare - 0.05) / rare.std(ddof=1)))
    assert (result[:, 1] == 0.5).all() and np.isnan(result[:, 2]).all()


def test_is_a_scikit_learn_transformer():
    check_estimator(RobustSigmoid(), on_skip=None)

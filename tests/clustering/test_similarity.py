import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from hcts import HctsError, mi_distance, similar_features, similar_windows
from hcts.clustering import RobustSigmoid


def test_the_nearest_features_are_of_the_same_family(families):
    found = similar_features(families.assign(HR__flat=1), "HR__b3", 5)
    assert found.feature[0] == "HR__b0" and found.feature.str.startswith("HR__b").all()
    assert (found.distance == mi_distance(families[["HR__b3", *found.feature]])[0, 1:]).all()
    assert found.correlation[0] == pytest.approx(spearmanr(families.HR__b3, families.HR__b0).statistic)


def test_the_nearest_windows_equal_a_plain_search(families):
    squashed = RobustSigmoid().fit_transform(families.iloc[:, 3:])
    expected = np.sqrt(((squashed - squashed[61]) ** 2).mean(axis=1))
    found = similar_windows(families, ("secret01", 21600), 5)
    assert found.index.tolist() == expected.argsort()[1:6].tolist()
    np.testing.assert_allclose(found.distance, expected[found.index])
    assert "secret01" not in set(similar_windows(families, 61, 2000, other_patients=True).patient)


def test_a_window_with_few_values_is_not_taken_for_a_twin(families):
    table = families.assign(start=pd.to_datetime(families.start, unit="s"))
    table.iloc[5, 3:] = np.where(np.arange(24) < 3, families.iloc[0, 3:].astype(float), np.nan)
    assert 5 not in similar_windows(table, ("secret00", "1970-01-01 00:00"), 2000).index


def test_what_is_not_there_is_named(families):
    with pytest.raises(HctsError, match="did you mean"):
        similar_features(families, "HR_a0")
    with pytest.raises(HctsError, match="no window of patient secret01 that starts at 5"):
        similar_windows(families, ("secret01", 5))

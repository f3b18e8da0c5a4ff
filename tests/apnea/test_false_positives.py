import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from hcts import HctsError
from hcts.apnea import train_filter
from hcts.apnea.false_positives import load_filter


def judged(count, seed):
    rng = np.random.default_rng(seed)
    true = rng.random(count) < 0.7
    return pd.DataFrame(
        {
            "patient": rng.integers(20, size=count),
            "mean_probability": rng.normal(0.7 + 0.15 * true, 0.1),
            "band_power": np.exp(rng.normal(-1.0 * true)),
            "label": true.astype(int),
        }
    )


def test_the_filter_is_a_logistic_regression_whose_two_errors_balance(tmp_path):
    events, unseen = judged(2000, 0), judged(5000, 1)
    trained = train_filter(pd.concat([events, unseen.assign(label=None)]), tmp_path / "filter.json")

    terms = np.column_stack([events["mean_probability"], np.log(events["band_power"])])
    reference = LogisticRegression(C=1e12, tol=1e-10).fit(terms, events["label"])
    np.testing.assert_allclose(trained.score(events), reference.predict_proba(terms)[:, 1], atol=1e-4)
    assert (trained.score(unseen) >= trained.threshold).mean() == pytest.approx(
        unseen["label"].mean(), abs=0.03
    )
    assert trained.auc == pytest.approx(0.9, abs=0.02)
    assert load_filter(tmp_path / "filter.json") == trained


def test_a_filter_of_format_1_always_opens(tmp_path):
    (tmp_path / "filter.json").write_text(
        '{"format": "hcts apnea filter model", "format_version": 1, "intercept": -8, "mean_probability": 10,'
        '"log_band_power": -1, "threshold": 0.6, "auc": 0.9}'
    )
    event = pd.DataFrame({"mean_probability": [0.8], "band_power": [1.0]})
    assert load_filter(tmp_path / "filter.json").score(event) == pytest.approx([0.5])


@pytest.mark.parametrize(("label", "message"), [(1, "false events of at least 3"), ("maybe", "'maybe'")])
def test_labels_that_teach_nothing_are_refused(label, message):
    with pytest.raises(HctsError, match=message):
        train_filter(judged(50, 0).assign(label=label))

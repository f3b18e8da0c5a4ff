import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, ttest_ind
from sklearn.metrics import roc_auc_score

from hcts.screening.metrics import PairedAucs
from hcts.screening.ranking import feature_aucs, rank_features
from hcts.screening.significance import permutation_test, permuted_labels


def awkward_cohort(seed=0):
    """Continuous, tied, mostly zero, signed-zero and partly missing features of 60 patients."""
    rng = np.random.default_rng(seed)
    patient = rng.permutation(np.repeat(np.arange(60), rng.integers(3, 30, 60)))
    values = rng.normal(size=(len(patient), 6)) + rng.normal(size=(60, 6))[patient] + (patient < 20)[:, None]
    values[:, 1] = -values[:, 1].round()
    values[:, 2] = values[:, 2] > 2.5
    values[rng.random(len(patient)) < 0.2, 3] = np.nan
    values[patient % 7 == 0, 4] = np.inf
    return values.astype(np.float32), patient, (patient < 20) & (rng.random(len(patient)) < 0.6)


def window_aucs(values, y):
    return np.array([roc_auc_score(y[np.isfinite(x)], x[np.isfinite(x)]) for x in values.T])


def patient_aucs(values, patient):
    means = pd.DataFrame(values).replace(np.inf, np.nan).rank().groupby(patient).mean()
    return window_aucs(means.to_numpy(), means.index < 20)


def test_aucs_equal_scikit_learn():
    values, _, y = awkward_cohort()
    assert feature_aucs(values, y) == pytest.approx(window_aucs(values, y), abs=1e-14)


def test_double_precision_is_not_rounded():
    values, _, y = awkward_cohort()
    shifted = values.astype(float) + 1e9
    assert feature_aucs(shifted, y) == pytest.approx(window_aucs(shifted, y), abs=1e-14)


@pytest.mark.parametrize("per_patient", [False, True])
def test_each_fold_gets_what_its_training_rows_alone_give(per_patient):
    values, patient, y = awkward_cohort()
    y, fold = (patient < 20) if per_patient else y, patient % 3
    table, merit = rank_features(values, y, patient, per_patient=per_patient, fold=fold)
    for held_out in range(4):
        rows = fold != held_out
        aucs = (
            patient_aucs(values[rows], patient[rows]) if per_patient else window_aucs(values[rows], y[rows])
        )
        missing = (~np.isfinite(values[rows])).mean(axis=0)
        assert merit[:, held_out] == pytest.approx(np.abs(aucs - 0.5) * (1 - missing**2), abs=1e-12)
    assert table["auc"].tolist() == pytest.approx(np.maximum(aucs, 1 - aucs))
    assert table["direction"].tolist() == np.where(aucs > 0.5, "higher", "lower").tolist()
    assert (table["p_adjusted"] >= table["p"]).all()


def test_intervals_agree_with_a_bootstrap_of_patients():
    values, patient, y = awkward_cohort()
    row = rank_features(values, y, patient).table.iloc[0]
    resampled = PairedAucs(y, {"x": values[:, 0]}, patient).auc("x")
    assert row[["auc", "auc_low", "auc_high"]].tolist() == pytest.approx(resampled, abs=0.03)


@pytest.mark.parametrize("per_patient", [False, True])
def test_features_that_cannot_be_ranked_say_why(per_patient):
    values, patient, _ = awkward_cohort()
    values[:, 0], values[:, 1], values[patient > 25, 2], values[patient < 19, 3] = (
        97.3,
        np.nan,
        np.nan,
        np.nan,
    )
    table = rank_features(values, patient < 20, patient, per_patient=per_patient).table
    assert table["not_ranked"].tolist() == ["constant", *["too often missing"] * 3, "", ""]
    assert table["p_adjusted"].isna().tolist() == table["auc"].isna().tolist() == [True] * 4 + [False] * 2
    assert (
        rank_features(values[:, :2], patient < 20, patient, per_patient=per_patient).table["p"].isna().all()
    )


def test_the_observed_statistic_is_welchs_when_the_smaller_group_is_noisier():
    label = np.arange(100) < 20
    scores = np.random.default_rng(0).normal(size=(3, 100)) * np.where(label, 3, 1)
    scores[1, ::9] = np.nan
    expected = ttest_ind(scores[:, label], scores[:, ~label], axis=1, equal_var=False, nan_policy="omit")
    centred = scores - np.nanmean(scores, axis=1, keepdims=True)
    found = permutation_test(centred, np.zeros((3, 100)), permuted_labels(label, 5, 0))
    assert 2 * norm.sf(found[:, 0]) == pytest.approx(expected.pvalue)


def null_features(rng, patient, count=60):
    """Autocorrelated features on which patients differ strongly; a third of them are mostly zero."""
    noise = rng.normal(size=(len(patient) + 3, count))
    values = sum(noise[lag : lag + len(patient)] for lag in range(4)) / 2
    values += rng.normal(size=(patient.max() + 1, count))[patient] * rng.uniform(0, 1.5, count)
    values[:, ::3] = np.maximum(values[:, ::3], 2.5)
    return values.astype(np.float32)


@pytest.mark.parametrize("design", ["patients", "groups", "windows"])
def test_few_cases_with_short_records_give_few_false_findings(design):
    patient = np.repeat(np.arange(80), np.where(np.arange(80) < 12, 5, 20))
    y = (patient < 12) & ((np.arange(len(patient)) % 5 > 1) | (design != "windows"))
    options = {"per_patient": design != "windows", "unit": patient // 2 if design == "groups" else None}
    smallest = [
        rank_features(
            null_features(np.random.default_rng(seed), patient), y, patient, resamples=199, **options
        )
        .table["p_adjusted"]
        .min()
        for seed in range(40)
    ]
    assert sum(p < 0.05 for p in smallest) <= 5


@pytest.mark.parametrize("per_patient", [False, True])
def test_a_real_effect_survives_the_adjustment(per_patient):
    patient = np.repeat(np.arange(60), 10)
    values = null_features(np.random.default_rng(0), patient, 300)
    values[:, 7] -= 5 * (patient < 10)
    table = rank_features(values, patient < 10, patient, per_patient=per_patient).table
    assert np.flatnonzero(table["p_adjusted"] < 0.05).tolist() == [7]
    assert table.loc[7, "direction"] == "lower"


def test_a_dask_cluster_gives_the_same_ranking():
    from distributed import Client

    values, patient, y = awkward_cohort()
    with Client(
        processes=False, n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0"
    ) as client:
        remote = rank_features(values, y, patient, scheduler=client)
    pd.testing.assert_frame_equal(remote.table, rank_features(values, y, patient).table)

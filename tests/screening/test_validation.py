import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import hcts
from hcts.screening.preparation import Preparation
from hcts.screening.selection import METHODS
from tests.screening.cohorts import as_labels, no_effect_study, planted

TABLE, EVENTS = planted(features=30)
LABELS = as_labels(EVENTS)
INTERVALS = pd.concat(
    [LABELS.assign(start=0, end=8 * 3600, label=0), LABELS.assign(start=8 * 3600, end=12 * 3600)]
)
OUTCOMES = {"events": (EVENTS, "4h"), "patients": (LABELS, None), "intervals": (INTERVALS, None)}


def screened(kind="events", table=TABLE, **options):
    outcomes, horizon = OUTCOMES[kind]
    return hcts.screen(table, outcomes, horizon=horizon, **{"folds": 4, "k": 8, "size": 2} | options)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_the_planted_feature_comes_out_on_top(kind):
    result = screened(kind, planted(features=30, effect=4)[0])
    best = result.ranking.iloc[0]
    assert (best["feature"], best["direction"], best["in_model"]) == ("f0", "higher", True)
    assert best["p_adjusted"] < 0.05 < result.ranking["p_adjusted"][1:].min()
    assert result.auc > 0.8 > result.baseline_auc
    assert result.auc == pytest.approx(
        roc_auc_score(result.predictions["label"], result.predictions["features"])
    )
    assert len(result.predictions) == (60 if kind == "patients" else 720)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_runs_inside_the_folds(method):
    result = screened(method=method)
    assert all(0 in models["features"].chosen for models in result.validation.fold_models)


def test_medoids_can_be_the_candidates():
    result = screened(candidates="medoid")
    assert set(result.validation.models["features"].chosen) < set(result.validation.clusters.medoids)


@pytest.mark.parametrize("kind", ["events", "patients"])
def test_nothing_about_held_out_patients_reaches_their_model(kind):
    before = screened(kind)
    held_out = before.validation.fold == 0
    changed = TABLE.copy()
    noise = np.random.default_rng(0).normal(size=(held_out.sum(), 30))
    changed.iloc[held_out, 3:] = np.where(
        noise < -1, np.nan, 100 * noise + 1000 * before.cohort.y[held_out, None]
    )
    after = screened(kind, changed)

    for key in ("features", "baseline"):
        one, other = (result.validation.fold_models[0][key] for result in (before, after))
        assert one.chosen == other.chosen
        assert one.features.to_json() == other.features.to_json()
        np.testing.assert_allclose(one.fit.coefficients, other.fit.coefficients, rtol=1e-10)
    assert before.validation.fold_models[1]["features"].fit.intercept != pytest.approx(
        after.validation.fold_models[1]["features"].fit.intercept
    )


def test_what_happens_after_an_event_does_not_predict_it():
    table, events = planted(effect=10)
    result = hcts.screen(table, events.assign(time=events["time"] - 4.5 * 3600), horizon="4h", folds=4)
    assert result.ranking.set_index("feature").loc["f0", "auc"] < 0.6


def test_labels_shuffled_by_patient_give_a_coin_toss():
    table, events = planted(patients=90, windows=5, features=60)
    rng = np.random.default_rng(0)
    shuffles = [as_labels(events).assign(patient=rng.permutation(events["patient"])) for _ in range(8)]
    assert np.mean([hcts.screen(table, labels, folds=3).auc for labels in shuffles]) == pytest.approx(
        0.5, abs=0.07
    )


def test_no_effect_gives_no_finding_although_record_length_does():
    study = no_effect_study(
        200, 4, "mean,standard_deviation,skewness,kurtosis,AC_1", every="2d", folds=4, size=3
    )
    by_kind = study.groupby("kind")
    assert by_kind["auc"].mean().between(0.42, 0.58).all()
    assert (by_kind["least_p"].agg(lambda p: (p < 0.05).sum()) <= 1).all()
    assert by_kind["nuisance_auc"].mean()["patients"] > 0.8


def test_a_lucky_auc_without_any_significant_feature_is_not_called_a_finding():
    table, events = planted(patients=120, windows=6, features=60, effect=0, seed=36)
    result = hcts.screen(table, as_labels(events), resamples=200, seed=36)
    assert result.aucs.auc("features").low > 0.5
    assert result.answer[0].endswith("could still be luck.")


def test_a_patient_counts_once_however_long_the_record():
    once = screened("patients", features="f0")
    longer = screened("patients", pd.concat([TABLE, *[TABLE[:12]] * 3]), features="f0")
    assert longer.cohort.weight.sum() == pytest.approx(60)
    assert longer.auc == pytest.approx(once.auc, abs=0.01)


def test_a_feature_that_measures_record_length_is_flagged():
    table = TABLE[
        (TABLE["start"] < 4 * 3600) | TABLE["patient"].isin(EVENTS["patient"][EVENTS["time"].isna()])
    ]
    length = table.groupby("patient")["start"].transform("size")
    result = screened("patients", table.assign(f1=table["f1"] + length))
    flagged = result.ranking.query("tracks_nuisance != ''")
    assert flagged["feature"].tolist() == ["f1"]
    assert result.nuisance_auc == 1
    assert "not shown to do better than the length" in result.answer[0]
    assert "how patients were monitored" in " ".join(result.warnings)


def test_groups_stay_together_and_few_groups_are_left_out_in_turn():
    patients = LABELS[["patient"]].assign(twins=np.arange(60) // 2, site=list("abcd") * 15)
    for group, folds in [("twins", 10), ("site", 4)]:
        result = screened("patients", group=group, patients=patients, folds=10)
        fold = result.predictions["fold"]
        assert (fold.nunique(), fold.groupby(patients[group]).nunique().max()) == (folds, 1)
        assert result.predictions["unit"].nunique() == (30 if group == "twins" else 60)


def test_unequal_event_rates_in_the_folds_do_not_drag_a_blind_model_below_chance():
    site = np.where(LABELS["label"] == 1, np.arange(60) % 4 == 0, np.arange(60) % 4 > 0)
    result = screened("patients", group="site", patients=LABELS[["patient"]].assign(site=site))
    assert result.nuisance_auc == 0.5


def test_a_group_may_be_a_column_of_the_feature_table():
    result = screened(table=TABLE.assign(site=TABLE.index // 180), group="site")
    assert "site" not in result.cohort.features
    assert result.validation.fold.tolist() == (TABLE.index // 180).tolist()


def test_few_events_per_predictor_are_warned_of():
    assert "under ten events per predictor (20 events, 3 predictors)" in screened(size=3).warnings[0]
    assert "events per predictor" not in " ".join(screened(size=2).warnings)


def test_the_result_does_not_depend_on_the_threads():
    one, two = screened(workers=1), screened(workers=2)
    assert one.summary == two.summary


def test_preparation_winsorises_and_fills_from_training_rows():
    x = np.column_stack([[*range(1001), np.nan, np.inf], np.full(1003, np.nan), np.full(1003, 7.0)])
    new = [[-50, 1, 1], [np.nan, np.nan, np.nan], [1e9, 2, 9]]
    assert Preparation.fit(x).transform(new).tolist() == [[1, 0, 7], [500, 0, 7], [999, 0, 7]]
    squashing = Preparation.from_json(Preparation.fit(x, squash=True).to_json())
    assert squashing.transform([[750, 1, 1]])[0] == pytest.approx([1 / (1 + np.exp(-0.675)), 0.5, 0.5])

import numpy as np
import pandas as pd
import pytest

import hcts
from hcts.clustering import FeatureTable
from hcts.errors import HctsError
from hcts.screening.cohort import CohortOptions, build_cohort
from hcts.screening.labels import followup_ends
from hcts.screening.outcomes import OutcomeOptions, binary_labels
from tests.screening.cohorts import as_labels, planted

TABLE, EVENTS = planted()
LABELS = as_labels(EVENTS)


def cohort_of(outcomes, table=TABLE, using=None, **options):
    return build_cohort(FeatureTable(table), outcomes, OutcomeOptions(**options), using or CohortOptions(), 0)


@pytest.mark.parametrize(
    "cells, positive",
    [
        ([1, 0, None], None),
        (["Yes", " no", ""], None),
        ([True, False, None], None),
        (["Died", "home", None], "died"),
        ([2.0, 1.0, None], "2"),
        ([7.05, 7.06, None], "<=7.05"),
        ([3, 0, None], "> 0"),
    ],
)
def test_labels_as_people_write_them(cells, positive):
    np.testing.assert_array_equal(binary_labels(pd.Series(cells), positive), [1, 0, np.nan])


def test_a_saved_table_with_dates_equals_one_with_seconds(tmp_path):
    birth = pd.Timestamp("2024-03-13")
    dated = TABLE.assign(**{key: birth + pd.to_timedelta(TABLE[key], "s") for key in ("start", "end")})
    when = (birth + pd.to_timedelta(EVENTS["time"], "s")).dt.strftime("%d/%m/%Y %H:%M")
    saved = pd.DataFrame({"Patient ID": EVENTS["patient"], "Event time": when})
    saved.to_csv(tmp_path / "events.csv", sep=";", index=False, encoding="utf-8-sig")
    found, expected = cohort_of(tmp_path / "events.csv", dated, horizon="4h"), cohort_of(EVENTS, horizon="4h")
    assert found.y.tolist() == expected.y.tolist()
    assert (found.y.sum(), found.events) == (80, 20)


def test_ids_match_although_a_spreadsheet_dropped_their_zeros():
    table = TABLE.assign(patient=TABLE["patient"].str[-3:])
    assert len(cohort_of(LABELS.assign(patient=range(60)), table).ids) == 60


def test_unmatched_ids_are_listed_from_both_sides(caplog):
    labels = LABELS.replace({"infant-001": "stranger"})
    cohort = cohort_of(labels)
    assert (cohort.without_outcome, cohort.without_windows) == (["infant-001"], ["stranger"])
    assert "infant-001" in caplog.text and "stranger" in caplog.text
    assert "infant-001" not in cohort.ids


def test_absent_patients_can_be_controls():
    cohort = cohort_of(EVENTS.dropna(), horizon="4h", absent_are_controls=True)
    assert cohort.y.tolist() == cohort_of(EVENTS, horizon="4h").y.tolist()


def test_windows_after_an_event_count_again_only_if_events_recur_or_a_blackout_ends():
    early = EVENTS.assign(time=EVENTS["time"] - 6.5 * 3600)
    assert len(cohort_of(early, horizon="2h").y) == 720 - 20 * 6
    assert len(cohort_of(pd.concat([early, early]), horizon="2h").y) == 720 - 20 * 6
    assert len(cohort_of(early, horizon="2h", blackout="2h").y) == 720 - 20 * 2
    assert len(cohort_of(pd.concat([early, EVENTS]), horizon="2h").y) == 720


def test_a_survival_table_is_read_only_when_its_status_column_is_named():
    survival = LABELS.assign(time=12 * 3600)
    with pytest.raises(HctsError, match="--label-column label"):
        cohort_of(survival, horizon="4h")
    cohort = cohort_of(survival, horizon="4h", label_column="label")
    assert (cohort.y.sum(), len(cohort.y)) == (80, 720 - 40 * 4)


def test_follow_up_may_come_in_stretches():
    starts = [5, 10, 25, 35, 45, 70]
    ends = followup_ends(["a"] * 6, starts, ["a"] * 4, [40, 10, 20, np.nan], [60, 20, 30, np.nan])
    assert ends.tolist() == [-np.inf, 30, 30, 30, 60, 60]
    open_ended = followup_ends(["a", "b"], [5, 5], ["a", "a", "b"], [np.nan] * 3, [9, 7, np.nan])
    np.testing.assert_array_equal(open_ended, [9, np.nan])


def test_first_and_last_limit_the_span():
    assert set(TABLE["start"][cohort_of(LABELS, using=CohortOptions(first="2h")).rows]) == {0, 3600}
    assert set(TABLE["start"][cohort_of(LABELS, using=CohortOptions(last="70min")).rows]) == {36000, 39600}


def test_a_large_table_is_sampled_and_the_weights_stand_for_the_rest():
    cohort = cohort_of(EVENTS, using=CohortOptions(max_windows=200), horizon="4h")
    assert (len(cohort.y), cohort.y.sum()) == (200, 80)
    assert np.bincount(cohort.y, cohort.weight) == pytest.approx([640, 80])
    assert "random sample of 200 of the 720" in cohort.notes[-1]

    cohort = cohort_of(LABELS, TABLE[10:], using=CohortOptions(max_windows=200))
    assert np.bincount(cohort.patient).tolist() == [2] + [3] * 59
    assert np.bincount(cohort.patient, cohort.weight) == pytest.approx(1)


def test_row_numbers_and_outcomes_never_become_features():
    table = TABLE.merge(LABELS.rename(columns={"label": "died"})).reset_index().assign(**{"Unnamed: 0": 1})
    assert cohort_of(table, table, label_column="died").features == list(TABLE.columns[3:])


@pytest.mark.parametrize(
    "outcomes, options, cause",
    [
        (EVENTS.assign(time=np.nan), {"horizon": "4h"}, "has no events"),
        (EVENTS, {}, "give --horizon"),
        (LABELS, {"horizon": "4h"}, "--horizon does not apply"),
        (EVENTS.assign(time=EVENTS["time"] * 100), {"horizon": "4h"}, "none ends in the 4 hours before"),
        (EVENTS.assign(time="2024-01-01 10:00"), {"horizon": "4h"}, "timestamps.*elapsed seconds"),
        (LABELS.assign(label=0), {}, "one class: none has a positive label"),
        (LABELS.query("label == 1"), {}, "one class.*--absent-are-controls"),
        (LABELS.assign(label=LABELS["label"] + 1), {}, "--positive"),
        (pd.concat([LABELS, LABELS.assign(label=1)]), {}, "patient infant-001 different values of label"),
        (LABELS.assign(patient=range(60)), {}, r"No patient.*\(0, 1, 2.*\(infant-000"),
        (LABELS.assign(start=5, end=1), {}, "ends before it starts"),
        (LABELS[:0], {}, "has no rows"),
        (LABELS[:15], {}, "Too few patients for 10 folds"),
        (LABELS, {"first": "1min"}, "shorter than a window"),
        (LABELS, {"covariates": "label"}, "defines the outcome"),
        (LABELS.assign(weight=1), {"covariates": "wieght"}, "did you mean weight"),
        (LABELS.assign(weight=[*range(59), "n.k."]), {"covariates": "weight"}, "neither all numbers.*n.k."),
        (LABELS.assign(site=[None, *"ab" * 29, "a"]), {"group": "site"}, "no site: infant-000"),
        (LABELS.assign(site=LABELS["label"]), {"group": "site"}, "Too few groups"),
        (LABELS, {"fold": 3}, "did you mean folds"),
    ],
)
def test_bad_input_gets_one_sentence(outcomes, options, cause):
    with pytest.raises(HctsError, match=cause) as refusal:
        hcts.screen(TABLE, outcomes, **options)
    assert "\n" not in str(refusal.value)

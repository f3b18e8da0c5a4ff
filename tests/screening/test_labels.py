import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcts.errors import HctsError
from hcts.screening.folds import assign_folds
from hcts.screening.labels import (
    AFTER_EVENT,
    CENSORED,
    UNLABELLED,
    event_distances,
    label_events,
    label_intervals,
)

START = np.arange(10) * 10.0
ONE = ["a"] * 10
A, C, U = AFTER_EVENT, CENSORED, UNLABELLED


def states(events, horizon=20, **options):
    return label_events(
        ONE, START, START + 10, ["a"] * len(events), events, horizon, **options
    ).state.tolist()


def test_a_case_ends_before_the_event_and_within_the_horizon():
    assert states([55]) == [0, 0, 0, 1, 1, A, 0, 0, 0, 0]


def test_a_window_that_ends_or_starts_at_the_event_never_predicts_it():
    assert states([50]) == [0, 0, 1, 1, A, A, 0, 0, 0, 0]


def test_the_blackout_wins_over_the_next_event():
    assert states([15, 55], blackout=25) == [1, A, A, A, 1, A, A, A, 0, 0]
    assert states([55], blackout=np.inf) == [0, 0, 0, 1, 1, A, A, A, A, A]


def test_an_endless_blackout_spares_patients_without_events():
    assert states([np.nan], blackout=np.inf) == [0] * 10


def test_a_control_needs_its_whole_horizon_inside_follow_up():
    assert states([], followup_end=np.full(10, 60)) == [0, 0, 0, 0, C, C, C, C, C, C]
    assert states([55], followup_end=np.full(10, 55)) == [0, 0, 0, 1, 1, A, C, C, C, C]
    assert states([], followup_end=np.full(10, np.nan)) == [0] * 10


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 9)), min_size=1),
    st.lists(st.tuples(st.sampled_from("bcd"), st.integers(0, 9)), min_size=1),
    st.booleans(),
)
def test_distances_equal_a_search_of_all_events(rows, events, inclusive):
    until, since = event_distances(*zip(*rows), *zip(*events), inclusive=inclusive)
    for (patient, time), ahead, behind in zip(rows, until, since):
        gaps = [at - time for whose, at in events if whose == patient]
        coming = [gap for gap in gaps if gap > 0 or (inclusive and gap == 0)]
        assert ahead == min(coming, default=np.inf)
        assert behind == -max((gap for gap in gaps if gap not in coming), default=-np.inf)


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(1, 30), st.booleans()), min_size=1))
def test_a_window_takes_the_one_label_that_covers_over_half_of_it(intervals):
    opens, lengths, labels = np.array(intervals).T
    seconds = np.zeros((2, 130), bool)
    for first, length, label in intervals:
        seconds[int(label), first : first + length] = True
    control, case = seconds[:, :100].reshape(2, 10, 10).sum(axis=2) > 5

    found = label_intervals(ONE, START, START + 10, ["a"] * len(opens), opens, opens + lengths, labels)
    assert found.state.tolist() == np.where(case != control, case, U).tolist()


def test_folds_keep_patients_whole_and_share_the_cases():
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(200), rng.integers(5, 60, 200))
    y = (patient < 40) & (rng.random(len(patient)) < 0.5)
    fold = assign_folds(patient, y)

    assert len(set(zip(patient, fold))) == 200
    assert np.ptp(np.bincount(fold, y) / np.bincount(fold)) < 0.01
    assert (assign_folds(patient, y) == fold).all()
    assert (assign_folds(patient, y, seed=1) != fold).any()


def test_too_few_patients_for_the_folds_are_refused():
    with pytest.raises(HctsError, match=r"Too few patients for 10 folds.*only 4.*--folds 4"):
        assign_folds(np.arange(50), np.arange(50) < 4)

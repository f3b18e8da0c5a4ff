import numpy as np
import pytest

import hcts
from hcts.simulation import simulated_windows

GAP = np.nan


def features(x, names, **options):
    return hcts.compute(x, names, **options).iloc[0].to_dict()


def test_sample_asymmetry_of_a_worked_example():
    assert list(features([1, 2, 3, 4, 10], "sample_asymmetry_*").values()) == pytest.approx([1, 10, 10])


@pytest.mark.parametrize(("period", "span"), [(2, 5), (1, 10), (60, 1)])
def test_capacities_equal_the_naive_average(period, span):
    x = simulated_windows(1)["HR"][0]
    x[100:104] = GAP
    pieces = np.lib.stride_tricks.sliding_window_view(x, 4 * span)
    pieces = pieces[~np.isnan(pieces).any(axis=1)]
    step = pieces[:, 2 * span : 3 * span].sum(axis=1) - pieces[:, span : 2 * span].sum(axis=1)
    averaged = [pieces[anchors].mean(axis=0) for anchors in (step < 0, step > 0)]
    expected = [(curve[2 * span :].mean() - curve[: 2 * span].mean()) / 2 for curve in averaged]
    assert list(features(x, "*_capacity_10s", period=period).values()) == pytest.approx(expected)


def test_time_beyond_a_threshold_is_strict_and_of_measured_time():
    found = features([79, 80, 97, 98, GAP], "time_below_80,time_above_97")
    assert found == {"time_below_80": 0.25, "time_above_97": 0.25}


def test_episodes():
    x = np.full(300, 150.0)
    x[10] = 50  # one sample is too short
    x[20:25] = [90, 80, GAP, 70, 95]  # a dropout does not split it
    x[50:60] = [99, 99, *[GAP] * 6, 99, 99]  # a longer one does
    x[-2:] = 98  # cut off by the window
    hours = 293 * 2 / 3600
    expected = [4, 4 / hours, 30, 2 * (65 + 4 + 4) / hours, 8, 5]
    assert list(features(x, "episodes_below_100_*").values()) == pytest.approx(expected)
    assert features(x, "episodes_below_100_count", period=4) == {"episodes_below_100_count": 5}


def test_a_steady_window_has_no_episodes():
    found = list(features(np.full(300, 100), "episodes_below_90_*").values())
    assert found == pytest.approx([0, 0, 0, 0, 0, np.nan], nan_ok=True)

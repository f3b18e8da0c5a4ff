import numpy as np
import pytest
from numpy.testing import assert_allclose

import hcts
from hcts.simulation import simulated_windows


def test_the_raw_barrier_jumps_at_a_rate_set_by_its_rise_and_decay():
    # From 2 x it takes seven steps of 10% to sink below x, and the eighth sample is a jump.
    level = 150 + 0.01 * (np.arange(300) % 2)
    names = [f"raw_EX_MovingThreshold_1_01_{output}" for output in ("meankickf", "stdkickf", "maxq", "pkick")]
    assert_allclose(hcts.compute(level, names).iloc[0], [8, 0, 300.02, 38 / 299])


def test_the_raw_barrier_follows_the_level_and_the_z_scored_one_does_not():
    windows = simulated_windows(100)["HR"]
    names = ["mean", "raw_EX_MovingThreshold_1_01_meanq", "EX_MovingThreshold_1_01_meanq"]
    correlations = hcts.compute(windows, names).corr("spearman")["mean"]
    assert correlations.iloc[1] > 0.95 and abs(correlations.iloc[2]) < 0.4


def test_highs_and_lows_that_alternate_evenly():
    window = np.zeros(300)
    window[10::60], window[40::60] = 5, -5
    found = hcts.compute(window, "EX_ExtremeEventOrder_005_*").iloc[0]
    expected = {
        "propPosEvents": 0.5,
        "alternationRate": 1,
        "meanInterval": 30,
        "meanIntervalPN": 60,
        "cvInterval": 0,
    }
    assert {name: found[f"EX_ExtremeEventOrder_005_{name}"] for name in expected} == pytest.approx(expected)

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter

import hcts

NOISE = np.random.default_rng(0).normal(size=300)
PEAK = "FC_LoopLocalSimple_mean_stde_peak{}_fixed"


def value(x, name):
    return hcts.compute(x, name, workers=1).iloc[0, 0]


def test_raw_errors_are_in_the_signals_units():
    x = np.round(150 + 5 * NOISE)
    errors = sliding_window_view(x[:-1], 3).mean(axis=1) - x[3:]
    assert value(x, "raw_FC_LocalSimple_mean3_stde") == pytest.approx(errors.std(ddof=1))
    assert value(x, "raw_FC_LocalSimple_mean1_meanabs") == pytest.approx(np.abs(np.diff(x)).mean())


def test_a_line_forecasts_a_ramp_and_a_mean_lags_behind():
    ramp = 2.0 * np.arange(300)
    assert value(ramp, "raw_FC_LocalSimple_lfit3_meanabs") == pytest.approx(0, abs=1e-12)
    assert value(ramp, "raw_FC_LocalSimple_mean3_meanabs") == pytest.approx(4)


@pytest.mark.parametrize(("memory", "pick"), [(0.0, np.argmax), (0.95, np.argmin)])
def test_the_peak_is_the_worst_span_if_errors_fall_and_the_best_if_they_rise(memory, pick):
    x = lfilter([1], [1, -memory], NOISE)
    spreads = np.array(
        [(sliding_window_view(x[:-1], k).mean(axis=1) - x[k:]).std(ddof=1) for k in range(1, 11)]
    )
    assert value(x, PEAK.format("pos")) == pick(spreads) + 1
    assert value(x, PEAK.format("size")) == pytest.approx(spreads[pick(spreads)] / spreads.mean())


def test_smoothing_follows_a_walk_and_averages_noise():
    assert value(np.cumsum(NOISE), "MF_ExpSmoothing_05_best_alphamin") > 0.8
    assert value(NOISE, "MF_ExpSmoothing_05_best_alphamin") < 0.2

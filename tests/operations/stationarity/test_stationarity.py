import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal, stats
from statsmodels.tsa.stattools import kpss

import hcts
from hcts.operations.primitives.rank_correlation import kendall_trend


def features(x, *names):
    return hcts.compute(x, list(names)).iloc[0][list(names)].to_numpy()


def varied_series():
    rng = np.random.default_rng(0)
    walk = rng.normal(size=2000).cumsum()
    return {
        "whole numbers": np.round(150 + walk[:300]),
        "short": walk[:171],
        "long": walk,
        "flat stretches": np.repeat(rng.choice([97.3, 98.1, 100], 12), 40)[:300],
        "huge step": rng.normal(size=300) + 1e6 * (np.arange(300) > 140),
    }


each_series = pytest.mark.parametrize("x", varied_series().values(), ids=varied_series())


def correlations(x):
    deviations = x - x.mean()
    return np.correlate(deviations, deviations, "full")[len(x) - 1 :] / (deviations @ deviations)


def shape(x):
    """Skewness, kurtosis, autocorrelations at lags 1 and 2, and the first negative one's lag and crossing."""
    if np.ptp(x) == 0:
        return [np.nan] * 6
    acf = correlations(x)
    lag = np.argmax(acf < -1e-13)
    crossing = lag - acf[lag] / (acf[lag] - acf[lag - 1])
    return [stats.skew(x), stats.kurtosis(x, fisher=False), acf[1], acf[2], lag, crossing]


def permutation_entropy(x):
    patterns = np.argsort(np.lib.stride_tricks.sliding_window_view(x, 3), kind="stable")
    return stats.entropy(np.unique(patterns, axis=0, return_counts=True)[1]) / np.log(6)


@each_series
@pytest.mark.parametrize("width", [25, 150])
def test_random_segments_match_a_direct_computation(x, width):
    starts = (np.random.RandomState(5489).random_sample(100) * (len(x) - 1 - width)).astype(int)
    segments = [x[start : start + width] for start in starts]
    table = np.array(
        [[s.mean(), s.std(ddof=1), permutation_entropy(s), *np.delete(shape(s), 4)] for s in segments]
    )
    stem = f"SY_SpreadRandomLocal_{width}_100"
    for summary, expected in {"mean": np.nanmean(table, 0), "std": np.nanstd(table, 0, ddof=1)}.items():
        names = [f"raw_{stem}_{summary}{name}" for name in ("mean", "std")]
        names += [f"{stem}_{summary}{name}" for name in ("permen", "skew", "kurt", "ac1", "ac2", "taul")]
        assert_allclose(features(x, *names), expected, rtol=1e-7, atol=1e-9)


@each_series
def test_scale_dependence_matches_a_direct_computation(x):
    def describe(segment):
        skew, kurt, one, two, lag, _ = shape(segment)
        later = [
            np.nan if np.isnan(lag) or k >= len(segment) else correlations(segment)[k]
            for k in (whole_lag, lag)
        ]
        return [segment.mean(), segment.std(ddof=1), skew, kurt, one, two, *later, lag]

    def scatter(rows):
        columns = [column[~np.isnan(column)] for column in np.array(rows).T]
        return [column.std(ddof=min(len(column) - 1, 1)) if len(column) else np.nan for column in columns]

    whole_lag = shape(x)[4]
    cuts = [np.split(x[: len(x) // count * count], count) for count in range(2, 11)]
    expected = scatter([scatter([describe(segment) for segment in cut]) for cut in cuts])
    names = ["raw_SY_DynWin_10_stdmean", "raw_SY_DynWin_10_stdstd"]
    names += [
        f"SY_DynWin_10_std{name}" for name in ("skew", "kurt", "ac1", "ac2", "actaug", "actaul", "taul")
    ]
    assert_allclose(features(x, *names), expected, rtol=1e-7, atol=1e-9)


@each_series
def test_slow_rhythm_matches_scipys_spectrogram(x):
    frequencies, _, power = signal.spectrogram(np.diff(x), fs=60, nperseg=min(len(x) - 1, 256))
    inside = (frequencies > 1 - 1e-9) & (frequencies < 6 + 1e-9)
    band = power[inside]
    peak = frequencies[inside][band.max(axis=1).argmax()]
    expected = [band.max(), band.mean(), np.log(band.max() / band.mean()), peak]
    assert_allclose(
        features(x, *(f"SY_PeriodVital_P{name}" for name in ("max", "mean", "stat", "f"))), expected
    )


def test_differencing_an_alternating_series_doubles_its_spread_each_time():
    x = np.tile([149.0, 151.0], 150)
    assert_allclose(features(x, "raw_SY_StdNthDer_2", "raw_SY_StdNthDer_16"), [4, 2**16], rtol=2e-3)


def test_a_ramp_has_known_drift_and_range():
    found = features(np.arange(300.0), "SY_RangeEvolve_totnuq", "SY_RangeEvolve_l100", "SY_Trend_stdRatio")
    assert_allclose(found, [300, 99 / 299, 0], atol=1e-12)
    assert_allclose(
        features(np.arange(300.0), "raw_SY_LocalGlobal_median_l10", "SY_RampingWindows_10_mean_tau"), [4.5, 1]
    )


@pytest.mark.filterwarnings("ignore:The test statistic is outside", "ignore:kpss currently")
@pytest.mark.parametrize("seed", range(8))
def test_kpss_matches_statsmodels(seed):
    x = signal.lfilter([1], [1, -0.4], np.random.default_rng(seed).normal(size=200))
    assert_allclose(features(x, "SY_KPSStest_0_stat", "SY_KPSStest_0_pValue"), kpss(x, "ct", nlags=0)[:2])


@pytest.mark.parametrize("n", [3, 10, 30])
def test_kendalls_trend_matches_scipy(n):
    x = np.random.default_rng(n).normal(size=n) + np.linspace(0, 1, n)
    assert_allclose(kendall_trend(x), stats.kendalltau(np.arange(n), x, method="exact"))
    assert_allclose(kendall_trend(x.round()).tau, stats.kendalltau(np.arange(n), x.round()).statistic)

import numpy as np
import pytest
from scipy import signal

import hcts
from hcts.simulation import simulated_windows

NOISE = np.random.default_rng(0).normal(size=1000)


def features(x, names, **options):
    return hcts.compute(x, names, **options).iloc[0].to_dict()


@pytest.mark.parametrize("period", [1, 2])
def test_cycles_are_found_in_true_hertz(period):
    seconds = np.arange(0, 600, period)
    x = 2 * np.sin(2 * np.pi * 0.05 * seconds) + np.sin(2 * np.pi * 0.2 * seconds)
    found = features(x, "spectrum_*", period=period)
    assert [found[f"spectrum_{name}_hz"] for name in ("peak", "median", "edge")] == pytest.approx(
        [0.05, 0.05, 0.2]
    )
    shares = [found[f"spectrum_share_{band}"] for band in ("slowest", "slow", "middle", "fast")]
    assert shares == pytest.approx([0, 0, 0.8, 0.2])
    assert found["spectrum_peak_share"] == pytest.approx(0.8)
    assert found["spectrum_entropy"] == pytest.approx(
        -np.dot([0.8, 0.2], np.log([0.8, 0.2])) / np.log(len(x) // 2)
    )


def test_a_gap_does_not_shift_a_frequency():
    x = np.sin(2 * np.pi * 0.05 * np.arange(0, 600, 2))
    x[100:185] = np.nan
    assert features(x, "spectrum_peak_hz")["spectrum_peak_hz"] == pytest.approx(0.05)


@pytest.mark.parametrize("n", [300, 217])
def test_band_shares_equal_scipys(n):
    x = simulated_windows(1, n)["HR"][0]
    hertz, power = signal.periodogram(x, fs=0.5)
    expected = power[(hertz > 0.0401) & (hertz < 0.1001)].sum() / power.sum()
    assert features(x, "spectrum_share_middle")["spectrum_share_middle"] == pytest.approx(expected)


def test_a_band_beyond_the_sampling_rate_has_no_share():
    assert np.isnan(features(NOISE, "spectrum_share_fast", period=60)["spectrum_share_fast"])


def test_log_spectrum_leaves_out_frequency_zero():
    z = (NOISE - NOISE.mean()) / NOISE.std(ddof=1)
    power = np.abs(np.fft.rfft(z, 1024)[1:]) ** 2 / (np.pi * len(z))
    levels = np.log(power)
    expected = {
        "logstd": levels.std(ddof=1),
        "sfm": 10 * np.log10(np.exp(levels.mean()) / power.mean()),
        "logarea_2_1": levels[:255].sum() * np.pi / 512,
        "ylogareatopeak": levels[: power.argmax() + 1].sum() * np.pi / 512,
        "ncross_log_f50": np.diff(levels > levels.min() + np.ptp(levels) / 2).sum(),
    }
    found = features(NOISE, "SP_Summaries_fft_*_fixed")
    assert {name: found[f"SP_Summaries_fft_{name}_fixed"] for name in expected} == pytest.approx(expected)


def test_fixed_features_do_not_turn_on_rounding():
    x = simulated_windows(1, 600)["HR"][0]
    x[0] -= x[::2].sum() - x[1::2].sum()  # which empties the last bin too
    assert features(3.1 * x + 7, "SP_*_fixed") == pytest.approx(features(x, "SP_*_fixed"))


def test_cepstrum_finds_the_delay_of_an_echo():
    clicks = np.zeros(1024)
    clicks[[0, 37]] = 1, 0.8
    found = features(clicks, "SP_Cepstrum_*")
    assert found["SP_Cepstrum_100_4_period_fixed"] == 37
    # ln |1 + a e^(iwd)| has the cepstrum a / 2 at d and -a^2 / 4 at 2 d.
    assert found["SP_Cepstrum_100_4_CPP_fixed"] == pytest.approx(0.4, abs=0.01)
    assert found["SP_Cepstrum_100_4_rahmonicRatio_fixed"] == pytest.approx(-0.4, abs=0.02)


def test_period_of_a_sine_on_a_trend():
    t = np.arange(300)
    assert features(np.sin(2 * np.pi * t / 17) + (t / 200) ** 3, "PD_*_th0_01") == {
        "PD_PeriodicityWang_th0_01": 17
    }


def test_bicoherence_sees_a_harmonic_that_is_locked_to_a_wandering_cycle():
    phase = np.cumsum(0.7 + 0.1 * NOISE)
    other = np.cumsum(1.4 + 0.2 * NOISE[::-1])
    name = "SP_Bicoherence_64_full_25_maxBic"
    locked, free = (features(np.cos(phase) + np.cos(second), name)[name] for second in (2 * phase, other))
    assert locked > 0.8
    assert free < 0.5

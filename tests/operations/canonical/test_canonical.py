from pathlib import Path

import numpy as np
import pandas as pd
import pycatch22
import pytest
from numpy.testing import assert_allclose

import hcts
from hcts.benchmarking.samples import recorded_pair
from hcts.simulation import simulated_windows


def ours(windows, features="catch24"):
    return hcts.compute(windows, features).rename(columns=lambda name: name.removeprefix("catch22_"))


def theirs(windows):
    rows = [pycatch22.catch22_all(window, catch24=True, mask_nans=False) for window in windows]
    return pd.DataFrame([row["values"] for row in rows], columns=rows[0]["names"])


def disagreements(windows):
    """For each feature that has any, the number of windows."""
    expected = theirs(windows)
    differs = ~np.isclose(ours(windows)[expected.columns], expected, rtol=1e-8, atol=1e-10, equal_nan=True)
    return {name: count for name, count in zip(expected, differs.sum(axis=0)) if count}


def synthetic(length, seed):
    noise = np.random.default_rng(seed).normal(size=(3, 3, length))
    return np.vstack([noise[0], noise[1].cumsum(axis=1), np.sin(np.arange(length) / 3) + noise[2] / 2])


@pytest.mark.parametrize(("name", "count"), [("catch22", 22), ("catch24", 24), ("catch22_classic", 22)])
def test_the_sets_have_their_sizes_and_prefix(name, count):
    names = [feature.name for feature in hcts.load_catalog().select(name)]
    assert len(names) == count
    assert all(name.startswith("catch22_") for name in names)


@pytest.mark.parametrize("length", [7, 19, 39, 40, 50, 79, 99, 100, 151, 256, 257, 300, 1001, 3000])
def test_continuous_windows_match_pycatch22(length):
    assert disagreements(synthetic(length, seed=length)) == {}


@pytest.mark.parametrize("length", [50, 127, 300, 1000])
def test_whole_numbers_match_pycatch22(length):
    assert disagreements(np.round(140 + 4 * synthetic(length, seed=length))) == {}


def test_a_long_ramp_whose_autocorrelation_turns_late_matches_pycatch22():
    assert disagreements(np.arange(2000) / 10 + synthetic(2000, seed=0)[:2]) == {}


def test_samples_on_the_mean_and_on_bin_edges_fall_as_in_pycatch22():
    rng = np.random.default_rng(0)
    levels = np.arange(90.0, 101).repeat(27)
    assert disagreements(np.array([rng.permutation(levels) for _ in range(20)])) == {}


def assert_only_ties_disagree(windows):
    """Rounding decides where an autocorrelation of whole numbers is exactly zero, or equal at two lags."""
    complete = windows[np.ptp(windows, axis=1) > 0]
    assert len(complete) > 50
    assert max(disagreements(complete).values(), default=0) <= 0.02 * len(complete)


@pytest.mark.parametrize("signal", ["HR", "SpO2"])
def test_simulated_vital_signs_match_pycatch22(signal):
    assert_only_ties_disagree(simulated_windows(150)[signal])


def test_real_vital_signs_match_pycatch22(shared):
    for windows in recorded_pair(str(shared / "data/uva-nicu/NICU_1007_day035.csv"), None, {})[:2]:
        assert_only_ties_disagree(windows)


def test_a_constant_window_has_only_its_mean_and_spread():
    values = ours(np.full((1, 300), 98.0)).iloc[0].dropna()
    assert values.to_dict() == {"DN_mean": 98, "DN_Spread_std": 0}


def test_the_classic_set_matches_values_from_pycatch22_0_4_5():
    noise = np.random.default_rng(22).normal(size=(4, 1000))
    series = {
        "noise": noise[0, :75],
        "walk": noise[1].cumsum(),
        "wave": (np.sin(np.arange(1000) / 3) + noise[2] / 2)[:301],
        "whole": np.round(140 + noise[3, :300].cumsum()),
    }
    expected = pd.read_csv(Path(__file__).with_name("pycatch22_0_4_5.csv"), index_col="name")
    for name, window in series.items():
        values = (
            ours(window[None], "catch22_classic").iloc[0].rename(lambda name: name.removesuffix("_classic"))
        )
        assert_allclose(values[expected.index], expected[name], rtol=1e-8, atol=1e-10, err_msg=name)

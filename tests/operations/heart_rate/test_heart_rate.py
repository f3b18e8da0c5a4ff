import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal

import hcts
from hcts.operations.primitives.spectrum import cosine_taper, periodogram


def test_pnn_counts_milliseconds_of_intervals_in_seconds():
    intervals = 0.4 + np.tile([0, 0.015, 0, 0.055], 75)
    found = hcts.compute(intervals, "MD_pNN_raw_pnn10,MD_pNN_raw_pnn50,MD_pNN_raw_pnn60").iloc[0]
    assert_allclose(found, [1, 149 / 299, 0])


def test_nicu_has_one_pnn_since_all_are_equal_on_whole_numbers():
    x = np.round(150 + np.random.default_rng(0).normal(size=300).cumsum())
    assert_allclose(hcts.compute(x, "MD_pNN_*"), np.mean(np.diff(x) != 0))
    assert sum("pnn" in feature.name for feature in hcts.load_catalog().select("nicu")) == 1


def test_polvar_counts_words_that_do_not_overlap():
    steps = np.concatenate([np.zeros(13), np.ones(5), np.zeros(6), np.full(7, 2)])
    x = 140 + np.append(0, steps.cumsum())
    assert hcts.compute(x, "raw_MD_PolVar_1_6").iloc[0, 0] == 4 / 31


@pytest.mark.parametrize("size", [100, 101, 256])
def test_periodogram_matches_scipy(size):
    x = np.random.default_rng(0).normal(3, size=100)
    _, expected = signal.periodogram(x, 2 * np.pi, np.hamming(100), size, detrend=False)
    assert_allclose(periodogram(x, cosine_taper(100, 0.08), size), expected)

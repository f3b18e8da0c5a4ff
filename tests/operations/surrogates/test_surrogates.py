import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hcts
from hcts.operations.surrogates.delay_vector_variance import variance_draws
from hcts.operations.surrogates.generation import (
    adjusted_surrogates,
    phase_surrogates,
    random_draws,
    refined_surrogates,
)
from hcts.simulation import simulated_windows


@pytest.fixture(params=[201, 300])
def heart_rate(request):
    return simulated_windows(1, request.param)["HR"][0]


def test_phase_surrogates_keep_the_spectrum(heart_rate):
    surrogates = phase_surrogates(heart_rate, random_draws(len(heart_rate), False))
    assert_allclose(abs(np.fft.rfft(surrogates)) - abs(np.fft.rfft(heart_rate)), 0, atol=1e-8)
    assert len(np.unique(surrogates[:, 0])) == 100


def test_adjusted_and_refined_surrogates_keep_the_values_and_refining_nears_the_spectrum(heart_rate):
    adjusted = adjusted_surrogates(heart_rate, random_draws(len(heart_rate), True))
    refined = refined_surrogates(heart_rate, variance_draws(len(heart_rate)).shuffles)
    assert_array_equal(np.sort(np.vstack([adjusted, refined])) - np.sort(heart_rate), 0)
    errors = [
        abs(abs(np.fft.rfft(rows)) - abs(np.fft.rfft(heart_rate))).mean() for rows in (refined, adjusted)
    ]
    assert errors[0] < errors[1]


@pytest.mark.parametrize("length", [103, 402, 403, 2000])
def test_references_are_distinct_points(length):
    for row in variance_draws(length).references:
        assert len(set(row) & set(range(length - 3))) == 100


def test_a_sawtooth_is_irreversible_and_noise_is_not():
    noise = np.random.default_rng(0).normal(size=300)
    found = hcts.compute([np.arange(300) % 13 + 0.1 * noise, noise], "SD_SurrogateTest_RP_99_o3_p").iloc[:, 0]
    assert found[0] < 1e-6 and found[1] > 0.05

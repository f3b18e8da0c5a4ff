import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter

import hcts
from hcts.operations.physics.walks import rescaled_walk
from hcts.simulation import simulated_windows


@pytest.fixture(scope="module")
def heart_rate():
    return simulated_windows(1, whole=False)["HR"][0]


def test_a_raw_walker_starts_from_zero(heart_rate):
    path = lfilter([0, 0.9], [1, -0.1], heart_rate)
    found = hcts.compute(heart_rate, ["raw_PH_Walker_prop_09_sw_stdrat", "raw_PH_Walker_prop_09_w_mean"])
    assert_allclose(found.iloc[0], [path.std() / heart_rate.std(), path.mean()])


def test_the_biased_walker_uses_its_first_rate_for_rises_and_its_second_for_falls():
    ramps = [np.arange(300), -np.arange(300)]
    found = hcts.compute(ramps, "PH_Walker_*_w_mean")
    biased = found["PH_Walker_biasprop_01_05_w_mean"]
    assert list(biased) == [found["PH_Walker_prop_01_w_mean"][0], found["PH_Walker_prop_05_w_mean"][1]]


@pytest.mark.parametrize("family", ["PH_Walker_*_sw_meanabsdiff", "PH_ForcePotential_*_std"])
def test_every_setting_gives_another_value(heart_rate, family):
    assert hcts.compute(heart_rate, family).iloc[0].dropna().is_unique


@pytest.mark.parametrize("offset", [0, 150])
def test_the_rescaled_walker_against_whole_windows(heart_rate, offset):
    x = heart_rate[:173] - heart_rate.mean() + offset
    path = x.copy()
    for t in range(2, len(x)):
        coasting = 2 * path[t - 1] - path[t - 2]
        path[t] = coasting + (x[t - 1] - coasting) / 1.5
        if t >= 50:
            path[t] *= x[t - 50 : t + 1].std() / path[t - 50 : t + 1].std()
    assert_allclose(rescaled_walk(x, 1.5, 50), path, rtol=1e-7)


def test_a_steadily_pushed_particle_settles_where_the_forces_cancel():
    push = 105 + 1e-9 * (np.arange(6000) % 2)
    # 5^3 - 2^2 * 5 = 105
    assert hcts.compute(push, "raw_PH_ForcePotential_dblwell_2_01_01_finaldev").iloc[0, 0] == pytest.approx(5)


def test_a_particle_that_flies_off_has_no_value(heart_rate):
    assert hcts.compute(1e6 * heart_rate, "raw_PH_ForcePotential_*").isna().all(axis=None)

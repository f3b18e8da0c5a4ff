import numpy as np
from numpy.testing import assert_allclose
from scipy.optimize import lsq_linear

import hcts
from hcts.operations.preprocessing.total_variation import fit_staircase, flattening_penalty


def test_the_staircase_is_within_its_tolerance_of_the_optimum():
    x = np.random.default_rng(0).normal(size=60).cumsum()
    steps = np.diff(np.eye(60), axis=0)
    best = x - steps.T @ lsq_linear(steps.T, x, bounds=(-2, 2), method="bvls").x
    optimum = np.sum((x - best) ** 2) / 2 + 2 * np.abs(np.diff(best)).sum()
    found = fit_staircase(x, 2.0)
    assert found.s == 1
    assert optimum <= found.E <= optimum + 1e-3


def test_the_flattening_penalty_is_the_least_that_leaves_no_step():
    x = np.repeat([-1.0, 1.0], 50)
    assert flattening_penalty(x, 1.0) == 50
    assert_allclose(fit_staircase(x, 25.0).fit, x / 2, atol=1e-3)
    assert_allclose(fit_staircase(x, 51.0).fit, 0, atol=1e-3)


def test_detrending_changes_nothing_where_there_is_no_trend():
    half = np.random.default_rng(0).normal(size=151)
    found = hcts.compute(np.append(half, half[::-1]), "PP_Compare_poly1_swms5_1,PP_Compare_poly1_kscn_relent")
    assert_allclose(found, 1)


def test_denoising_leaves_a_noiseless_cycle_alone():
    found = hcts.compute(np.tile([1.0, 5, 2, 9], 75), "PP_SchreiberDenoise_5_1_4_03_*").iloc[0]
    assert found["PP_SchreiberDenoise_5_1_4_03_rmsCorrection"] < 1e-6
    assert found["PP_SchreiberDenoise_5_1_4_03_meanNeighbors"] == (4 + 296 * 74) / 300

import numpy as np
import pytest
from scipy import interpolate, signal

from hcts.operations.primitives.spectrum import cosine_taper, welch_density
from hcts.operations.primitives.splines import averaged_knots, remove_trend, spline_basis

WALK = np.random.default_rng(0).normal(size=211).cumsum()


@pytest.mark.parametrize(("pieces", "order"), [(1, 4), (2, 4), (5, 2), (20, 4), (4, 5)])
def test_spline_residuals_equal_scipys(pieces, order):
    n, t = len(WALK), np.arange(len(WALK))
    knots = averaged_knots(n, pieces, order)
    fitted = interpolate.make_lsq_spline(t, WALK, np.r_[[0] * order, knots, [n - 1] * order], order - 1)(t)
    assert remove_trend(WALK, spline_basis(n, knots, order)) == pytest.approx(WALK - fitted, abs=1e-9)


@pytest.mark.parametrize("length", [32, 75, 211])
def test_welch_density_equals_scipys(length):
    taper = cosine_taper(length, 0.08)
    _, expected = signal.welch(WALK, 2 * np.pi, taper, nfft=256, detrend=False)
    assert welch_density(WALK, taper, 256) == pytest.approx(expected)

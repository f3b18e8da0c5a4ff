import numpy as np
import pytest
from scipy.optimize import curve_fit

from hcts.operations.primitives import standard_curves
from hcts.operations.primitives.curve_fitting import fit_curve, fit_curve_within
from hcts.operations.primitives.curves import Curve
from hcts.operations.primitives.robust_regression import fit_robust_line

X = np.linspace(0.1, 4, 60)
NOISE = np.random.default_rng(0).normal(0, 0.02, len(X))
FORMULAS = {
    Curve.DECAY: lambda x, a: np.exp(-a * x),
    Curve.LINE: lambda x, a, b: a * x + b,
    Curve.EXPONENTIAL: lambda x, a, b: a * np.exp(b * x),
    Curve.SATURATION: lambda x, a, b: a * (1 - np.exp(b * x)),
    Curve.POWER: lambda x, a, b: a * x**b,
    Curve.HILL: lambda x, a, b: a * x**2 / (b + x**2),
    Curve.EXPONENTIAL_PLUS_CONSTANT: lambda x, a, b, c: a * np.exp(b * x) + c,
    Curve.KNEE: lambda x, a, b, c: a - np.log10(b + x**c),
    Curve.GAUSSIANS: lambda x, a, b, c: a * np.exp(-(((x - b) / c) ** 2)),
    Curve.SINES: lambda x, a, b, c: a * np.sin(b * x + c),
}


@pytest.mark.parametrize("curve", Curve)
def test_each_curve_reaches_scipys_optimum(curve):
    formula = FORMULAS[curve]
    truth = np.array([2.0, 0.7, 1.5])[: formula.__code__.co_argcount - 1]
    y = formula(X, *truth) + NOISE
    best = curve_fit(formula, X, y, truth)[0]
    fit = fit_curve(curve, X, y, *1.3 * truth)
    error = np.sum((y - formula(X, *best)) ** 2)
    np.testing.assert_allclose(fit.parameters, best, rtol=1e-3)
    assert fit.rmse == pytest.approx(np.sqrt(error / (len(X) - len(best))), rel=1e-5)
    assert fit.r2 == pytest.approx(1 - error / (len(X) * y.var()), rel=1e-5)


def test_a_bound_holds_and_the_other_parameters_adapt():
    formula, bounds = FORMULAS[Curve.GAUSSIANS], ([0, 0, 0.1], [np.inf, 4, 0.8])
    y = formula(X, 2, 2, 1.5) + NOISE
    fit = fit_curve_within(Curve.GAUSSIANS, X, y, [1, 1.5, 0.5], *bounds)
    np.testing.assert_allclose(
        fit.parameters, curve_fit(formula, X, y, [1, 1.5, 0.5], bounds=bounds)[0], 1e-3
    )


def test_standard_curves_find_their_own_start():
    t, bell = np.arange(1, 201), FORMULAS[Curve.GAUSSIANS]
    sines = standard_curves.fit_sines(2 * np.sin(0.32 * t + 1) + np.sin(0.81 * t - 1), 2)
    np.testing.assert_allclose(sines.parameters, [2, 0.32, 1, 1, 0.81, -1], 1e-4)
    bells = standard_curves.fit_gaussians(X, bell(X, 3, 1, 0.4) + bell(X, 1, 3, 0.5), 2)
    np.testing.assert_allclose(bells.parameters, [3, 1, 0.4, 1, 3, 0.5], 1e-3)
    np.testing.assert_allclose(standard_curves.fit_power_law(X, 3 * X**-0.5).parameters, [3, -0.5], 1e-4)


def test_an_impossible_fit_is_nan():
    assert np.isnan(fit_curve(Curve.LINE, [1], [1], 0, 0).a)
    assert np.isnan(standard_curves.fit_power_law(X - 1, X).r2)


def test_robust_line_ignores_outliers():
    y = 1 + 2 * X + NOISE
    clean = np.polyfit(X, y, 1, cov=True)
    y[[3, 40, 59]] += 30
    line = fit_robust_line(X, y)
    np.testing.assert_allclose([line.slope, line.intercept], clean[0], atol=0.005)
    assert line.robust_sigma == pytest.approx(NOISE.std(), rel=0.2)
    assert line.ols_sigma > 100 * line.robust_sigma

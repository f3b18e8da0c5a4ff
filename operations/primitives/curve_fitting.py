"""Nonlinear least squares by a trust region in two dimensions.

Branch, Coleman and Li, SIAM J Sci Comput 21:1, 1999. The first radius and the stopping rules are those of
hctsa's fits, so that a curve with several optima, or a very flat one, ends at the same place.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Matrix, NonNegative, Series, Writable, operation

from .curves import Curve, curve_residuals, parameter_count
from .regression import least_squares
from .statistics import dot, mean, squared_deviations
from .transforms import copy, evenly_spaced

_FIRST_RADIUS = 10.0
_TOLERANCE = 1e-6
# hctsa's limit counts the evaluations that numerical derivatives would take; sums of terms have exact ones.
_MOST_EVALUATIONS, _MOST_STEPS_FOR_SUMS = 600, 400
# A step covers at most this share of the way to a bound.
_APPROACH = 0.995


class CurveFit(NamedTuple):
    a: float  # first parameter of the curve
    b: float  # its second parameter
    c: float  # its third parameter
    r2: float  # share of the variance that the curve explains
    adjr2: float  # that share, adjusted for the number of parameters
    rmse: NonNegative  # root mean square error, per residual degree of freedom
    parameters: Series
    residuals: Series


class _Problem(NamedTuple):
    """The linearised problem, in units that shrink as a parameter nears the bound that it is heading for."""

    units: Series
    descent: Series
    newton: Series
    triangle: Matrix
    steepness: float


@operation
def _linearise(
    slopes: Matrix, residuals: Series, parameters: Series, lower: Series, upper: Series
) -> _Problem:
    count, n = len(parameters), len(residuals)
    units, descent, steepness = np.empty(count), np.empty(count), 0.0
    rows, target = np.zeros((count, n + count)), np.zeros(n + count)
    for j in range(count):
        pull = dot(slopes[j], residuals)
        room = upper[j] - parameters[j] if pull > 0 else parameters[j] - lower[j]
        units[j] = unit = np.sqrt(room) if room < np.inf else 1.0
        descent[j] = unit * pull
        steepness = max(steepness, abs(unit * descent[j]))
        for i in range(n):
            rows[j, i] = unit * slopes[j, i]
        rows[j, n + j] = np.sqrt(abs(pull)) if room < np.inf else 0.0
    for i in range(n):
        target[i] = residuals[i]
    solution = least_squares(rows, target)
    return _Problem(units, descent, solution.coefficients, solution.triangle, steepness)


@operation
def _curvature(triangle: Matrix, u: Series, v: Series) -> float:
    result = 0.0
    for row in range(len(triangle)):
        result += dot(triangle[row], u) * dot(triangle[row], v)
    return result


@operation
def _best_on_circle(uu: float, uv: float, vv: float, by_u: float, by_v: float) -> tuple[float, float]:
    """The point s of the unit circle that minimises s'Hs / 2 - g's, by Newton's method on the damping."""
    damping = u = v = 0.0
    for _ in range(40):
        determinant = (uu + damping) * (vv + damping) - uv * uv
        if not determinant > 0:
            damping = max(10 * damping, 1e-15 * (uu + vv))
            continue
        u = ((vv + damping) * by_u - uv * by_v) / determinant
        v = ((uu + damping) * by_v - uv * by_u) / determinant
        square = u * u + v * v
        if square < 1 + 1e-12:
            break
        sensitivity = ((vv + damping) * u * u - 2 * uv * u * v + (uu + damping) * v * v) / determinant
        damping += (np.sqrt(square) - 1) * square / sensitivity
    return u, v


@operation
def _trusted_step(problem: _Problem, radius: float) -> Series:
    """The best step within the radius, in the plane of the Gauss-Newton step and the steepest descent."""
    along, across = copy(problem.newton), copy(problem.descent)
    length = np.sqrt(dot(along, along))
    if length <= radius:
        return along
    overlap = dot(along, across) / length
    for j in range(len(along)):
        along[j] /= length
        across[j] -= overlap * along[j]
    width = np.sqrt(dot(across, across))
    u, v = 1.0, 0.0
    if width > 1e-8 * abs(overlap):
        for j in range(len(along)):
            across[j] /= width
        triangle = problem.triangle
        uu, vv = _curvature(triangle, along, along), _curvature(triangle, across, across)
        u, v = _best_on_circle(uu, _curvature(triangle, along, across), vv, overlap / radius, width / radius)
    for j in range(len(along)):
        along[j] = radius * (u * along[j] + v * across[j])
    return along


@operation
def _moved(parameters: Series, step: Writable[Series], units: Series, lower: Series, upper: Series) -> Series:
    """The parameters after a step, which is shortened in place where it would cross a bound."""
    moved = np.empty(len(parameters))
    for j in range(len(parameters)):
        wanted = step[j] * units[j]
        allowed = min(
            max(wanted, _APPROACH * (lower[j] - parameters[j])), _APPROACH * (upper[j] - parameters[j])
        )
        if allowed != wanted:
            step[j] = allowed / units[j]
        moved[j] = parameters[j] + allowed
    return moved


@operation
def _summarise(parameters: Series, y: Series, residuals: Series) -> CurveFit:
    error, freedom = dot(residuals, residuals), len(y) - len(parameters)
    unexplained = error / squared_deviations(y, mean(y))
    return CurveFit(
        a=parameters[0] if len(parameters) > 0 else np.nan,
        b=parameters[1] if len(parameters) > 1 else np.nan,
        c=parameters[2] if len(parameters) > 2 else np.nan,
        r2=1 - unexplained,
        adjr2=1 - unexplained * (len(y) - 1) / freedom if freedom > 0 else np.nan,
        rmse=np.sqrt(error / freedom) if freedom > 0 else np.nan,
        parameters=parameters,
        residuals=residuals,
    )


@operation
def _failure(count: int, y: Series) -> CurveFit:
    return _summarise(evenly_spaced(np.nan, np.nan, count), y, evenly_spaced(np.nan, np.nan, len(y)))


@operation
def fit_curve_within(
    curve: Curve, x: Series, y: Series, start: Series, lower: Series, upper: Series
) -> CurveFit:
    """The least-squares curve through the points (x, y), sought from `start` and between bounds.

    All NaN if there are fewer points than parameters, or if the curve is not finite at the start.
    """
    count, parameters = len(start), copy(start)
    if count % parameter_count(curve) or len(lower) != count or len(upper) != count:
        raise ValueError("the start and the bounds need a value for each parameter")
    if len(x) != len(y) or len(y) < max(count, 1):
        return _failure(count, y)
    for j in range(count):
        parameters[j] = min(max(start[j], lower[j]), upper[j])
    slopes = np.empty((count + 2, len(x)))
    residuals = curve_residuals(curve, parameters, x, y, slopes)
    error, radius = dot(residuals, residuals), _FIRST_RADIUS
    if not np.isfinite(error):
        return _failure(count, y)

    problem = _linearise(slopes, residuals, parameters, lower, upper)
    is_sum = curve == Curve.GAUSSIANS or curve == Curve.SINES
    for _ in range(_MOST_STEPS_FOR_SUMS if is_sum else _MOST_EVALUATIONS // (count + 1)):
        if problem.steepness < _TOLERANCE:
            break
        step = _trusted_step(problem, radius)
        trial = _moved(parameters, step, problem.units, lower, upper)
        trial_residuals = curve_residuals(curve, trial, x, y, slopes)
        gain, length = error - dot(trial_residuals, trial_residuals), np.sqrt(dot(step, step))
        agreement = gain / (2 * dot(problem.descent, step) - _curvature(problem.triangle, step, step))
        if not np.isfinite(gain):
            radius = length / 20
        elif gain <= 0 or agreement <= 0.25:
            radius = length / 4
        elif agreement >= 0.75 and length >= 0.9 * radius:
            radius *= 2
        settled = length < 0.9 * radius and agreement > 0.25 and abs(gain) < _TOLERANCE * (1 + error)
        if gain > 0:
            parameters, residuals, error = trial, trial_residuals, dot(trial_residuals, trial_residuals)
        if settled or not length >= _TOLERANCE:
            break
        if gain > 0:
            problem = _linearise(slopes, residuals, parameters, lower, upper)
    return _summarise(parameters, y, residuals)


@operation
def fit_curve(curve: Curve, x: Series, y: Series, a: float, b: float = 0.0, c: float = 0.0) -> CurveFit:
    """The least-squares curve through the points (x, y), sought from the parameters a, b and c."""
    count, settings = parameter_count(curve), np.empty((3, 3))
    for j, value in enumerate((a, b, c)):
        settings[0, j], settings[1, j], settings[2, j] = value, -np.inf, np.inf
    return fit_curve_within(curve, x, y, settings[0, :count], settings[1, :count], settings[2, :count])

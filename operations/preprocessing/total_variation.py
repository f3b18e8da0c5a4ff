"""Fitting a staircase to a series: the least of |x - fit|^2 / 2 + penalty * sum |steps of the fit|.

The dual problem has a variable for each step, bounded by the penalty, and the fit is x less the steps of
these variables. It is solved by the primal-dual interior-point method of Kim, Koh, Boyd and Gorinevsky
(SIAM Review 51:339, 2009), with the settings of Little et al. (Biophys. J. 101:477, 2011). That stops at a
duality gap of 0.001, short of the optimum, and hctsa's features count the small steps that remain. An exact
solver would therefore give other values.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Matrix, NonNegative, Series, Writable, operation

from ..primitives.statistics import maximum, mean, squared_deviations
from ..primitives.transforms import absolute, centred, cumulative_sum, differences

_GAP_TOLERANCE = 1e-3
_MOST_ITERATIONS, _MOST_HALVINGS = 60, 20
_SUFFICIENT_DECREASE = 0.01

# A point is a matrix of three rows: the dual variables, and the multipliers of their upper and lower bounds.
# Column i + 1 belongs to step i; the first and the last column of the dual variables stay zero.
_DUAL, _UPPER, _LOWER = 0, 1, 2


class Staircase(NamedTuple):
    fit: Series
    E: NonNegative  # the objective: half the squared error plus the penalty times the total variation
    s: int  # 1 if the fit converged
    lambdamax: NonNegative  # the least penalty that leaves no step


@operation(min_length=2)
def flattening_penalty(x: Series, share: float = 1.0) -> NonNegative:
    """A share of the least penalty under which the best staircase is flat."""
    return share * maximum(absolute(cumulative_sum(centred(x))))


@operation(reorder=True)
def _objectives(steps: Series, point: Matrix, penalty: float) -> tuple[float, float]:
    """The objective of the point's fit, and the gap between upper and lower bounds on the optimum."""
    dual, upper, lower = point[_DUAL], point[_UPPER], point[_LOWER]
    error, variation, multipliers, alignment = dual[len(steps)] ** 2, 0.0, 0.0, 0.0
    for i in range(len(steps)):
        error += (dual[i + 1] - dual[i]) ** 2
        variation += abs(steps[i] + dual[i] - 2 * dual[i + 1] + dual[i + 2])
        multipliers += upper[i + 1] + lower[i + 1]
        alignment += steps[i] * dual[i + 1]
    # The multipliers imply a second fit, whose steps are their differences.
    residuals, running = np.empty(len(steps) + 1), 0.0
    residuals[0] = 0.0
    for i in range(len(steps)):
        running += steps[i] - upper[i + 1] + lower[i + 1]
        residuals[i + 1] = running
    objective = error / 2 + penalty * variation
    other = squared_deviations(residuals, mean(residuals)) / 2 + penalty * multipliers
    return objective, min(objective, other) - (alignment - error / 2)


@operation(reorder=True)
def _violation(steps: Series, point: Matrix, penalty: float, slack: float) -> float:
    """The squared distance from the conditions of the central path; infinite outside the bounds."""
    dual, upper, lower = point[_DUAL], point[_UPPER], point[_LOWER]
    squares, outside = 0.0, False
    for i in range(len(steps)):
        here = dual[i + 1]
        squares += (2 * here - dual[i] - dual[i + 2] - steps[i] + upper[i + 1] - lower[i + 1]) ** 2
        squares += (upper[i + 1] * (penalty - here) - slack) ** 2 + (
            lower[i + 1] * (penalty + here) - slack
        ) ** 2
        outside |= abs(here) >= penalty
    return np.inf if outside else squares


@operation
def _newton(steps: Series, point: Matrix, penalty: float, slack: float, change: Writable[Matrix]) -> float:
    """Write Newton's direction into `change`, and return a stride that keeps the multipliers positive."""
    dual, upper, lower = point[_DUAL], point[_UPPER], point[_LOWER]
    shift, pivots = change[_DUAL], np.zeros(len(dual))
    for i in range(len(steps)):
        above, below = 1 / (penalty - dual[i + 1]), 1 / (penalty + dual[i + 1])
        pivots[i + 1] = 2 + upper[i + 1] * above + lower[i + 1] * below
        shift[i + 1] = steps[i] + dual[i] - 2 * dual[i + 1] + dual[i + 2] + slack * (below - above)
    # The system is tridiagonal, with -1 beside the diagonal.
    inverse = carried = 0.0
    for i in range(len(steps)):
        pivots[i + 1] = inverse = 1 / (pivots[i + 1] - inverse)
        shift[i + 1] = carried = (shift[i + 1] + carried) * inverse
    carried = 0.0
    for i in range(len(steps), 0, -1):
        shift[np.uint64(i)] = carried = shift[np.uint64(i)] + pivots[np.uint64(i)] * carried
    upper_change, lower_change = change[_UPPER], change[_LOWER]
    for i in range(len(dual)):
        upper_change[i] = (slack + shift[i] * upper[i]) / (penalty - dual[i]) - upper[i]
        lower_change[i] = (slack - shift[i] * lower[i]) / (penalty + dual[i]) - lower[i]
        pivots[i] = max(-upper_change[i] / upper[i], -lower_change[i] / lower[i])
    return 0.99 / max(maximum(pivots[1:-1]), 0.99)


@operation(min_length=3)
def fit_staircase(x: Series, penalty: float) -> Staircase:
    """A staircase through the series, which trades its error against the total height of its steps."""
    steps, shape = differences(x, 1), (3, len(x) + 1)
    point, trial, change = np.ones(shape), np.empty(shape), np.zeros(shape)
    point[_DUAL].fill(0.0)
    sharpness, stride, iterations = 1e-10, 1.0, 0
    objective, gap = _objectives(steps, point, penalty)
    while gap > _GAP_TOLERANCE and iterations <= _MOST_ITERATIONS:
        if stride >= 0.2:
            sharpness = max(4 * len(steps) / gap, 1.2 * sharpness)
        stride = _newton(steps, point, penalty, 1 / sharpness, change)
        before = _violation(steps, point, penalty, 1 / sharpness)
        start, direction, end = point.ravel(), change.ravel(), trial.ravel()
        for _ in range(_MOST_HALVINGS):
            for i in range(len(end)):
                end[i] = start[i] + stride * direction[i]
            if (
                _violation(steps, trial, penalty, 1 / sharpness)
                <= (1 - _SUFFICIENT_DECREASE * stride) ** 2 * before
            ):
                break
            stride /= 2
        point, trial, iterations = trial, point, iterations + 1
        objective, gap = _objectives(steps, point, penalty)
    fit = np.empty(len(x))
    for i in range(len(x)):
        fit[i] = x[i] + (point[_DUAL, i + 1] - point[_DUAL, i])
    return Staircase(fit, objective, int(iterations < _MOST_ITERATIONS), flattening_penalty(x, 1.0))

"""Means of products of three or more samples, which show nonlinearity and the direction of time."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, NonNegative, Series, kernel, operation

from ..primitives.embedding import lagged_pair
from ..primitives.statistics import dot, guarded_ratio, mean, squared_deviations


class ThirdMoment(NamedTuple):
    raw: float  # the normalised moment
    abs: NonNegative  # its magnitude
    num: float  # its numerator
    absnum: NonNegative  # the magnitude of its numerator
    denom: NonNegative  # its denominator


@kernel
def _normalised(third: float, second: float) -> ThirdMoment:
    scale = abs(second) * np.sqrt(abs(second))
    ratio = guarded_ratio(third, scale)
    return ThirdMoment(ratio, abs(ratio), third, abs(third), scale)


@operation(reorder=True)
def lagged_product_mean(x: Series, lags: Integers) -> float:
    """Nonlinear autocorrelation: the mean product of a sample and several earlier ones.

    mean(x[t] x[t - lags[0]] x[t - lags[1]] ...), for two or more lags in ascending order.
    """
    if len(lags) < 2 or not 0 <= lags[0] <= lags[-2] <= lags[-1] < len(x):
        return np.nan
    # The last three lags are multiplied as the sum is taken. Only further ones need a pass of their own.
    last = lags[-1]
    leading = x[last:]
    for k in range(len(lags) - 3):
        leading = _products(leading, x[last - lags[k] :])
    second, result = x[last - lags[-2] :], 0.0
    if len(lags) == 2:
        for i in range(len(leading)):
            result += leading[i] * second[i] * x[i]
    else:
        third = x[last - lags[-3] :]
        for i in range(len(leading)):
            result += leading[i] * third[i] * second[i] * x[i]
    return result / len(leading)


@operation
def _products(x: Series, y: Series) -> Series:
    products = np.empty(min(len(x), len(y)))
    for i in range(len(products)):
        products[i] = x[i] * y[i]
    return products


@operation(min_length=3, reorder=True)
def three_point_correlation(x: Series, lag: int) -> ThirdMoment:
    """The correlation of three equally spaced samples (tc3).

    mean(x[t] x[t + lag] x[t + 2 lag]) / |mean(x[t] x[t + lag])|^1.5.
    Schreiber and Schmitz, Physica D 142:346, 2000.
    """
    middle, last = x[lag:], x[2 * lag :]
    second = third = 0.0
    for t in range(len(last)):
        second += x[t] * middle[t]
        third += x[t] * middle[t] * last[t]
    return _normalised(third / len(last), second / len(last))


@operation(min_length=2, reorder=True)
def step_asymmetry(x: Series, lag: int) -> ThirdMoment:
    """Whether rises are steeper than falls, which time reversal would swap (trev).

    mean(d^3) / mean(d^2)^1.5, with d = x[t + lag] - x[t]. Schreiber and Schmitz, Physica D 142:346, 2000.
    """
    earlier, later = lagged_pair(x, lag)
    second = third = 0.0
    for t in range(len(later)):
        step = later[t] - earlier[t]
        second += step * step
        third += step * step * step
    return _normalised(third / len(later), second / len(later))


@operation(min_length=3, reorder=True)
def reversal_asymmetry(x: Series, lag: int) -> float:
    """How much the series differs from itself run backwards.

    mean(x[t + lag] (x[t + 2 lag]^2 - x[t]^2)), after Daniel Kaplan's nonlinear time-series routines.
    """
    middle, last = x[lag:], x[2 * lag :]
    result = 0.0
    for t in range(len(last)):
        result += middle[t] * (last[t] - x[t]) * (last[t] + x[t])
    return result / len(last)


@operation(min_length=3, reorder=True)
def crinkle(x: Series) -> NonNegative:
    """How sharply the series bends from sample to sample: Theiler's crinkle statistic.

    mean((x[t - 1] - 2 x[t] + x[t + 1])^4) / variance^2, with the variance dividing by n.
    """
    result = 0.0
    for t in range(len(x) - 2):
        result += (x[t] - 2 * x[t + 1] + x[t + 2]) ** 4
    return result / (len(x) - 2) / (squared_deviations(x, mean(x)) / len(x)) ** 2


@operation(min_length=2, reorder=True)
def theiler_q(x: Series) -> float:
    """The skew of the sums of adjacent samples: Theiler's Q.

    mean((x[t] + x[t + 1])^3) / mean(x^2)^1.5.
    """
    result = 0.0
    for t in range(len(x) - 1):
        result += (x[t] + x[t + 1]) ** 3
    return _normalised(result / (len(x) - 1), dot(x, x) / len(x)).raw

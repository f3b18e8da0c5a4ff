"""Forecasts by exponential smoothing (Chatfield, The Analysis of Time Series, 2004, chapter 5)."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.curve_shape import zero_crossing_time
from ..primitives.order import sorting_order
from ..primitives.regression import fit_polynomial
from ..primitives.residuals import root_mean_square_error
from ..primitives.statistics import minimum, position_of
from ..primitives.transforms import evenly_spaced

_FEWEST_TRAINING, _MOST_TRAINING = 100, 1000
_TRIALS = 5
_SLOWEST_RATE, _REACH = 0.01, 0.1
_FORGOTTEN, _FLAT = 1e-30, 1e-12


class Smoothing(NamedTuple):
    alphamin_1: float  # the best rate by a first, coarse parabola of error against rate
    p1_1: NonNegative  # that parabola's curvature
    cup_1: float  # 1 if it opens upwards, and -1 if not
    alphamin: NonNegative  # the best rate: the weight of the latest sample
    series_time: float  # decorrelation time of the samples that are forecast
    errors: Series


@operation
def smoothing_errors(x: Series, rate: float) -> Series:
    """The errors of forecasting x[t + 1] by s[t] = rate x[t] + (1 - rate) s[t - 1], from the third sample.

    For each forecast, s[0] is the mean of the samples before x[t].
    """
    errors = np.empty(max(len(x) - 2, 0))
    smoothed, start_weight, running = 0.0, 1.0, 0.0
    for t in range(1, len(x) - 1):
        running += x[t - 1]
        smoothed = rate * x[t] + (1 - rate) * smoothed
        start_weight = start_weight * (1 - rate) if abs(start_weight) > _FORGOTTEN else 0.0
        errors[t - 1] = smoothed + start_weight * running / t - x[t + 1]
    return errors


@operation
def _try_rates(x: Series, low: float, high: float) -> tuple[Series, Series]:
    """Evenly spaced rates, and the root mean square error of each."""
    rates, sizes = evenly_spaced(low, high, _TRIALS), np.empty(_TRIALS)
    for i in range(_TRIALS):
        sizes[i] = root_mean_square_error(smoothing_errors(x, rates[i]))
    return rates, sizes


@operation
def _refine_rate(x: Series, guess: float) -> float:
    """The vertex of a parabola through the errors near a guess, kept between 0 and 1."""
    low, high = guess - _REACH, guess + _REACH
    if low <= 0:
        low, high = _SLOWEST_RATE, max(guess, 0.0) + _REACH
    elif high >= 1:
        low, high = min(guess, 1.0) - _REACH, 1.0
    rates, sizes = _try_rates(x, low, high)
    parabola = fit_polynomial(rates, sizes, 2).coefficients
    if parabola[2] < 0:
        return rates[position_of(sizes, minimum(sizes))]
    vertex = -parabola[1] / (2 * parabola[2])
    return _SLOWEST_RATE if vertex <= 0 else min(vertex, 1.0)


@operation(min_length=_FEWEST_TRAINING)
def exponential_smoothing(x: Series, share: float) -> Smoothing | None:
    """Forecasts by a fading average, at the rate of fading that suits the start of the window.

    The rate is learnt on a `share` of the samples, but on 100 to 1,000 of them.
    """
    training = x[: min(max(int(share * len(x)), _FEWEST_TRAINING), _MOST_TRAINING)]
    rates, sizes = _try_rates(training, 0.1, 0.9)
    order, best = sorting_order(sizes), np.empty((2, 3))
    for i in range(3):
        best[0, i], best[1, i] = rates[order[i]], sizes[order[i]]
    parabola = fit_polynomial(best[0], best[1], 2).coefficients
    slope, curvature = parabola[1], parabola[2]
    guess = -slope / (2 * curvature)
    if not (np.isfinite(guess) and sizes[order[0]] > _FLAT):
        return None
    if curvature < 0:
        rate = _SLOWEST_RATE if slope + curvature > 0 else 1.0
    else:
        rate = _refine_rate(training, guess)
    errors = smoothing_errors(x, rate)
    return Smoothing(guess, abs(curvature), np.sign(curvature), rate, zero_crossing_time(x[2:]), errors)

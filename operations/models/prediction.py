"""How well an autoregressive model predicts: further ahead, and in different parts of the window."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlations, Matrix, NonNegative, Series, operation

from ..primitives.autocorrelation import autocorrelation_at
from ..primitives.autoregression import innovations
from ..primitives.order import median, sort
from ..primitives.regression import least_squares
from ..primitives.residuals import root_mean_square_error
from ..primitives.statistics import maximum, mean, standard_deviation
from ..primitives.transforms import absolute, centred, differences

_FLAT = 1e-6


class Horizons(NamedTuple):
    stde: Series  # root mean square error, over that of the best naive forecast
    meanabs: Series  # mean absolute error, over that of the best naive forecast
    ac1: Correlations  # magnitude of the errors' autocorrelation at lag 1
    stde_meanabs_diff: NonNegative  # mean excess of the root mean square error over the mean absolute error
    stde_meandiff: float  # mean growth of the error with each further step
    stde_maxdiff: float  # its greatest growth
    stde_stddiff: NonNegative  # SD of its growth
    stde_ndown: int  # number of steps at which it shrinks


class Trials(NamedTuple):
    sizes: Series
    biases: Series
    spread_ratios: Series
    correlations: Series
    ac1_mean: NonNegative  # magnitude of the mean autocorrelation of the errors at lag 1
    ac1_median: NonNegative  # magnitude of its median


@operation
def errors_ahead(x: Series, coefficients: Series, steps: int) -> Series:
    """Each sample less its prediction from `steps` earlier.

    That is the sum of the innovations since then, weighted by the model's impulse response. The first few
    innovations depend on samples before the start, and take the values that make the errors least.
    """
    order, errors = len(coefficients), innovations(x, coefficients, True)
    if steps == 1:
        for t in range(min(order, len(x))):
            errors[t] = 0.0
        return errors
    response = np.ones(steps)
    for k in range(1, steps):
        response[k] = 0.0
        for lag in range(1, min(k, order) + 1):
            response[k] += coefficients[lag - 1] * response[k - lag]
    for t in range(len(x) - 1, 0, -1):
        for k in range(1, min(steps, t + 1)):
            errors[t] += response[k] * errors[t - k]

    reached = min(order + steps - 1, len(x))
    influence = np.zeros((order, reached))
    for start in range(order):
        for t in range(start, min(start + steps, reached)):
            influence[start, t] = response[t - start]
    early = least_squares(influence, errors[:reached]).residuals
    for t in range(reached):
        errors[t] = early[t]
    return errors


@operation
def _naive_errors(x: Series, steps: int) -> tuple[float, float]:
    """The least RMS and mean absolute errors of the mean, the last value and the mean of the last two."""
    # Feeding the mean of two back into itself, `steps` times, leaves this weight on the older one.
    older, later = (1 - (-0.5) ** float(steps)) / 3, x[steps + 1 :]
    by_two = np.empty(len(later))
    for t in range(len(later)):
        by_two[t] = later[t] - older * x[t] - (1 - older) * x[t + 1]
    size = magnitude = np.inf
    for errors in (centred(x), differences(x, steps), by_two):
        size, magnitude = min(size, root_mean_square_error(errors)), min(magnitude, mean(absolute(errors)))
    return size, magnitude


@operation(min_length=20)
def errors_over_horizons(x: Series, coefficients: Series, furthest: int) -> Horizons:
    """The errors of an autoregressive model's forecasts, from 1 to `furthest` steps ahead."""
    rows = np.empty((5, furthest))
    sizes, excess, size_ratios, magnitude_ratios, correlations = rows[0], rows[1], rows[2], rows[3], rows[4]
    for i in range(furthest):
        errors = errors_ahead(x, coefficients, i + 1)[i:]
        sizes[i], magnitude = root_mean_square_error(errors), mean(absolute(errors))
        naive_size, naive_magnitude = _naive_errors(x, i + 1)
        size_ratios[i], magnitude_ratios[i] = sizes[i] / naive_size, magnitude / naive_magnitude
        excess[i], correlations[i] = sizes[i] - magnitude, abs(autocorrelation_at(errors, 1))
    growth, falls = differences(sizes, 1), 0
    for change in growth:
        falls += change < 0
    return Horizons(
        stde=size_ratios,
        meanabs=magnitude_ratios,
        ac1=correlations,
        stde_meanabs_diff=abs(mean(excess)),
        stde_meandiff=mean(growth),
        stde_maxdiff=maximum(growth),
        stde_stddiff=standard_deviation(growth),
        stde_ndown=falls,
    )


@operation
def try_on_segments(segments: Matrix, coefficients: Series) -> Trials:
    """The one-step errors of a model of the whole window, in short segments of its z-scores."""
    rows = np.empty((4, len(segments)))
    sizes, biases, spread_ratios, correlations = rows[0], rows[1], rows[2], rows[3]
    for i in range(len(segments)):
        segment = segments[i]
        errors = errors_ahead(segment, coefficients, 1)
        sizes[i], biases[i] = root_mean_square_error(errors), abs(mean(errors))
        correlations[i] = autocorrelation_at(errors, 1)
        predictions, spread = np.empty(len(segment)), standard_deviation(segment)
        for t in range(len(segment)):
            predictions[t] = segment[t] - errors[t]
        spread_ratios[i] = standard_deviation(predictions) / spread if spread >= _FLAT else np.nan
    typical = abs(median(sort(correlations)))
    return Trials(sizes, biases, spread_ratios, correlations, abs(mean(correlations)), typical)

"""Gaussian processes over time: smooth curves through the samples, with error bars."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, NonNegative, Series, operation

from ..primitives.order import sort
from ..primitives.random_streams import random_permutation, uniform_numbers
from ..primitives.residuals import root_mean_square_error
from ..primitives.statistics import extremes, mean, standard_deviation
from ..primitives.transforms import evenly_spaced
from .covariances import Covariance, covariances_at, noise_variances
from .evidence import Samples, even_samples, samples_at, solve_even
from .posterior import doubt_between, fit_process, predict_anywhere, predict_samples

_GRID_POINTS = 1000
_FLAT_FIT = 0.01
_RATE_PARTS = 10_000
_FILTER_REACH = 10


class ProcessFit(NamedTuple):
    parameters: Series  # logarithm of the length scale, the SD, any others, and last the noise's SD
    mlikelihood: float  # negative log likelihood
    stde: NonNegative  # root mean square distance of the samples from the curve
    meanabs_std: NonNegative  # their mean distance, in error bars
    std_mu_data: NonNegative  # SD of the curve at the samples
    std_S_data: NonNegative  # SD of the error bar at the samples
    maxS: NonNegative  # greatest error bar
    minS: NonNegative  # least error bar
    meanS: NonNegative  # mean error bar


class SparseFit(NamedTuple):
    parameters: Series  # logarithm of the length scale, the SD or the noise's SD
    mlikelihood: float  # negative log likelihood of the whole window
    stde: NonNegative  # root mean square distance of the window from the curve
    meanabs_std: NonNegative  # its mean distance, in error bars
    stdmu: NonNegative  # SD of the curve
    meanS: NonNegative  # mean error bar
    stdS: NonNegative  # SD of the error bar
    h_lonN: NonNegative  # the length scale, over the window's length


class LocalFits(NamedTuple):
    errors: Series
    scaled_errors: Series
    error_bars: Series
    log_lengths: Series
    log_sizes: Series
    log_noises: Series
    likelihoods: Series


@operation(min_length=20)
def first_samples(x: Series, count: int) -> Samples:
    """The start of the series."""
    return even_samples(x[:count])


@operation(min_length=20)
def squeezed_samples(x: Series, count: int, taps: Series) -> Samples:
    """The series resampled to `count` values, if it is longer.

    `taps` is `resampling_filter(1, k)` for a large k. Interpolating in it serves every ratio of rates.
    """
    if len(x) <= count:
        return even_samples(x)
    ratio, half = np.ceil(count / len(x) * _RATE_PARTS) / _RATE_PARTS, len(taps) // 2
    values, density = np.zeros(count), half / _FILTER_REACH
    for i in range(count):
        for t in range(
            max(int((i - _FILTER_REACH) / ratio), 0), min(int((i + _FILTER_REACH) / ratio) + 1, len(x))
        ):
            place = half + abs(i - t * ratio) * density
            k = int(place)
            if k < len(taps) - 1:
                values[i] += x[t] * (taps[k] + (place - k) * (taps[k + 1] - taps[k]))
        values[i] *= ratio * density
    return even_samples(values)


@operation
def distinct_places(n: int, count: int) -> Series:
    """So many of the indices below n, drawn without replacement, in ascending order."""
    places = np.empty(min(count, n))
    if 4 * count > n:
        order = random_permutation(n, 0)
        for i in range(len(places)):
            places[i] = order[i]
        return sort(places)
    taken, found = np.zeros(n), 0
    for uniform in uniform_numbers(4 * count, 0):
        place = int(uniform * n)
        if found < count and not taken[place]:
            places[found], taken[place] = place, 1
            found += 1
    return sort(places[:found])


@operation(min_length=20)
def scattered_samples(x: Series, places: Series) -> Samples:
    """The samples at some indices, with time rescaled to about one unit between them."""
    if len(places) == len(x):
        return even_samples(x)
    return samples_at(x, places, (len(places) - 1) / (places[-1] + 1))


@operation
def _misses(values: Series, means: Series, deviations: Series) -> tuple[Series, Series]:
    """The distances from a prediction, plain and in SDs."""
    plain, scaled = np.empty(len(values)), np.empty(len(values))
    for i in range(len(values)):
        plain[i] = abs(values[i] - means[i])
        scaled[i] = plain[i] / deviations[i]
    return plain, scaled


@operation
def describe_process(samples: Samples, kind: Covariance) -> ProcessFit | None:
    """A smooth curve with error bars (a Gaussian process), fitted to part of the window or a thinned copy."""
    process = fit_process(samples, kind)
    if process is None:
        return None
    means, deviations = predict_samples(samples, process)
    if not standard_deviation(means) >= _FLAT_FIT:
        return None
    plain, scaled = _misses(samples.values, means, deviations)
    grid = evenly_spaced(samples.times[0], samples.times[-1], _GRID_POINTS)
    doubts = doubt_between(samples, kind, process, grid)
    least, greatest = extremes(doubts)
    return ProcessFit(
        parameters=process.parameters[:-1],
        mlikelihood=process.cost,
        stde=root_mean_square_error(plain),
        meanabs_std=mean(scaled),
        std_mu_data=standard_deviation(means),
        std_S_data=standard_deviation(deviations),
        maxS=greatest,
        minS=least,
        meanS=mean(doubts),
    )


@operation
def _spread_places(last: int, count: int) -> Series:
    """So many indices from 0 to `last`, rounded down."""
    places = evenly_spaced(1, last + 1, count)
    for i in range(count):
        places[i] = np.floor(places[i]) - 1
    return places


@operation(min_length=20, max_length=2000)
def sparse_process(x: Series, count: int) -> SparseFit | None:
    """How well a smooth curve (a Gaussian process) through a few evenly spread samples describes all of them.

    The cost grows as n^2.
    """
    kind, whole = Covariance.SMOOTH, even_samples(x)
    samples = samples_at(x, _spread_places(len(x) - 1, count), 1.0)
    process = fit_process(samples, kind)
    if process is None:
        return None
    means, deviations = predict_anywhere(samples, kind, process, whole.times)
    (plain, scaled), (own, measured) = _misses(x, means, deviations), noise_variances(process.parameters)
    covariances = covariances_at(kind, process.parameters, whole.distances)[0]
    return SparseFit(
        parameters=process.parameters[:-1],
        mlikelihood=solve_even(covariances, own + measured, x).cost,
        stde=root_mean_square_error(plain),
        meanabs_std=mean(scaled),
        stdmu=standard_deviation(means),
        meanS=mean(deviations),
        stdS=standard_deviation(deviations),
        h_lonN=np.exp(process.parameters[0]) / len(x),
    )


@operation(min_length=20)
def local_processes(x: Series, layout: Integers, hidden: int, count: int) -> LocalFits | None:
    """How well Gaussian processes predict a few hidden samples in each of `count` short stretches.

    `layout` lists the indices of a stretch, the hidden ones last. The others are z-scored and tune the
    process; if they are all equal, that stretch's results are NaN.
    """
    width, known = len(layout), len(layout) - hidden
    if len(x) <= width:
        return None
    places, stretch = np.empty(width), np.empty(width)
    for i in range(width):
        places[i] = layout[i]
    given, wanted, starts = sort(places[:known]), places[known:], _spread_places(len(x) - width - 1, count)
    rows, bars, targets = np.full((6, count), np.nan), np.full((count, hidden), np.nan), np.empty(hidden)
    for trial in range(count):
        rest = x[int(starts[trial]) :]
        for i in range(width):
            stretch[i] = rest[layout[i]]
        centre, spread = mean(stretch[:known]), standard_deviation(stretch[:known])
        if not spread > 0:
            continue
        for i in range(hidden):
            targets[i] = (stretch[known + i] - centre) / spread
        for i in range(width):
            stretch[i] = (rest[i] - centre) / spread
        samples = samples_at(stretch, given, 1.0)
        process = fit_process(samples, Covariance.SMOOTH)
        if process is None:
            return None
        means, deviations = predict_anywhere(samples, Covariance.SMOOTH, process, wanted)
        for i in range(hidden):
            bars[trial, i] = 2 * deviations[i]
        plain, scaled = _misses(targets, means, bars[trial])
        rows[0, trial], rows[1, trial], rows[5, trial] = mean(plain), mean(scaled), -process.cost
        for j in range(3):
            rows[2 + j, trial] = process.parameters[j]
    return LocalFits(rows[0], rows[1], bars.ravel(), rows[2], rows[3], rows[4], rows[5])

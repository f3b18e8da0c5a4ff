"""Time scales and frequencies, from the autocorrelation and the spectrum."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.autocorrelation import autocorrelation_function
from ..primitives.curve_shape import Crossing, zero_crossing_time
from ..primitives.fourier import next_power_of_two
from ..primitives.spectrum import periodogram
from ..primitives.statistics import dot, standard_deviation, total
from ..primitives.transforms import copy
from ..spectra.periodicity import first_clear_period

# Past this many lags, Fourier transforms give all the rest sooner.
_MOST_DIRECT_LAGS = 400
# A stretch with less than this share of the series' variance is flat, but for rounding.
_FLAT = 1e-12


class Lag(NamedTuple):
    lag: int  # in samples
    position: int  # in samples, less one


class LowPower(NamedTuple):
    area: NonNegative  # power in the lowest fifth of the frequencies
    median: NonNegative  # the frequency that halves the power, in radians a sample


@operation(min_length=2)
def early_autocorrelations(z: Series) -> Series:
    """The autocorrelations of z-scores, at least until they have been negative and had a minimum."""
    correlations, energy = np.empty(min(len(z), _MOST_DIRECT_LAGS)), dot(z, z)
    crossed = turned = False
    for lag in range(len(correlations)):
        correlations[lag] = dot(z[lag:], z) / energy
        crossed |= correlations[lag] < 0
        turned |= lag >= 2 and correlations[lag - 2] > correlations[lag - 1] < correlations[lag]
        if crossed and turned:
            return correlations[: lag + 1]
    return correlations if len(correlations) == len(z) else autocorrelation_function(z)


@operation(min_length=3)
def first_trough(correlations: Series) -> int:
    """The lag of the first minimum of the autocorrelation; the number of lags if there is none."""
    for lag in range(1, len(correlations) - 1):
        if correlations[lag - 1] > correlations[lag] < correlations[lag + 1]:
            return lag
    return len(correlations)


@operation(min_length=2)
def first_information_trough(z: Series, longest: int) -> Lag:
    """The lag of the first minimum of the Gaussian automutual information.

    That is where the squared Pearson correlation of z[t] and z[t + lag] has one; a flat stretch correlates
    with nothing. Lags go up to `longest` or n / 2, which is the result if there is no minimum.
    """
    n, last = len(z), min(longest, (len(z) + 1) // 2)
    early_sum = late_sum = total(z)
    early_squares = late_squares = dot(z, z)
    before = middle = -np.inf
    for lag in range(1, last + 1):
        early_sum, early_squares = early_sum - z[n - lag], early_squares - z[n - lag] * z[n - lag]
        late_sum, late_squares = late_sum - z[lag - 1], late_squares - z[lag - 1] * z[lag - 1]
        early = early_squares - early_sum * early_sum / (n - lag)
        late = late_squares - late_sum * late_sum / (n - lag)
        joint = dot(z[lag:], z) - early_sum * late_sum / (n - lag)
        after = joint * joint / (early * late) if min(early, late) > _FLAT * n else 0.0
        # The information depends on 1 - r^2, in which rounding error in a zero correlation vanishes.
        if 1 - before < 1 - middle > 1 - after:
            return Lag(lag - 1, lag - 2)
        before, middle = middle, after
    return Lag(last, last)


@operation
def whitening_ratio(steps: Series, crossing: Crossing) -> NonNegative:
    """The lag at which the steps' autocorrelation crosses zero, over that of the series."""
    return zero_crossing_time(steps) / crossing.point


@operation
def whole_whitening_ratio(steps_lag: int, crossing: Crossing) -> NonNegative:
    """The first lag at which the steps' autocorrelation is negative, over that of the series."""
    return steps_lag / crossing.tau


@operation(min_length=2)
def error_spread(errors: Series) -> NonNegative:
    """The standard deviation of two or more forecast errors."""
    return standard_deviation(errors)


@operation
def middle_knot(n: int) -> Series:
    """The one interior knot of a spline in two pieces."""
    return np.full(1, n // 2 - 1.0)


@operation
def clear_period_or_zero(covariances: Series, rise: float) -> Lag:
    """The period at which the detrended series first clearly resembles itself; 0 if there is none."""
    lag = first_clear_period(covariances, rise, 1)
    return Lag(lag if lag > 1 else 0, lag - 1)


@operation(min_length=2)
def padded_periodogram(z: Series, taper: Series) -> Series:
    """The periodogram, with the series padded to the next power of two."""
    return periodogram(z, taper, next_power_of_two(len(z)))


@operation(min_length=2)
def low_power(power: Series, first_bin: int = 0) -> LowPower:
    """How much of the variation is slow, from a periodogram that runs from a bin up to pi."""
    spacing, half = np.pi / (first_bin + len(power) - 1), total(power) / 2
    below, middle = power[0], 0
    while below < half and middle < len(power) - 1:
        middle += 1
        below += power[middle]
    return LowPower(spacing * total(power[: len(power) // 5]), spacing * (first_bin + middle))


@operation
def positive_frequencies(power: Series) -> Series:
    """A periodogram without the bin at zero, and with that at pi weighted like the others."""
    kept = copy(power[1:])
    kept[-1] *= 2
    return kept

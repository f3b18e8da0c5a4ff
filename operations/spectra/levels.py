"""The logarithm of a power spectrum.

A bin that is zero but for rounding, as an untapered spectrum's first always is, has no meaningful level.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation
from hcts.kernels.special import log_in_place

from ..primitives.curve_shape import sign_changes
from ..primitives.robust_regression import fit_robust_line
from ..primitives.statistics import extremes, maximum, mean, position_of, round_half_away, total
from ..primitives.transforms import copy
from .bins import EMPTY_BIN
from .shape import radians


class Span(IntEnum):
    ALL = 0
    LOW = 1
    MIDDLE = 2
    HIGH = 3


class Levels(NamedTuple):
    every: Series  # the level of every bin, with a floor for empty ones
    zeroed: Series  # the same with 0 for empty ones, so that they add no area
    measured: Series  # the levels of the other bins
    frequencies: Series  # and their frequencies
    flatness: float  # geometric over arithmetic mean of the power, in decibels
    area_below_peak: float  # area under the log spectrum up to its highest peak


class SpectralSlope(NamedTuple):
    a1: float  # intercept
    a2: float  # slope
    sigrat: NonNegative  # ordinary over robust SD of the errors
    sigma: NonNegative  # SD of the errors
    sea1: NonNegative  # standard error of the intercept


@operation(min_length=2)
def log_spectrum(power: Series) -> Levels:
    """The natural logarithm of the power spectrum."""
    n, floor, count = len(power), EMPTY_BIN * mean(power), 0
    every, zeroed, measured, frequencies = np.empty(n), np.zeros(n), np.empty(n), copy(radians(power))
    for k in range(n):
        every[k] = max(power[k], floor)
    log_in_place(every)
    for k in range(n):
        if power[k] > floor:
            measured[count] = zeroed[k] = every[k]
            frequencies[count] = frequencies[k]
            count += 1
    flatness = 10 / np.log(10.0) * (total(zeroed) / count - np.log(total(power) / count))
    area = total(zeroed[: position_of(power, maximum(power)) + 1]) * np.pi / (n - 1)
    return Levels(every, zeroed, measured[:count], frequencies[:count], flatness, area)


@operation
def spectral_slope(abscissae: Series, levels: Series) -> SpectralSlope:
    """A robust line through the logarithm of the power, against frequency."""
    line = fit_robust_line(abscissae, levels)
    ratio = line.ols_sigma / line.robust_sigma
    return SpectralSlope(line.intercept, line.slope, ratio, line.sigma, line.intercept_error)


@operation(min_length=4)
def spectral_power_law(levels: Series, span: Span) -> SpectralSlope:
    """A robust line through the power against frequency, both logarithmic, over all or half of the bins."""
    first, stop = 1, len(levels)
    if span == Span.LOW:
        stop = len(levels) // 2
    elif span == Span.HIGH:
        first = len(levels) // 2
    elif span == Span.MIDDLE:
        first, stop = round_half_away(len(levels) / 4) - 1, round_half_away(3 * len(levels) / 4)
    return spectral_slope(log_in_place(copy(radians(levels)[first:stop])), levels[first:stop])


@operation(min_length=2)
def range_crossings(levels: Series, share: float) -> int:
    """How often the log spectrum crosses the level that lies a share of the way up its range."""
    least, greatest = extremes(levels)
    return sign_changes(levels, least + share * (greatest - least))

"""Asymmetry and tails. A parameter called `ordered` takes sorted values."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, Share, operation

from ..primitives.histogram import bin_centres, bin_counts, round_edges
from ..primitives.order import count_up_to, interquartile_range, median
from ..primitives.statistics import dot, kurtosis, maximum, mean, skewness, standard_deviation, total
from ..primitives.transforms import centred, standardise
from .location import midhinge


class SideModes(NamedTuple):
    densityDiff: int  # samples above the mean minus those below
    modeProbPos: Share  # share in the fullest bin above the mean
    modeProbNeg: Share  # share in the fullest bin below the mean
    modeDiff: float  # first of these shares minus the second
    posMode: float  # centre of the fullest bin above the mean
    negMode: float  # centre of the fullest bin below the mean
    modeAsymmetry: float  # sum of these centres


@operation
def central_moments(x: Series, highest: int) -> Series:
    """The mean of (x - mean)^k, for k from 0 to `highest`."""
    deviations, powers, moments = centred(x), np.ones(len(x)), np.ones(highest + 1)
    for order in range(1, highest + 1):
        moments[order] = dot(powers, deviations) / len(x)
        for i in range(len(x)):
            powers[i] *= deviations[i]
    return moments


@operation
def standardised_moment(x: Series, order: int) -> float:
    """A central moment of the z-scores."""
    return central_moments(standardise(x), order)[order] if standard_deviation(x) > 0 else np.nan


@operation(min_length=3)
def unbiased_skewness(x: Series) -> float:
    """Skewness, corrected for the number of samples."""
    n = len(x)
    return skewness(x) * np.sqrt(n * (n - 1)) / (n - 2)


@operation(min_length=4)
def unbiased_kurtosis(x: Series) -> float:
    """Kurtosis, corrected for the number of samples; 3 if Gaussian."""
    n = len(x)
    return 3 + ((n + 1) * kurtosis(x) - 3 * (n - 1)) * (n - 1) / ((n - 2) * (n - 3))


@operation
def pearson_skewness(x: Series, centre: float, factor: float) -> float:
    """How many standard deviations the mean lies above another centre, times a factor."""
    return factor * (mean(x) - centre) / standard_deviation(x)


@operation
def quartile_skewness(ordered: Series) -> Correlation:
    """Bowley's skewness: how far the median lies below the midpoint of the quartiles, in half IQRs."""
    return 2 * (midhinge(ordered) - median(ordered)) / interquartile_range(ordered)


@operation
def high_low_mean_ratio(ordered: Series) -> NonNegative:
    """The mean excess of the values above the mean, over the mean shortfall of those below it."""
    # The excesses and the shortfalls have equal sums, so only their numbers matter.
    centre = mean(ordered)
    return count_up_to(ordered, centre, False) / (len(ordered) - count_up_to(ordered, centre, True))


@operation
def _fullest_bin(x: Series, edges: Series) -> tuple[float, float]:
    """Its centre, or the mean centre of several, and its count."""
    counts, centres = bin_counts(x, edges), bin_centres(edges)
    most = maximum(counts)
    for i in range(len(counts)):
        counts[i] = counts[i] == most
    return dot(counts, centres) / total(counts), most


@operation
def histogram_mode(x: Series, edges: Series) -> float:
    """The centre of the fullest bin of a histogram; the mean centre, if several are."""
    return _fullest_bin(x, edges)[0]


@operation
def side_modes(ordered: Series, bins: int) -> SideModes:
    """Separate histograms of the z-scores above and below zero."""
    above, below = ordered[count_up_to(ordered, 0.0, True) :], ordered[: count_up_to(ordered, 0.0, False)]
    high_mode, high_count = _fullest_bin(above, round_edges(above, bins))
    low_mode, low_count = _fullest_bin(below, round_edges(below, bins))
    high, low = high_count / (len(above) + len(below)), low_count / (len(above) + len(below))
    return SideModes(
        len(above) - len(below), high, low, high - low, high_mode, low_mode, high_mode + low_mode
    )

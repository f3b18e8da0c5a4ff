"""A Poincare section: where the path through a three-dimensional delay embedding pierces a plane."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, NonNegative, Series, Share, operation

from ..primitives.autocorrelation import autocorrelation_at
from ..primitives.curve_shape import zero_crossing_time
from ..primitives.histogram import bin_indices
from ..primitives.order import interquartile_range, quantile, sort
from ..primitives.statistics import extremes, mean, shannon_entropy, standard_deviation
from ..primitives.tisean import round_significant
from ..primitives.transforms import centred, evenly_spaced


class Section(NamedTuple):
    pcross: Share  # crossings per sample
    boxarea: NonNegative  # area of the rectangle around them
    x: Series  # the series two lags before each crossing
    y: Series  # the series one lag before each crossing
    radii: Series  # each crossing's distance from their centre
    hops: Series  # the distances between successive crossings


class Course(NamedTuple):
    max: float  # greatest
    min: float  # least
    std: NonNegative  # SD
    iqr: NonNegative  # interquartile range
    mean: float  # mean
    ac1: float  # autocorrelation from one crossing to the next
    ac2: float  # autocorrelation over two crossings
    tauac: NonNegative  # crossings until the autocorrelation reaches zero


class Occupancy(NamedTuple):
    maxpbox: Share  # share of the crossings in the fullest box
    minpbox: Share  # share in the emptiest
    zerospbox: int  # number of empty boxes
    meanpbox: Share  # mean share of a box
    hboxcounts: NonNegative  # entropy of the shares, with the Miller-Madow correction
    tracepbox: Share  # share on the diagonal


@operation
def poincare_section(z: Series, lag: int) -> Section | None:
    """Where the series was one and two lags before each time that it rises through its mean.

    Crossings are interpolated between samples. The first is left out, and two more are needed.
    """
    level, count = mean(z), 0
    x, y = np.empty(len(z)), np.empty(len(z))
    for t in range(2 * lag, len(z) - 1):
        if z[t] < level <= z[t + 1]:
            part = (z[t] - level) / (z[t] - z[t + 1])
            x[count] = round_significant(z[t - 2 * lag] + part * (z[t - 2 * lag + 1] - z[t - 2 * lag]), 7)
            y[count] = round_significant(z[t - lag] + part * (z[t - lag + 1] - z[t - lag]), 7)
            count += 1
    if count < 3:
        return None
    x, y = x[1:count], y[1:count]
    across, up, radii, hops = centred(x), centred(y), np.empty(len(x)), np.empty(len(x) - 1)
    for i in range(len(x)):
        radii[i] = np.sqrt(across[i] ** 2 + up[i] ** 2)
        if i:
            hops[i - 1] = np.sqrt((x[i] - x[i - 1]) ** 2 + (y[i] - y[i - 1]) ** 2)
    (left, right), (bottom, top) = extremes(x), extremes(y)
    return Section(len(x) / len(z), (right - left) * (top - bottom), x, y, radii, hops)


@operation
def course_of_crossings(values: Series) -> Course:
    """The level, spread and memory of a measure of the crossings of a Poincare section."""
    ordered = sort(values)
    return Course(
        max=ordered[-1],
        min=ordered[0],
        std=standard_deviation(values),
        iqr=interquartile_range(ordered),
        mean=mean(values),
        ac1=autocorrelation_at(values, 1),
        ac2=autocorrelation_at(values, 2),
        tauac=zero_crossing_time(values),
    )


@operation
def short_hops(hops: Series, limit: float) -> Share:
    """The share of crossings of a Poincare section that land within a distance of the one before."""
    count = 0
    for i in range(len(hops)):
        count += hops[i] < limit
    return count / len(hops)


@operation
def _quantile_bins(values: Series, bins: int) -> Integers:
    deviations = centred(values)
    ordered, edges = sort(deviations), evenly_spaced(0, 1, bins + 1)
    for i in range(bins + 1):
        # Through a percentage, as in MATLAB, whose rounding decides the bin of a value on an edge.
        edges[i] = quantile(ordered, 100 * edges[i] / 100) + (i == bins)
    return bin_indices(deviations, edges)


@operation
def section_occupancy(section: Section, bins: int) -> Occupancy:
    """How the crossings of a Poincare section fill a grid that is cut at the quantiles of each axis."""
    columns, rows = _quantile_bins(section.x, bins), _quantile_bins(section.y, bins)
    shares, occupied, diagonal = np.zeros(bins * bins), 0, 0
    for i in range(len(rows)):
        occupied += shares[columns[i] * bins + rows[i]] == 0
        shares[columns[i] * bins + rows[i]] += 1
        diagonal += columns[i] == rows[i]
    for box in range(len(shares)):
        shares[box] /= len(rows)
    emptiest, fullest = extremes(shares)
    entropy = shannon_entropy(shares) + (occupied - 1) / (2 * len(rows))
    return Occupancy(
        fullest, emptiest, len(shares) - occupied, 1 / len(shares), entropy, diagonal / len(rows)
    )

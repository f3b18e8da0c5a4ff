"""The path that the points (x[t], x[t + lag]) trace in the plane."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, Matrix, NonNegative, Series, Share, Shares, kernel, operation

from ..primitives.autocorrelation import autocorrelation_at, autocorrelations
from ..primitives.embedding import lagged_pair
from ..primitives.histogram import BinRule, bin_centres, bin_shares, rule_edges
from ..primitives.order import interquartile_range, median, sort, sorting_order
from ..primitives.segments import each_segment, equal_segments, segment_deviations, segment_means
from ..primitives.statistics import (
    extremes,
    maximum,
    mean,
    minimum,
    position_of,
    shannon_entropy,
    standard_deviation,
)
from ..primitives.transforms import differences, evenly_spaced
from .plane_regions import squared_radii

_PARTS = 5


class Headings(NamedTuple):
    theta_mean: float  # their mean
    theta_std: NonNegative  # their SD
    hist10std: NonNegative  # SD of the shares in ten bins
    histent: float  # differential entropy, from those bins
    unevenness: Series  # in one fifth of the window, the SD of the shares in four bins


class HeadingMemory(NamedTuple):
    ac1: Correlation  # its own autocorrelation from delay to delay
    mean: Correlation  # its mean
    max: Correlation  # its greatest value
    min: Correlation  # its least value


class HeadingMemories(NamedTuple):
    by_delay: Matrix  # a row for each lag, from 1 to 3
    meanrat: float  # mean at lag 1 over that at lag 2
    diff: NonNegative  # summed distance between lags 1 and 2


class Extent(NamedTuple):
    means: Series  # mean distance from the origin in one fifth of the window
    mean_eucdm: NonNegative  # mean distance from the origin
    std_eucdm: NonNegative  # SD of that mean between fifths
    deviations: Series  # SD of the distance from the origin in one fifth of the window
    mean_eucds: NonNegative  # mean of the fifths' SDs of that distance
    std_eucds: NonNegative  # SD of the fifths' SDs of that distance
    meanspana: NonNegative  # mean area of the box around a fifth
    stdspana: NonNegative  # SD of the area of the box around a fifth
    areas_all: NonNegative  # area of the box around all points
    areas_50: NonNegative  # area of the box around the half nearest the origin
    arearat: Share  # the inner half's box as a share of the whole


class Strides(NamedTuple):
    mean: NonNegative  # their mean
    median: NonNegative  # their median
    std: NonNegative  # their SD
    iqr: NonNegative  # their interquartile range
    max: NonNegative  # the longest
    min: NonNegative  # the shortest
    cv: NonNegative  # their mean over their SD
    expfit_nlogL: float  # mean negative log-likelihood under an exponential law
    expfit_meandiff: NonNegative  # mean gap between their bins' shares and that law's density


class Crowding(NamedTuple):
    mean: Share  # its mean
    median: Share  # its median
    std: NonNegative  # its SD
    iqr: Share  # its interquartile range
    iqronrange: Share  # its interquartile range over its range
    mode: float  # centre of its fullest bin
    mode_val: Share  # share of points in that bin
    hist_ent: float  # minus the entropy of its histogram


@operation
def lag_within_tenth(lag: int, n: int) -> int | None:
    """The lag, or a tenth of the length if that is less."""
    return min(lag, n // 10) if n >= 10 else None


@operation(min_length=3)
def path_headings(x: Series, lag: int) -> Series:
    """The angle of each step of the path to the horizontal, within +-pi/2; NaN where it stands still."""
    across, up = lagged_pair(differences(x), lag)
    angles = np.empty(len(up))
    for t in range(len(up)):
        angles[t] = np.arctan(up[t] / across[t])
    return angles


@operation
def _heading_shares(angles: Series, bins: int) -> Series:
    return bin_shares(angles, evenly_spaced(-np.pi / 2, np.pi / 2, bins + 1))


@kernel
def _unevenness(angles: Series) -> float:
    return standard_deviation(_heading_shares(angles, 4))


@operation(min_length=_PARTS)
def describe_headings(angles: Series) -> Headings:
    """The directions in which the point (sample, later sample) moves."""
    shares, entropy = _heading_shares(angles, 10), 0.0
    for share in shares:
        entropy -= share * np.log(share * len(shares) / np.pi) if share > 0 else 0.0
    unevenness = each_segment(_unevenness, equal_segments(angles, _PARTS))
    return Headings(mean(angles), standard_deviation(angles), standard_deviation(shares), entropy, unevenness)


@operation(min_length=3)
def heading_memories(x: Series, delays: int) -> HeadingMemories | None:
    """How the autocorrelation of the direction of the point (sample, later sample) varies with the delay."""
    if len(x) < delays + 2:
        return None
    table, distance = np.empty((3, delays)), 0.0
    for delay in range(delays):
        correlations = autocorrelations(path_headings(x, delay + 1), 3)
        for row in range(3):
            table[row, delay] = correlations[row + 1] if row + 1 < len(correlations) else np.nan
        distance += abs(table[1, delay] - table[0, delay])
    return HeadingMemories(table, mean(table[0]) / mean(table[1]), distance)


@operation
def heading_memory(by_delay: Matrix, lag: int) -> HeadingMemory | None:
    """The autocorrelation of the direction at one lag, over all the delays."""
    if not 1 <= lag <= len(by_delay):
        return None
    row = by_delay[lag - 1]
    return HeadingMemory(autocorrelation_at(row, 1), mean(row), maximum(row), minimum(row))


@operation
def _radii(x: Series, lag: int) -> Series:
    radii = squared_radii(x, lag)
    for t in range(len(radii)):
        radii[t] = np.sqrt(radii[t])
    return radii


@operation
def _box_area(u: Series, v: Series) -> float:
    (left, right), (bottom, top) = extremes(u), extremes(v)
    return (right - left) * (top - bottom)


@operation(min_length=2 * _PARTS)
def path_extent(z: Series, lag: int) -> Extent:
    """How far the points (sample, later sample) spread, overall and in each fifth of the window."""
    (u, v), radii = lagged_pair(z, lag), _radii(z, lag)
    fifths, u_fifths, v_fifths = (
        equal_segments(radii, _PARTS),
        equal_segments(u, _PARTS),
        equal_segments(v, _PARTS),
    )
    means, deviations, areas = segment_means(fifths), segment_deviations(fifths), np.empty(len(fifths))
    for part in range(len(fifths)):
        areas[part] = _box_area(u_fifths[part], v_fifths[part])
    order, inner = sorting_order(radii), np.empty((2, (len(radii) + 1) // 2))
    for i in range(inner.shape[1]):
        inner[0, i], inner[1, i] = u[order[i]], v[order[i]]
    whole, core = _box_area(u, v), _box_area(inner[0], inner[1])
    return Extent(
        means=means,
        mean_eucdm=mean(means),
        std_eucdm=standard_deviation(means),
        deviations=deviations,
        mean_eucds=mean(deviations),
        std_eucds=standard_deviation(deviations),
        meanspana=mean(areas),
        stdspana=standard_deviation(areas),
        areas_all=whole,
        areas_50=core,
        arearat=core / whole,
    )


@operation(min_length=3)
def stride_lengths(z: Series, lag: int) -> Series:
    """The length of each step of the path."""
    return _radii(differences(z), lag)


@operation(min_length=4)
def describe_strides(lengths: Series) -> Strides:
    """The distances that the point (sample, later sample) moves at each step."""
    ordered, average, spread = sort(lengths), mean(lengths), standard_deviation(lengths)
    edges = rule_edges(lengths, BinRule.AUTO)
    shares, centres, misfit = bin_shares(lengths, edges), bin_centres(edges), 0.0
    for i in range(len(shares)):
        misfit += abs(shares[i] - np.exp(-centres[i] / average) / average)
    return Strides(
        mean=average,
        median=median(ordered),
        std=spread,
        iqr=interquartile_range(ordered),
        max=maximum(lengths),
        min=minimum(lengths),
        cv=average / spread,
        expfit_nlogL=1 + np.log(average),
        expfit_meandiff=misfit / len(shares),
    )


@operation(min_length=3, max_length=50_000)
def neighbour_shares(z: Series, lag: int, radius: float) -> Shares | None:
    """For each point, the share of the others within a radius; undefined if no point has any.

    Cost grows as n^2.
    """
    u, v = lagged_pair(z, lag)
    shares = np.empty(len(v))
    for i in range(len(v)):
        near = -1
        for j in range(len(v)):
            near += (u[j] - u[i]) ** 2 + (v[j] - v[i]) ** 2 <= radius * radius
        shares[i] = near / (len(v) - 1)
    return shares if maximum(shares) > 0 else None


@operation(min_length=2)
def describe_crowding(shares: Series) -> Crowding:
    """The share of the points (sample, later sample) that lie near each one."""
    ordered, edges = sort(shares), rule_edges(shares, BinRule.SQRT)
    histogram, spread = bin_shares(shares, edges), interquartile_range(ordered)
    return Crowding(
        mean=mean(shares),
        median=median(ordered),
        std=standard_deviation(shares),
        iqr=spread,
        iqronrange=spread / (maximum(shares) - minimum(shares)),
        mode=bin_centres(edges)[position_of(histogram, maximum(histogram))],
        mode_val=maximum(histogram),
        hist_ent=-shannon_entropy(histogram),
    )

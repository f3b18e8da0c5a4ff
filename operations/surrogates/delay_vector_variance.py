"""Delay vector variance: how well similar stretches of a series agree on the sample that follows them.

Gautama, Mandic and Van Hulle, Physica D 190:167, 2004.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import (
    IntegerMatrix,
    Integers,
    Matrix,
    NonNegative,
    Series,
    Share,
    Writable,
    operation,
    sort_integers_in_place,
)

from ..primitives.curve_shape import sign_changes
from ..primitives.embedding import delay_coordinates
from ..primitives.neighbours import Norm, point_distances
from ..primitives.order import sorting_order
from ..primitives.probability import normal_cdf
from ..primitives.random_streams import uniform_numbers
from ..primitives.regression import fit_line
from ..primitives.statistics import dot, extremes, mean, standard_deviation, total, variance
from ..primitives.transforms import differences, evenly_spaced
from .generation import LONGEST, sorting_orders

_DIMENSION, _REFERENCES, _SURROGATES = 3, 100, 10
# The radii run from this many SDs below the mean distance to as many above it.
_SPAN, _RADII = 2.0, 50
_FEWEST_NEIGHBOURS = 30
# With so many points to a reference, they are drawn one by one.
_SPARSE = 4
_SHORTEST = _REFERENCES + _DIMENSION


class VarianceDraws(NamedTuple):
    references: IntegerMatrix  # a row for the series, then one for each surrogate
    shuffles: IntegerMatrix  # from which the surrogates start


class VarianceCurve(NamedTuple):
    trend: float  # slope of the variance against the radius
    max: NonNegative  # greatest variance
    min: NonNegative  # least variance
    mean: NonNegative  # mean variance
    meanDiff: float  # mean change from one radius to the next
    stdDiff: NonNegative  # SD of those changes
    trendDiff: float  # slope of those changes against the radius


class VarianceContrast(NamedTuple):
    rmsDiffSurr: NonNegative  # root mean square difference from the surrogates' mean curve
    meanDiffSurr: float  # mean difference from that curve
    numZeroCrossings: int  # how often the two curves cross
    trendSurr: float  # slope of the surrogates' mean curve
    meanDiffTrendSurr: float  # that slope less the series' own
    meanNormCDF: Share  # mean percentile of the series among the surrogates, if they are Gaussian


@operation
def _draw_references(numbers: Series, points: int, chosen: Writable[Integers]) -> int:
    """Choose distinct points in random order, and return how many of the uniform numbers that took."""
    candidates, used = np.arange(points), 0
    if points >= _SPARSE * len(chosen):
        drawn, count = np.zeros(points, np.int64), 0
        while count < len(chosen):
            candidates[count] = point = int(numbers[used] * points)
            count, used, drawn[point] = count + 1 - drawn[point], used + 1, 1
        candidates = candidates[:count]
        sort_integers_in_place(candidates)
    order = sorting_order(numbers[used:][: len(candidates)])
    for k in range(len(chosen)):
        chosen[k] = candidates[order[k]]
    return used + len(candidates)


@operation
def variance_draws(length: int) -> VarianceDraws | None:
    """The random choices of the method, in the order in which hctsa draws them."""
    if not _SHORTEST <= length <= LONGEST:
        return None
    numbers, points = uniform_numbers((2 * _SURROGATES + 1) * length), length - _DIMENSION
    references = np.empty((_SURROGATES + 1, _REFERENCES), np.int64)
    used = _draw_references(numbers, points, references[0])
    shuffles = sorting_orders(numbers[used:], length, _SURROGATES)
    used += shuffles.size
    for row in range(1, len(references)):
        used += _draw_references(numbers[used:], points, references[row])
    return VarianceDraws(references, shuffles)


@operation
def _reference_distances(x: Series, references: Integers) -> Matrix:
    """From each reference point to every stretch that has a next sample."""
    points = delay_coordinates(x[:-1], 1, _DIMENSION)
    distances = np.empty((_REFERENCES, points.shape[1]))
    for row in range(_REFERENCES):
        found = point_distances(points, references[row], points, Norm.EUCLIDEAN)
        for j in range(len(found)):
            distances[row, j] = found[j]
    return distances


@operation
def _add_variances(
    rings: Integers, targets: Series, sums: Writable[Series], counts: Writable[Series]
) -> Series:
    """Add the targets' variance within each radius that holds enough. `rings` holds their first radii."""
    moments = np.zeros((_RADII + 1, 3))
    for j in range(len(rings)):
        ring = np.uint64(rings[j])
        moments[ring, 0] += 1
        moments[ring, 1] += targets[j]
        moments[ring, 2] += targets[j] * targets[j]
    size = first = second = 0.0
    for radius in range(_RADII):
        size, first, second = (
            size + moments[radius, 0],
            first + moments[radius, 1],
            second + moments[radius, 2],
        )
        if size >= _FEWEST_NEIGHBOURS:
            sums[radius] += max(second - first * first / size, 0.0) / (size - 1)
            counts[radius] += 1
    return sums


@operation(min_length=_SHORTEST, max_length=LONGEST)
def target_variances(x: Series, references: IntegerMatrix, row: int = 0) -> Series:
    """The variance of the samples after the stretches within a radius of a reference, over that of x.

    It is averaged over 100 references. Of 50 radii, the smallest are dropped until one holds 30 stretches.
    """
    distances = _reference_distances(x, references[row])
    every, pairs = distances.ravel(), distances.size - _REFERENCES
    centre = total(every) / pairs
    spread = np.sqrt((dot(every, every) - pairs * centre * centre) / (pairs - 1))
    smallest, step = centre - _SPAN * spread, 2 * _SPAN * spread / (_RADII - 1)
    rings, sums, counts = np.empty(distances.shape[1], np.int64), np.zeros(_RADII), np.zeros(_RADII)
    for reference in range(_REFERENCES):
        for j in range(len(rings)):
            ring = np.ceil((distances[reference, j] - smallest) * (1 / step))
            ring = ring if ring > 0 else 0.0
            rings[j] = np.int32(ring if ring < _RADII else _RADII)
        if reference >= _DIMENSION:
            # hctsa leaves out the sample whose position is the reference's number, not the reference's own.
            rings[reference - _DIMENSION] = _RADII
        _add_variances(rings, x[_DIMENSION:], sums, counts)
    first, whole = _RADII, variance(x)
    while first and counts[first - 1] and smallest + (first - 1) * step > 0:
        first -= 1
        sums[first] /= counts[first] * whole
    return sums[first:]


@operation
def _slope(curve: Series) -> float:
    return fit_line(evenly_spaced(-_SPAN, _SPAN, _RADII), curve).slope


@operation(min_length=3)
def describe_target_variances(curve: Series) -> VarianceCurve:
    """How the unpredictability of the next sample grows as less similar stretches are used to predict it."""
    (least, greatest), changes = extremes(curve), differences(curve)
    return VarianceCurve(
        _slope(curve),
        greatest,
        least,
        mean(curve),
        mean(changes),
        standard_deviation(changes),
        _slope(changes),
    )


@operation(min_length=3)
def contrast_target_variances(
    curve: Series, surrogates: Matrix, references: IntegerMatrix
) -> VarianceContrast:
    """Whether similar stretches predict the next sample better than in linear look-alikes of the series."""
    by_radius, shared = np.empty((_RADII, len(surrogates))), len(curve)
    for row in range(len(surrogates)):
        other = target_variances(surrogates[row], references, row + 1)
        shared = min(shared, len(other))
        for k in range(len(other)):
            by_radius[_RADII - len(other) + k, row] = other[k]
    expected, gaps, percentiles = np.empty(shared), np.empty(shared), np.empty(shared)
    for k in range(shared):
        values = by_radius[_RADII - shared + k]
        expected[k] = mean(values)
        gaps[k] = curve[len(curve) - shared + k] - expected[k]
        percentiles[k] = normal_cdf(gaps[k] / standard_deviation(values))
    return VarianceContrast(
        rmsDiffSurr=np.sqrt(dot(gaps, gaps) / shared),
        meanDiffSurr=mean(gaps),
        numZeroCrossings=sign_changes(gaps, 0.0),
        trendSurr=_slope(expected),
        meanDiffTrendSurr=_slope(expected) - _slope(curve),
        meanNormCDF=mean(percentiles),
    )

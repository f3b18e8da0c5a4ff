"""Whether the distribution of values is the same in each segment."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Matrix, NonNegative, Series, operation

from ..primitives.density import kernel_density
from ..primitives.order import sort
from ..primitives.statistics import extremes, mean, standard_deviation, total_distance
from ..primitives.transforms import evenly_spaced

_POINTS = 200


class Divergence(NamedTuple):
    meandiv: NonNegative  # mean distance
    stddiv: NonNegative  # SD of the distances


@operation
def segment_densities(x: Series, count: int) -> Matrix | None:
    """The smoothed density of each of `count` equal segments, at 200 points across the whole range."""
    width = len(x) // count
    if width == 0:
        return None
    least, greatest = extremes(x)
    points, densities = evenly_spaced(least, greatest, _POINTS), np.empty((count, _POINTS))
    for row in range(count):
        heights = kernel_density(sort(x[row * width : (row + 1) * width]), points)
        for i in range(_POINTS):
            densities[row, i] = heights[i]
    return densities


@operation
def divergence_from_whole(densities: Matrix, whole: Matrix) -> Divergence:
    """The distances of the segments' densities from that of the whole series, as sums of absolute gaps."""
    gaps = np.empty(len(densities))
    for row in range(len(densities)):
        gaps[row] = total_distance(densities[row], whole[0])
    return Divergence(mean(gaps), standard_deviation(gaps))


@operation
def divergence_in_pairs(densities: Matrix) -> Divergence:
    """The distances between the densities of each two segments, as sums of absolute gaps."""
    gaps = np.empty(len(densities) * (len(densities) - 1) // 2)
    for row in range(len(densities)):
        for other in range(row):
            gaps[row * (row - 1) // 2 + other] = total_distance(densities[row], densities[other])
    return Divergence(mean(gaps), standard_deviation(gaps))

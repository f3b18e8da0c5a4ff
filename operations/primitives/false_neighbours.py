"""False nearest neighbours, and the embedding dimension that they suggest."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Series, Shares, operation

from .neighbours import enlist_neighbours, narrow_neighbours
from .statistics import extremes, mean, round_half_away, squared_deviations
from .tisean import (
    first_on_grid,
    first_radius_reaching,
    least_positive,
    round_significant,
    unit_interval,
    widening_radii,
)

DIMENSIONS = 10
_ESCAPE = 5.0
_THEILER_SHARE = 0.05


class FalseNeighbours(NamedTuple):
    shares: Shares  # share of nearest neighbours that are false, by dimension
    sizes: Series  # root mean square distance to the nearest neighbour, by dimension


@operation(min_length=10, max_length=10_000)
def false_neighbours(x: Series, lag: int) -> FalseNeighbours | None:
    """How often the nearest neighbour of a stretch of 1 to 10 samples parts from it at the next sample.

    A neighbour at a distance 0 < d <= SD / 5 (maximum norm, more than n / 20 samples away) is false if the
    next samples differ by over 5 d. The results end before the first dimension without neighbours.
    As in TISEAN 3.0.1, and so in hctsa, coordinates are successive samples whatever the lag, which only
    keeps the last 10 lags of the series out of the search. Time grows as n^2.
    Kennel, Brown and Abarbanel, Phys. Rev. A 45:3403, 1992.
    """
    candidates = len(x) - (DIMENSIONS + 1) * lag
    if lag < 1 or candidates < 1:
        return None
    unit, theiler = unit_interval(x), round_half_away(_THEILER_SHARE * len(x))
    reach = np.sqrt(squared_deviations(unit, mean(unit)) / len(x)) / _ESCAPE
    radii = widening_radii(1e-5, np.sqrt(2.0), 1.0)
    times, members, distances = np.arange(candidates), np.empty(candidates, np.int64), np.empty(candidates)
    found, shares, sizes = np.zeros(DIMENSIONS), np.zeros(DIMENSIONS), np.zeros(DIMENSIONS)
    for t in range(candidates + lag):
        count = enlist_neighbours(times, t, theiler, members, distances)
        for axis in range(DIMENSIONS):
            count = narrow_neighbours(unit[axis:], unit[t + axis], reach, members[:count], distances)
            if count == 0:
                break
            nearest = least_positive(distances[:count])
            if nearest <= reach:
                cell = first_radius_reaching(radii, nearest)
                twin = first_on_grid(unit, axis, members[:count], distances, nearest, cell)
                found[axis] += 1
                shares[axis] += abs(unit[t + axis + 1] - unit[twin + axis + 1]) / nearest > _ESCAPE
                sizes[axis] += nearest * nearest

    least, greatest = extremes(x)
    usable = 0
    while usable < DIMENSIONS and found[usable]:
        shares[usable] = round_significant(shares[usable] / found[usable], 7)
        sizes[usable] = np.sqrt(sizes[usable] / found[usable]) * (greatest - least)
        usable += 1
    return FalseNeighbours(shares[:usable], sizes[:usable]) if usable else None


@operation
def unfolding_dimension(shares: Series, threshold: float = 0.4) -> int:
    """The first embedding dimension in which the share of false neighbours is under a threshold.

    One more than the last dimension tried, if it never is.
    """
    for axis in range(len(shares)):
        if shares[axis] < threshold:
            return axis + 1
    return len(shares) + 1

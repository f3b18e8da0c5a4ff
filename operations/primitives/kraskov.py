"""Mutual information from the distances to each point's four nearest neighbours.

Kraskov, Stoegbauer and Grassberger, Phys. Rev. E 69:066138, 2004. Each series is z-scored, distances are the
largest difference in any coordinate, and psi is the digamma function. Cost grows as n^1.5, and up to n^2
with outliers or if the first series has few distinct values.
"""

import numpy as np

from hcts.kernels import Integers, Series, kernel, operation

from .order import sort, sorting_order
from .random_streams import uniform_numbers
from .transforms import standardise

NEIGHBOURS = 4
LONGEST_FOR_KRASKOV = 10_000

_JITTER = 1e-8
# So many points seek their neighbours together, in the lanes of vector instructions,
_BLOCK = 16
# and meet so many others between checks that they are done.
_BATCH = 8
_LAST_ROW = (3 + NEIGHBOURS) * _BLOCK


@operation
def break_ties(x: Series, seed: int = 0) -> Series:
    """The z-scores, plus seeded noise of 1e-8 if any two are equal.

    Neighbours at distance zero would make the estimates arbitrarily large.
    """
    scores = standardise(x)
    ordered, tied = sort(scores), False
    for i in range(len(ordered) - 1):
        tied |= ordered[i] == ordered[i + 1]
    if tied:
        noise = uniform_numbers(len(x), seed)
        for i in range(len(x)):
            scores[i] += _JITTER * noise[i]
    return scores


@operation(max_length=LONGEST_FOR_KRASKOV)
def kraskov_information(x: Series, y: Series) -> float:
    """Mutual information of any form, in nats, by Kraskov's first estimator.

    psi(4) + psi(n) - mean(psi(n_x + 1) + psi(n_y + 1)), where n_x counts the other points that are nearer
    in x than the fourth neighbour is in the plane.
    """
    n = len(x)
    if n <= NEIGHBOURS or len(y) != n:
        return np.nan
    x, y = break_ties(x, 1), break_ties(y, 2)
    order = sorting_order(x)
    x, y = _in_order(x, order), _in_order(y, order)
    radii, psi = _fourth_neighbour_distances(x, y, y), _digammas(n)
    marginal = _mean_digamma_within(x, x, radii, 0, psi) + _mean_digamma_within(sort(y), y, radii, 0, psi)
    return psi[NEIGHBOURS] + psi[n] - marginal


@operation(max_length=LONGEST_FOR_KRASKOV)
def kraskov_box_information(x: Series, y: Series) -> float:
    """Mutual information of any form, in nats, by Kraskov's second estimator."""
    scores = break_ties(x, 1)
    return _box_estimate(scores, scores, break_ties(y, 2))


@operation(max_length=LONGEST_FOR_KRASKOV)
def kraskov_joint_information(first: Series, second: Series, target: Series) -> float:
    """What two series together tell of a third, in nats, by Kraskov's second estimator."""
    return _box_estimate(break_ties(first, 1), break_ties(second, 3), break_ties(target, 2))


@operation
def _box_estimate(first: Series, second: Series, target: Series) -> float:
    """psi(4) - 1/4 + psi(n) - mean(psi(n_source) + psi(n_target)).

    The counts are of the other points that lie no further off, in the two sources or in the target, than
    the furthest there of the four neighbours.
    """
    n = len(first)
    if n <= NEIGHBOURS or len(second) != n or len(target) != n:
        return np.nan
    order, ordered = sorting_order(first), sort(target)
    a, b, c = _in_order(first, order), _in_order(second, order), _in_order(target, order)
    radii, psi = _fourth_neighbour_distances(a, b, c), _digammas(n)
    for i in range(n):
        radii[i] = _next_above(radii[i])
    (starts, stops), target_radii, sources = _spans_within(a, a, radii), np.empty(n), 0.0
    for i in range(n):
        source_reach = target_reach = 0.0
        for j in range(np.uint64(starts[i]), np.uint64(stops[i])):
            in_source, in_target = _larger(abs(a[j] - a[i]), abs(b[j] - b[i])), abs(c[j] - c[i])
            if _larger(in_source, in_target) < radii[i]:
                source_reach, target_reach = max(source_reach, in_source), max(target_reach, in_target)
        near = 0
        for j in range(np.uint64(starts[i]), np.uint64(stops[i])):
            near += _larger(abs(a[j] - a[i]), abs(b[j] - b[i])) <= source_reach
        sources += psi[max(near - 1, 0)]
        target_radii[i] = _next_above(target_reach)
    marginal = sources / n + _mean_digamma_within(ordered, c, target_radii, 1, psi)
    return psi[NEIGHBOURS] - 1 / NEIGHBOURS + psi[n] - marginal


@operation
def _in_order(x: Series, order: Integers) -> Series:
    result = np.empty(len(order))
    for i in range(len(order)):
        result[i] = x[order[i]]
    return result


@operation
def _digammas(largest: int) -> Series:
    psi = np.empty(largest + 1)
    psi[0], psi[1] = np.nan, -np.euler_gamma
    for count in range(1, largest):
        psi[count + 1] = psi[count] + 1 / count
    return psi


@kernel
def _larger(a: float, b: float) -> float:
    """Unlike `max`, one vector instruction."""
    return a if a > b else b


@kernel
def _ordered_pair(a: float, b: float) -> tuple[float, float]:
    return (a if a < b else b), _larger(a, b)


@operation
def _fourth_neighbour_distances(a: Series, b: Series, c: Series) -> Series:
    """For the points (a, b, c), sorted by a.

    A block of points meets the others in order of their distance in a, on one side and then on the other,
    until that alone is too great. Each point keeps its five least distances, the first being to itself.
    """
    n = len(a)
    radii = np.empty(n)
    # Rows for the coordinates, then for the distances: one array, so that the compiler sees no overlap.
    block = np.empty(_LAST_ROW + _BLOCK)
    for start in range(0, n, _BLOCK):
        for lane in range(_BLOCK):
            i = min(start + lane, n - 1)
            block[lane], block[_BLOCK + lane], block[2 * _BLOCK + lane] = a[i], b[i], c[i]
            for rank in range(NEIGHBOURS + 1):
                block[(3 + rank) * _BLOCK + lane] = np.inf
        for step in (1, -1):
            j, in_reach = (start if step == 1 else start - 1), True
            while 0 <= j < n and in_reach:
                for _ in range(min(_BATCH, n - j if step == 1 else j + 1)):
                    other_a, other_b, other_c = a[np.uint64(j)], b[np.uint64(j)], c[np.uint64(j)]
                    for lane in range(_BLOCK):
                        distance = _larger(abs(other_a - block[lane]), abs(other_b - block[_BLOCK + lane]))
                        distance = _larger(distance, abs(other_c - block[2 * _BLOCK + lane]))
                        for rank in range(NEIGHBOURS + 1):
                            slot = (3 + rank) * _BLOCK + lane
                            block[slot], distance = _ordered_pair(block[slot], distance)
                    j += step
                frontier, in_reach = a[j - step], False
                for lane in range(_BLOCK):
                    in_reach |= step * (frontier - block[lane]) < block[_LAST_ROW + lane]
        for lane in range(min(_BLOCK, n - start)):
            radii[start + lane] = block[_LAST_ROW + lane]
    return radii


@operation
def _spans_within(ordered: Series, centres: Series, radii: Series) -> tuple[Integers, Integers]:
    """For each centre, the start and stop of the values that are strictly within its radius.

    All the binary searches take each step together, so that none waits for memory or for a branch.
    """
    starts, stops = np.zeros(len(centres), np.int64), np.zeros(len(centres), np.int64)
    size = len(ordered) + 1
    while size > 1:
        half = size // 2
        probes = ordered[half - 1 :]
        for i in range(len(centres)):
            starts[i] += half * (centres[i] - probes[np.uint64(starts[i])] >= radii[i])
            stops[i] += half * (probes[np.uint64(stops[i])] - centres[i] < radii[i])
        size -= half
    return starts, stops


@kernel
def _next_above(distance: float) -> float:
    """The radius that takes in this distance and no greater one."""
    return np.int64(np.float64(distance).view(np.int64) + 1).view(np.float64)


@operation
def _mean_digamma_within(ordered: Series, centres: Series, radii: Series, own: int, psi: Series) -> float:
    """The mean of psi(values strictly within the radius - `own`)."""
    starts, stops = _spans_within(ordered, centres, radii)
    result = 0.0
    for i in range(len(centres)):
        result += psi[max(stops[i] - starts[i] - own, 0)]
    return result / len(centres)

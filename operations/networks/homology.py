"""Persistent homology: the clusters and loops that come and go as ever more distant points are linked.

Links are added from the shortest up, and every triangle is filled at once (the Vietoris-Rips filtration).
Each open loop is tracked by a cocycle: a set of links, of which every filled triangle has an even number
(de Silva, Morozov and Vejdemo-Johansson, Discrete Comput. Geom. 45:737, 2011). Links and cocycles are rows
of bits, so that all the triangles on a new link are checked in a few instructions and none is ever listed.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import (
    BitMatrix,
    Bits,
    Integers,
    Matrix,
    NonNegative,
    Series,
    Writable,
    kernel,
    operation,
    sort_integers_in_place,
    trailing_zeros,
)

from ..primitives.embedding import delay_coordinates
from ..primitives.neighbours import Norm, point_distances
from ..primitives.statistics import maximum, minimum, position_of, round_half_away, shannon_entropy, total
from ..primitives.transforms import evenly_spaced

_FEWEST_POINTS, _MOST_POINTS, _POINTS_FOR_DIAMETER = 20, 1000, 300
# A link is the bits of its length, with the lowest replaced by the numbers of its two ends.
_END_BITS = 10
_END_MASK, _LENGTH_MASK = (1 << _END_BITS) - 1, -(1 << 2 * _END_BITS)
# A loop that closes within this share of its size is an artefact of rounding.
_SHORTEST_LIFE = 1e-6


class Persistence(NamedTuple):
    maxPersistenceH1: NonNegative  # life of the most lasting loop
    totalPersistenceH1: NonNegative  # summed lives of the loops
    persistenceEntropyH1: NonNegative  # entropy of the loops' shares of that sum
    totalPersistenceH0: NonNegative  # summed lives of the clusters: the length of the shortest spanning tree


@operation
def _spread_sample(points: Matrix, most: int, distinct: bool) -> Matrix:
    """At most so many points, evenly spread in time, and if asked without repeats."""
    places = evenly_spaced(1, points.shape[1], min(most, points.shape[1]))
    kept, count = np.empty(len(places), np.int64), 0
    for k in range(len(places)):
        kept[count] = t = round_half_away(places[k]) - 1
        count += not distinct or position_of(point_distances(points, t, points, Norm.SQUARED), 0.0) == t
    sample = np.empty((len(points), count))
    for axis in range(len(points)):
        for k in range(count):
            sample[axis, k] = points[axis, kept[k]]
    return sample


@operation
def _farthest_distances(points: Matrix) -> Series:
    farthest = np.empty(points.shape[1])
    for i in range(len(farthest)):
        farthest[i] = np.sqrt(maximum(point_distances(points, i, points, Norm.SQUARED)))
    return farthest


@operation
def _links_within(points: Matrix, reach: float) -> Integers:
    """The links up to a length, shortest first."""
    n = points.shape[1]
    links, count = np.empty(n * (n - 1) // 2 + 1, np.int64), 0
    for a in range(n):
        lengths = point_distances(points, a, points, Norm.EUCLIDEAN)
        bits = lengths.view(np.int64)
        for b in range(a):
            links[np.uint64(count)] = (bits[b] & _LENGTH_MASK) | (a << _END_BITS) | b
            count += lengths[b] <= reach
    return sort_integers_in_place(links[:count])


@kernel
def _flip_link(rows: Writable[Bits], words: int, a: int, b: int) -> None:
    rows[a * words + (b >> 6)] ^= np.uint64(1) << np.uint64(b & 63)
    rows[b * words + (a >> 6)] ^= np.uint64(1) << np.uint64(a & 63)


@kernel
def _parity(cocycles: BitMatrix, slot: int, words: int, a: int, b: int, via: int) -> int:
    """Whether a cocycle holds exactly one of the links from `via` to a and to b."""
    differing = cocycles[slot, a * words + (via >> 6)] ^ cocycles[slot, b * words + (via >> 6)]
    return int(np.int64(differing >> np.uint64(via & 63))) & 1


@kernel
def _dissenting_corner(cocycles: BitMatrix, slot: int, corners: Bits, a: int, b: int, parity: int) -> int:
    """A corner of a triangle on the link (a, b) whose `_parity` is not this one; -1 if there is none."""
    words = len(corners)
    for word in range(words):
        differing = cocycles[slot, np.uint64(a * words + word)] ^ cocycles[slot, np.uint64(b * words + word)]
        dissent = (differing ^ np.uint64(-parity)) & corners[word]
        if dissent:
            return 64 * word + trailing_zeros(dissent)
    return -1


@operation
def _fill_triangles(
    cocycles: Writable[BitMatrix], slots: Writable[Integers], corners: Bits, a: int, b: int, first: int
) -> int:
    """Extend the open loops' cocycles over a new link, and return how many stay open.

    `slots` lists them, oldest first. One that cannot be even on all the new triangles moves to the end.
    """
    words, remaining = len(corners), len(slots)
    for place in range(len(slots) - 1, -1, -1):
        slot = slots[place]
        parity = _parity(cocycles, slot, words, a, b, first)
        corner = _dissenting_corner(cocycles, slot, corners, a, b, parity)
        if corner < 0:
            if parity:
                _flip_link(cocycles[slot], words, a, b)
            continue
        # The youngest loop that a triangle contradicts is the one that closes; it repairs the older ones.
        for older in slots[:place]:
            if _parity(cocycles, older, words, a, b, first) != _parity(cocycles, older, words, a, b, corner):
                for word in range(cocycles.shape[1]):
                    cocycles[older, word] ^= cocycles[slot, word]
        remaining -= 1
        for later in range(place, remaining):
            slots[later] = slots[later + 1]
        slots[remaining] = slot
    return remaining


@operation
def _with_empty_row(cocycles: Writable[BitMatrix], slot: int) -> Writable[BitMatrix]:
    """The cocycles with one row cleared, moved to a larger array if it lies beyond them."""
    roomy = cocycles
    if slot >= len(cocycles):
        roomy = np.empty((slot + slot // 2 + 16, cocycles.shape[1]), np.uint64)
        for row in range(len(cocycles)):
            for word in range(cocycles.shape[1]):
                roomy[row, word] = cocycles[row, word]
    for word in range(roomy.shape[1]):
        roomy[slot, word] = 0
    return roomy


@operation
def _join_clusters(clusters: Writable[Integers], a: int, b: int) -> bool:
    """Give two points' clusters one label; whether they were apart."""
    kept, dropped = clusters[a], clusters[b]
    for i in range(len(clusters)):
        clusters[i] = kept if clusters[i] == dropped else clusters[i]
    return kept != dropped


@operation
def _lives(links: Integers, n: int) -> tuple[float, Series]:
    """The summed lives of the clusters, and the life of each loop that closes."""
    words, clusters = (n + 63) // 64, np.arange(n)
    linked, corners = np.zeros(n * words, np.uint64), np.empty(words, np.uint64)
    cocycles = np.empty((0, n * words), np.uint64)
    slots, births, lives = np.arange(len(links)), np.empty(len(links)), np.empty(len(links))
    tree, open_loops, closed = 0.0, 0, 0
    for link in links:
        a, b, first = (link >> _END_BITS) & _END_MASK, link & _END_MASK, -1
        length = np.int64(link & _LENGTH_MASK).view(np.float64)
        for word in range(words):
            corners[word] = shared = linked[np.uint64(a * words + word)] & linked[np.uint64(b * words + word)]
            first = 64 * word + trailing_zeros(shared) if shared else first
        _flip_link(linked, words, a, b)
        if first < 0:
            if _join_clusters(clusters, a, b):
                tree += length
            else:
                slot, open_loops = slots[open_loops], open_loops + 1
                cocycles, births[slot] = _with_empty_row(cocycles, slot), length
                _flip_link(cocycles[slot], words, a, b)
        elif open_loops:
            remaining = _fill_triangles(cocycles, slots[:open_loops], corners, a, b, first)
            for place in range(remaining, open_loops):
                lives[closed] = length - births[slots[place]]
                closed += lives[closed] > _SHORTEST_LIFE * length
            open_loops = remaining
    return tree, lives[:closed]


@operation(min_length=_FEWEST_POINTS)
def persistence(x: Series, lag: int, dimension: int) -> Persistence | None:
    """How pronounced the loops and clusters of the delay embedding are; a steady cycle traces one large loop.

    A loop's life is the range of link lengths over which it stays open, as a share of the cloud's diameter.
    At most 1,000 points are used. Perea and Harer, Found. Comput. Math. 15:799, 2015.
    """
    points = _spread_sample(delay_coordinates(x, lag, dimension), _MOST_POINTS, False)
    if points.shape[1] < _FEWEST_POINTS:
        return None
    diameter = maximum(_farthest_distances(_spread_sample(points, _POINTS_FOR_DIAMETER, False)))
    if not 0 < diameter < np.inf:
        return None
    points = _spread_sample(points, _MOST_POINTS, True)
    # Once some point is linked to all the others, no loop is left and none can open.
    reach = min(diameter, minimum(_farthest_distances(points)))
    tree, lives = _lives(_links_within(points, reach), points.shape[1])
    summed, shares = total(lives), np.empty(len(lives))
    for i in range(len(lives)):
        shares[i] = lives[i] / summed
    longest = maximum(lives) if len(lives) else 0.0
    return Persistence(longest / diameter, summed / diameter, shannon_entropy(shares), tree / diameter)

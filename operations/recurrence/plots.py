"""Recurrence plots, which mark the pairs of times at which the delay embedding is in nearly the same state.

A plot is read a row at a time and never stored; time grows as n^2. Marwan et al., Phys. Rep. 438:237, 2007.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, Matrix, NonNegative, Series, Share, Writable, operation, sort_in_place

from ..primitives.embedding import delay_coordinates
from ..primitives.neighbours import Norm, neighbour_distances
from ..primitives.order import quantile
from ..primitives.random_streams import uniform_numbers
from ..primitives.statistics import dot, maximum, round_half_away, shannon_entropy, total, variance
from ..primitives.transforms import evenly_spaced
from .returns import LONGEST

_FEWEST_POINTS, _POINTS_FOR_RADIUS = 50, 500
_THEILER_SHARE = 0.01
_SEGMENTS = 4


class Plot(NamedTuple):
    points: Matrix
    reach: float  # the squared distance up to which two points recur
    theiler: int


class Lines(NamedTuple):
    covered: float  # marks that lie on lines of two or more
    mean: float
    longest: int
    entropy: float


class Quantification(NamedTuple):
    RR: Share  # recurrence rate: share of pairs of times that recur
    DET: Share  # determinism: share of recurrences that are part of a longer repeated stretch
    L_mean: NonNegative  # mean length of those stretches
    L_max: int  # their greatest length
    DIV: NonNegative  # divergence: 1 over that length
    L_entr: NonNegative  # entropy of their lengths
    LAM: Share  # laminarity: share of recurrences in which the series lingers near a state
    TT: NonNegative  # trapping time: how long it lingers on average
    V_max: int  # the longest that it lingers


class RecurrenceTimes(NamedTuple):
    T_MRT: NonNegative  # mean time between visits
    N_MPRT: Share  # share of those times that equal the commonest
    T_MRT_var: NonNegative  # variance of the mean time between quarters of the window
    N_MPRT_var: NonNegative  # variance of that share between quarters of the window


@operation
def pair_distances(points: Matrix) -> Writable[Series]:
    """The squared distance of each pair of points (a, b) with b < a, row after row."""
    n = points.shape[1]
    distances = np.zeros(n * (n - 1) // 2)
    for a in range(1, n):
        row = distances[a * (a - 1) // 2 :]
        for axis in range(len(points)):
            centre = points[axis, a]
            for b in range(a):
                row[b] += (points[axis, b] - centre) * (points[axis, b] - centre)
    return distances


@operation
def _random_subset(n: int, count: int) -> Integers:
    """So many indices below n, ascending, each from one uniform number (Vitter, Commun. ACM 27:703, 1984)."""
    # hctsa spends every second number on the order of the subset, which does not matter here.
    numbers, chosen, index = uniform_numbers(2 * count), np.empty(count, np.int64), 0
    for k in range(count):
        skipped = 1 - (count - k) / (n - index)
        while 1 - numbers[2 * k] < skipped:
            index += 1
            skipped *= 1 - (count - k) / (n - index)
        chosen[k], index = index, index + 1
    return chosen


@operation(max_length=LONGEST)
def recurrence_plot(x: Series, lag: int, dimension: int, rate: float) -> Plot | None:
    """The plot whose radius a share `rate` of pairs lie within, judged from at most 500 random points."""
    points = sample = delay_coordinates(x, lag, dimension)
    n = points.shape[1]
    if n < _FEWEST_POINTS:
        return None
    if n > _POINTS_FOR_RADIUS:
        chosen, sample = _random_subset(n, _POINTS_FOR_RADIUS), np.empty((dimension, _POINTS_FOR_RADIUS))
        for axis in range(dimension):
            for k in range(_POINTS_FOR_RADIUS):
                sample[axis, k] = points[axis, chosen[k]]
    reach = quantile(sort_in_place(pair_distances(sample)), rate)
    return Plot(points, reach, round_half_away(_THEILER_SHARE * n)) if 0 < reach < np.inf else None


@operation
def _visits(plot: Plot, time: int) -> Integers:
    """The times at which the path is near its point at one time: a row of the plot."""
    distances = neighbour_distances(plot.points, time, plot.theiler, Norm.SQUARED)
    visits, count = np.empty(len(distances), np.int64), 0
    for j in range(len(distances)):
        visits[np.uint64(count)] = j
        count += distances[j] <= plot.reach
    return visits[:count]


@operation
def _describe_lines(at_least: Series) -> Lines:
    """The lines of two or more marks, from the number of lines that reach each length."""
    shares, longest = np.zeros(len(at_least)), 0
    for length in range(2, len(at_least) - 1):
        shares[length] = (at_least[length] - at_least[length + 1]) / at_least[2]
        longest = length if at_least[length] else longest
    covered = total(at_least[2:]) + at_least[2]
    return Lines(covered, covered / at_least[2], longest, shannon_entropy(shares))


@operation
def quantify_recurrence(plot: Plot) -> Quantification | None:
    """How often the series repeats earlier stretches of itself, or lingers in one state.

    Repeats are the plot's diagonal lines, and lingering makes vertical ones.
    """
    n, theiler = plot.points.shape[1], plot.theiler
    diagonal, vertical = np.zeros(n + 2), np.zeros(n + 2)
    # For each diagonal: the row that would extend its latest line, and that line's length.
    next_row, lengths = np.zeros(n, np.int64), np.zeros(n, np.int64)
    for time in range(n):
        previous, run = -2, 0
        for visit in _visits(plot, time):
            previous, run = visit, run + 1 if visit == previous + 1 else 1
            vertical[run] += 1
            if visit > time:
                offset = visit - time
                lengths[offset] = lengths[offset] + 1 if next_row[offset] == time else 1
                next_row[offset] = time + 1
                diagonal[lengths[offset]] += 1
    marks, repeats, stays = total(vertical), _describe_lines(diagonal), _describe_lines(vertical)
    if marks == 0:
        return None
    return Quantification(
        RR=marks / ((n - theiler) * (n - theiler - 1)),
        DET=2 * repeats.covered / marks,
        L_mean=repeats.mean,
        L_max=repeats.longest,
        DIV=1 / repeats.longest,
        L_entr=repeats.entropy,
        LAM=stays.covered / marks,
        TT=stays.mean,
        V_max=stays.longest,
    )


@operation
def recurrence_times(plot: Plot) -> RecurrenceTimes:
    """The times between successive visits to the neighbourhood of a state.

    Ngamga et al., Phys. Rev. E 75:036222, 2007.
    """
    n = plot.points.shape[1]
    width = n // _SEGMENTS
    # How often each time occurs within each segment, and in a last row within the whole.
    counts = np.zeros((_SEGMENTS + 1, n))
    for time in range(n):
        visits, segment = _visits(plot, time), time // width
        for k in range(len(visits) - 1):
            wait = visits[k + 1] - visits[k]
            counts[_SEGMENTS, wait] += 1
            if segment < _SEGMENTS and segment * width <= visits[k] and visits[k + 1] < (segment + 1) * width:
                counts[segment, wait] += 1
    waits, means, peaks = evenly_spaced(0, n - 1, n), np.empty(len(counts)), np.empty(len(counts))
    for row in range(len(counts)):
        found = total(counts[row])
        means[row], peaks[row] = dot(counts[row], waits) / found, maximum(counts[row]) / found
    if width < _FEWEST_POINTS:
        return RecurrenceTimes(means[-1], peaks[-1], np.nan, np.nan)
    return RecurrenceTimes(means[-1], peaks[-1], variance(means[:-1]), variance(peaks[:-1]))

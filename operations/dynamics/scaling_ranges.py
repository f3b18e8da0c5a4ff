"""Finding the stretch over which a curve is straight or flat.

Each search minimises a misfit less a reward for every point taken in. It tries the stretches that begin
at one of the first `starts` points and hold at least those before `first_stop`.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Matrix, NonNegative, Series, kernel, operation

from ..primitives.regression import fit_line
from ..primitives.statistics import mean


class Straight(NamedTuple):
    start: int
    stop: int
    badness: float  # mean absolute residual, less the reward for length
    slope: float  # slope of the straight stretch
    intercept: float  # its value at zero
    absolute: NonNegative  # mean absolute residual
    squared: NonNegative  # mean squared residual
    rms: NonNegative  # root mean square residual


class Flat(NamedTuple):
    start: int
    stop: int
    badness: float


@kernel
def across_middle(length: int) -> tuple[int, int]:
    """The `starts` and `first_stop` of the stretches that reach into both halves of a curve."""
    return length // 2 - 1, (length + 1) // 2 + 1


@operation(reorder=True)
def fit_stretch(x: Series, y: Series, start: int, stop: int, reward: float) -> Straight:
    """The least-squares line through some of the points."""
    xs, ys = x[start:stop], y[start:stop]
    line, absolute, squared = fit_line(xs, ys), 0.0, 0.0
    for i in range(len(xs)):
        residual = ys[i] - line.intercept - line.slope * xs[i]
        absolute += abs(residual)
        squared += residual * residual
    absolute, squared = absolute / len(xs), squared / len(xs)
    badness = absolute - reward * len(xs)
    return Straight(start, stop, badness, line.slope, line.intercept, absolute, squared, np.sqrt(squared))


@operation
def straightest_stretch(x: Series, y: Series, reward: float, starts: int, first_stop: int) -> Straight:
    """The stretch with the least mean absolute residual from a line."""
    best = fit_stretch(x, y, 0, len(x), reward)
    for stop in range(len(x), first_stop - 1, -1):
        for start in range(starts):
            if -reward * (stop - start) > best.badness:
                break  # Even a perfect line is too short to win.
            stretch = fit_stretch(x, y, start, stop, reward)
            if stretch.badness < best.badness:
                best = stretch
    return best


@operation
def _running_moments(curves: Matrix, pivot: int) -> tuple[Series, Series]:
    """Sums over the columns, of deviations and of their squares, whose differences give those of a stretch.

    They run outwards from a column that every stretch holds, so that a level one gets exactly zero.
    """
    first, second = np.zeros(curves.shape[1] + 1), np.zeros(curves.shape[1] + 1)
    for step in range(curves.shape[1]):
        column = pivot - 1 - step if step < pivot else step
        known, new, sign = (column + 1, column, -1.0) if step < pivot else (column, column + 1, 1.0)
        first[new], second[new] = first[known], second[known]
        for row in range(len(curves)):
            deviation = curves[row, column] - curves[0, pivot]
            first[new] += sign * deviation
            second[new] += sign * deviation * deviation
    return first, second


@operation
def flattest_stretch(curves: Matrix, reward: float, starts: int, first_stop: int, pooled: bool) -> Flat:
    """The columns with the least SD or, if `pooled`, the least mean squared deviation over all rows.

    The badness is infinite if there is no such stretch.
    """
    best = Flat(0, 0, np.inf)
    if starts < 1:
        return best
    first, second = _running_moments(curves, starts - 1)
    badness = np.empty(starts)
    for stop in range(first_stop, curves.shape[1] + 1):
        for start in range(starts):
            size, total = float((stop - start) * len(curves)), first[stop] - first[start]
            squares = abs(second[stop] - second[start] - total * total / size)
            misfit = squares / size if pooled else np.sqrt(squares / (size - 1))
            badness[start] = misfit - reward * (stop - start)
        for start in range(starts):
            if badness[start] < best.badness:
                best = Flat(start, stop, badness[start])
    return best


@operation
def plateau(curve: Series, reward: float, starts: int, first_stop: int) -> Flat:
    """The stretch of one curve with the least SD."""
    return flattest_stretch(curve.reshape((1, len(curve))), reward, starts, first_stop, False)


@kernel
def height(curve: Series, flat: Flat) -> float:
    """The mean of a curve over a stretch."""
    return mean(curve[flat.start : flat.stop])

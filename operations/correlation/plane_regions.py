"""Where the points (x[t], x[t + lag]) lie in the plane."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Share, Shares, operation

from ..primitives.embedding import lagged_pair
from ..primitives.order import median
from ..primitives.statistics import standard_deviation


class Diagonals(NamedTuple):
    up: Share  # near the rising diagonal
    down: Share  # near the falling diagonal
    ratio: NonNegative  # near the rising diagonal, over that near the falling one


class Parabolas(NamedTuple):
    up: Share  # near the one that opens upwards
    down: Share  # near the one that opens downwards


class Discs(NamedTuple):
    shares: Shares  # for each disc
    median: Share  # median over the discs
    spread: NonNegative  # SD over the discs


@operation(min_length=2)
def near_diagonals(x: Series, lag: int, width: float) -> Diagonals:
    """The shares of points (u, v) = (x[t], x[t + lag]) with |v - u| and |v + u| under a width."""
    u, v = lagged_pair(x, lag)
    up = down = 0
    for t in range(len(v)):
        up += abs(v[t] - u[t]) < width
        down += abs(v[t] + u[t]) < width
    return Diagonals(up / len(v), down / len(v), up / down)


@operation(min_length=2)
def near_parabolas(x: Series, lag: int, vertex: float, width: float) -> Parabolas:
    """The shares of points (u, v) = (x[t], x[t + lag]) with v within a width of vertex +- u^2."""
    u, v = lagged_pair(x, lag)
    up = down = 0
    for t in range(len(v)):
        up += abs(v[t] - vertex - u[t] * u[t]) < width
        down += abs(v[t] - vertex + u[t] * u[t]) < width
    return Parabolas(up / len(v), down / len(v))


@operation(min_length=2)
def squared_radii(x: Series, lag: int) -> Series:
    """x[t]^2 + x[t + lag]^2."""
    u, v = lagged_pair(x, lag)
    squares = np.empty(len(v))
    for t in range(len(v)):
        squares[t] = u[t] * u[t] + v[t] * v[t]
    return squares


@operation
def share_near(values: Series, centre: float, width: float) -> Share:
    """The share of values that differ from a centre by less than a width."""
    count = 0
    for i in range(len(values)):
        count += abs(values[i] - centre) < width
    return count / len(values)


@operation
def inside_discs(squares: Series, limits: Series) -> Discs:
    """The shares of points whose squared distance from the origin is under each of some ascending limits."""
    shares = np.empty(len(limits))
    for disc in range(len(limits)):
        shares[disc] = share_near(squares, 0.0, limits[disc])
    return Discs(shares, median(shares), standard_deviation(shares))

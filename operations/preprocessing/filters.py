"""Ways to smooth, detrend or reshape a series."""

import numpy as np

from hcts.kernels import Series, operation

from ..local_statistics.polynomials import polynomial_residuals
from ..primitives.order import sorting_order
from ..primitives.statistics import maximum, round_half_away
from ..primitives.transforms import absolute, evenly_spaced

_RESOLUTION = 2.0**-42


@operation
def median_of_three(x: Series) -> Series:
    """The median of each sample and its two neighbours, with zeros beyond the ends."""
    medians = np.empty(len(x))
    for i in range(len(x)):
        before, after = x[i - 1] if i else 0.0, x[i + 1] if i + 1 < len(x) else 0.0
        medians[i] = max(min(before, after), min(max(before, after), x[i]))
    return medians


@operation
def restore_ties(x: Series) -> Series:
    """The values to about 12 digits of the largest, so that those parted by rounding are equal again."""
    unit, rounded = maximum(absolute(x)) * _RESOLUTION, np.empty(len(x))
    for i in range(len(x)):
        rounded[i] = np.rint(x[i] / unit) * unit
    return rounded


@operation
def piecewise_residuals(x: Series, degree: int, pieces: int) -> Series | None:
    """What is left after subtracting a polynomial from each piece; undefined if that would leave nothing."""
    if len(x) <= (degree + 1) * pieces:
        return None
    edges, residuals = evenly_spaced(0, len(x), pieces + 1), np.empty(len(x))
    for piece in range(pieces):
        start = round_half_away(edges[piece])
        for i, value in enumerate(polynomial_residuals(x[start : round_half_away(edges[piece + 1])], degree)):
            residuals[start + i] = value
    return residuals


@operation
def with_values_of(x: Series, ordered: Series) -> Series:
    """As many other values, given in ascending order, arranged with the ranks of the series."""
    order, result = sorting_order(x), np.empty(len(x))
    for rank in range(len(x)):
        result[order[rank]] = ordered[rank]
    return result

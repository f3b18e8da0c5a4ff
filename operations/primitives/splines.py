"""Least-squares splines over time, as projections on a basis that depends only on the length."""

import numpy as np

from hcts.kernels import Matrix, Series, kernel, operation

from .regression import orthogonalise
from .statistics import round_half_away
from .transforms import copy


@operation
def averaged_knots(n: int, pieces: int, order: int) -> Series:
    """The interior knots of a spline over the times 0 to n - 1.

    Each is the mean of order - 1 successive sites, spread evenly over the times (de Boor, A Practical Guide
    to Splines, 1978).
    """
    knots = np.zeros(max(pieces - 1, 0))
    for knot in range(len(knots)):
        for site in range(knot + 1, knot + order):
            knots[knot] += round_half_away(site * (n - 1) / (pieces + order - 2))
        knots[knot] /= order - 1
    return knots


@kernel
def _knot(knots: Series, index: int, n: int) -> float:
    """An interior knot, or the first or last time beyond them."""
    return 0.0 if index < 0 else knots[index] if index < len(knots) else n - 1.0


@operation
def _b_splines(n: int, knots: Series, order: int) -> Matrix:
    """Cox and de Boor's recurrence, over the `order` B-splines that are not zero at each time."""
    rows, piece = np.zeros((len(knots) + order, n)), 0
    for t in range(n):
        while piece < len(knots) and t >= knots[piece]:
            piece += 1
        rows[piece, t] = 1.0
        for degree in range(1, order):
            carried = 0.0
            for j in range(degree):
                start, stop = _knot(knots, piece + j - degree, n), _knot(knots, piece + j, n)
                weight = rows[piece + j, t] / (stop - start)
                rows[piece + j, t], carried = carried + (stop - t) * weight, (t - start) * weight
            rows[piece + degree, t] = carried
    return rows


@operation
def spline_basis(n: int, knots: Series, order: int) -> Matrix | None:
    """Orthonormal rows that span the splines of an order (4 is cubic) with these ascending interior knots.

    Undefined unless there are more times than rows.
    """
    if n <= len(knots) + order or order < 1:
        return None
    rows = _b_splines(n, knots, order)
    for row in range(len(rows)):
        length = orthogonalise(rows[row], rows[:row])
        for t in range(n):
            rows[row, t] /= length
    return rows


@operation
def remove_trend(x: Series, basis: Matrix) -> Series:
    """What is left after subtracting the nearest combination of orthonormal rows, such as a spline."""
    residuals = copy(x)
    orthogonalise(residuals, basis)
    return residuals

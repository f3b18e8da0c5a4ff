"""Linear least squares."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Matrix, Series, Writable, operation

from .statistics import dot, mean
from .transforms import copy, evenly_spaced

# A regressor counts as a combination of the earlier ones when so little of its length is left.
_COLLINEAR = 1e-12


class Line(NamedTuple):
    slope: float  # slope of the line
    intercept: float  # its value at zero


class LeastSquares(NamedTuple):
    coefficients: Series
    residuals: Series
    triangle: Matrix  # R of the QR factorisation, for standard errors and leverages
    rank: int


@operation(min_length=2, reorder=True)
def fit_line(x: Series, y: Series) -> Line:
    """The least-squares line through the points (x, y); NaN if all x are equal."""
    n = min(len(x), len(y))
    x_mean, y_mean = mean(x[:n]), mean(y[:n])
    xx = xy = 0.0
    for i in range(n):
        xx += (x[i] - x_mean) * (x[i] - x_mean)
        xy += (x[i] - x_mean) * (y[i] - y_mean)
    return Line(xy / xx, y_mean - x_mean * xy / xx)


@operation(min_length=2)
def detrend(x: Series) -> Series:
    """What is left after subtracting the least-squares line over time."""
    residuals = evenly_spaced(0, len(x) - 1, len(x))
    line = fit_line(residuals, x)
    for i in range(len(x)):
        residuals[i] = x[i] - line.intercept - line.slope * i
    return residuals


@operation
def least_squares(regressors: Matrix, target: Series) -> LeastSquares:
    """The combination of the rows of `regressors` that is nearest to `target`.

    Modified Gram-Schmidt on the regressors and the target together, which is as stable as Householder's
    QR (Bjorck, BIT 7:1, 1967). A regressor that adds nothing to the earlier ones gets the coefficient 0.
    """
    count, n = regressors.shape[0], len(target)
    if regressors.shape[1] != n:
        raise ValueError("each regressor needs as many values as the target")
    rows = np.empty((count + 1, n))
    for row in range(count + 1):
        source = regressors[row] if row < count else target
        for i in range(n):
            rows[row, i] = source[i]

    triangle, coefficients, rank = np.zeros((count, count)), np.zeros(count), 0
    for row in range(count):
        direction = rows[row]
        energy = dot(direction, direction)
        if energy <= _COLLINEAR**2 * dot(regressors[row], regressors[row]):
            continue
        rank += 1
        triangle[row, row] = length = np.sqrt(energy)
        for later in range(row + 1, count + 1):
            rest = rows[later]
            overlap = dot(direction, rest) / energy
            for i in range(n):
                rest[i] -= overlap * direction[i]
            if later < count:
                triangle[row, later] = overlap * length
            else:
                coefficients[row] = overlap * length

    for row in range(count - 1, -1, -1):
        if triangle[row, row] != 0:
            known = dot(triangle[row, row + 1 :], coefficients[row + 1 :])
            coefficients[row] = (coefficients[row] - known) / triangle[row, row]
    return LeastSquares(coefficients, copy(rows[count]), triangle, rank)


@operation
def fit_polynomial(x: Series, y: Series, degree: int) -> LeastSquares:
    """The least-squares polynomial through the points (x, y), its coefficients from the constant upwards."""
    powers = np.empty((degree + 1, len(x)))
    for power in range(degree + 1):
        for i in range(len(x)):
            powers[power, i] = powers[power - 1, i] * x[i] if power else 1.0
    return least_squares(powers, y)


@operation
def orthogonalise(vector: Writable[Series], basis: Matrix) -> float:
    """Remove the vector's parts along orthonormal rows, and return the length that is left."""
    for row in range(len(basis)):
        overlap = dot(basis[row], vector)
        for i in range(min(len(vector), basis.shape[1])):
            vector[i] -= overlap * basis[row, i]
    return np.sqrt(dot(vector, vector))

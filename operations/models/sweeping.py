"""Gauss-Jordan elimination on small positive definite matrices (Goodnight, Am Stat 33:149, 1979)."""

import numpy as np

from hcts.kernels import Matrix, Writable, kernel


@kernel(reorder=True)
def sweep(matrix: Writable[Matrix], pivot: int) -> float:
    """Eliminate one variable in place, and return its pivot.

    In a matrix of products, this regresses the other variables on it: its row gets their coefficients,
    and the rest their residual products. Sweeping all of them inverts the matrix, whose determinant is the
    product of the pivots.
    """
    size, k = np.uint64(len(matrix)), np.uint64(pivot)
    divisor, chosen = matrix[k, k], matrix[k]
    chosen[k], reciprocal = 1.0, 1 / divisor
    for column in range(size):
        chosen[column] *= reciprocal
    for row in range(size):
        if row != k:
            other = matrix[row]
            factor = other[k]
            for column in range(size):
                other[column] -= factor * chosen[column]
            other[k] = -factor * reciprocal
    return divisor

"""Partial autocorrelation: what each lag adds to the prediction from shorter ones."""

import numpy as np

from hcts.kernels import Matrix, Series, Writable, operation

from ..primitives.regression import least_squares
from ..primitives.statistics import dot


@operation(min_length=4)
def partial_autocorrelations(x: Series, last_lag: int) -> Series | None:
    """At each lag k from 0, the last coefficient in the regression of x[t] on 1, x[t - 1] ... x[t - k].

    Only the longest regression is factorised. Each shorter one drops a regressor and gains the sample t = k.
    """
    if not 1 <= last_lag < (len(x) - 1) / 2:
        return None
    regressors = np.ones((last_lag + 1, len(x) - last_lag))
    for lag in range(1, last_lag + 1):
        earlier = x[last_lag - lag :]
        for t in range(len(x) - last_lag):
            regressors[lag, t] = earlier[t]
    fit = least_squares(regressors, x[last_lag:])
    triangle, projections = fit.triangle.copy(), np.empty(last_lag + 1)
    for row in range(last_lag + 1):
        projections[row] = dot(triangle[row], fit.coefficients)

    partial, sample = np.ones(last_lag + 1), np.empty(last_lag + 1)
    for k in range(last_lag, 0, -1):
        if k < last_lag:
            for lag in range(k + 1):
                sample[lag] = x[k - lag] if lag else 1.0
            _rotate_in(triangle, projections, sample[: k + 1], x[k])
        partial[k] = projections[k] / triangle[k, k] if triangle[k, k] != 0 else 0.0
    return partial


@operation
def _rotate_in(
    triangle: Writable[Matrix], projections: Writable[Series], sample: Writable[Series], target: float
) -> float:
    """Add a sample to R and Q'y of a QR factorisation by Givens rotations; return its residual."""
    for row in range(len(sample)):
        length = np.sqrt(triangle[row, row] ** 2 + sample[row] ** 2)
        if length > 0:
            cosine, sine = triangle[row, row] / length, sample[row] / length
            for column in range(row, len(sample)):
                old, new = triangle[row, column], sample[column]
                triangle[row, column], sample[column] = cosine * old + sine * new, cosine * new - sine * old
            old = projections[row]
            projections[row], target = cosine * old + sine * target, cosine * target - sine * old
    return target

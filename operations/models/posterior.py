"""What a tuned Gaussian process predicts at other times (Rasmussen and Williams, 2006, section 2.2).

With k the covariances of a time with the samples, the mean is k' K^-1 y and the variance falls by k' K^-1 k.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Matrix, Series, operation

from ..primitives.statistics import dot
from .covariances import Covariance, covariances_at, noise_variances
from .descent import tune_process
from .evidence import Samples, solve_even, weigh_samples

_SAME_TIME = 1e-9
_FEWEST_DIVISIONS, _MOST_DIVISIONS = 8, 128


class Process(NamedTuple):
    parameters: Series  # a parameter of the process, as a logarithm
    cost: float  # negative log likelihood of the samples
    covariances: Series
    weights: Series
    inverse: Matrix


@operation
def fit_process(samples: Samples, kind: Covariance) -> Process | None:
    """A Gaussian process, tuned to make the samples likely."""
    parameters = tune_process(samples, kind).parameters
    covariances, (own, measured) = (
        covariances_at(kind, parameters, samples.distances)[0],
        noise_variances(parameters),
    )
    solution = weigh_samples(samples, covariances, own + measured)
    if not np.isfinite(solution.cost):
        return None
    return Process(parameters, solution.cost, covariances, solution.weights, solution.inverse)


@operation(reorder=True)
def predict_anywhere(
    samples: Samples, kind: Covariance, process: Process, times: Series
) -> tuple[Series, Series]:
    """The mean and SD at each time, for unevenly spaced samples."""
    n, count, (own, measured) = len(samples.times), len(times), noise_variances(process.parameters)
    distances = np.empty((n, count))
    for i in range(n):
        for t in range(count):
            distances[i, t] = abs(times[t] - samples.times[i])
    shared = covariances_at(kind, process.parameters, distances.ravel())[0].reshape((n, count))
    means, deviations, mixed = np.zeros(count), np.full(count, process.covariances[0] + own), np.empty(count)
    for i in range(n):
        row, weight, precision = shared[i], process.weights[i], process.inverse[i, i]
        for t in range(count):
            row[t] += own if distances[i, t] < _SAME_TIME else 0.0
            means[t] += weight * row[t]
            mixed[t] = precision * row[t]
        for j in range(i):
            other, precision = shared[j], 2 * process.inverse[i, j]
            for t in range(count):
                mixed[t] += precision * other[t]
        for t in range(count):
            deviations[t] -= mixed[t] * row[t]
    for t in range(count):
        deviations[t] = np.sqrt(max(deviations[t], 0.0) + measured)
    return means, deviations


@operation
def predict_samples(samples: Samples, process: Process) -> tuple[Series, Series]:
    """The mean and SD at the samples' own times, where only the error of measurement is in doubt."""
    n, measured, inverse = len(samples.values), noise_variances(process.parameters)[1], process.inverse
    means, deviations, precision = np.empty(n), np.empty(n), 0.0
    for i in range(n):
        if len(samples.pairs):
            precision = inverse[i, i]
        else:
            precision += inverse[0, i] ** 2 - (inverse[0, n - i] ** 2 if i else 0.0)
        means[i] = samples.values[i] - measured * process.weights[i]
        deviations[i] = np.sqrt(measured * max(2 - measured * precision, 1.0))
    return means, deviations


@operation
def _explained_between(kind: Covariance, process: Process, divisions: int) -> Matrix:
    """k' K^-1 k at each of so many equal divisions (rows) of each step (columns) between even samples.

    Moving on by a whole step shifts k by one place, which changes the result by two squares.
    """
    n, (own, measured) = len(process.weights), noise_variances(process.parameters)
    forward, backward, distances = process.inverse[0], np.empty(n), np.empty(2 * n - 2)
    for i in range(n):
        backward[i] = forward[n - 1 - i]
    table = np.empty((divisions + 1, n - 1))
    for row in range(divisions // 2 + 1):
        for i in range(len(distances)):
            distances[i] = abs(n - 2 + row / divisions - i)
        shared = covariances_at(kind, process.parameters, distances)[0]
        current = shared[n - 2 :]
        explained = dot(solve_even(process.covariances, own + measured, current).weights, current)
        for step in range(n - 1):
            if step:
                explained -= dot(backward, current) ** 2
                current = shared[n - 2 - step :]
                explained += dot(forward, current) ** 2
            table[row, step] = table[divisions - row, n - 2 - step] = explained
    return table


@operation
def doubt_between(samples: Samples, kind: Covariance, process: Process, times: Series) -> Series:
    """The SD at times within the samples' span; for even samples, by cubic interpolation on a fine grid."""
    if len(samples.pairs):
        return predict_anywhere(samples, kind, process, times)[1].copy()
    divisions, prior = _FEWEST_DIVISIONS, process.covariances[0]
    while divisions < _MOST_DIVISIONS:
        if covariances_at(kind, process.parameters, np.full(1, 4 / divisions))[0, 0] > 0.9 * prior:
            break
        divisions *= 2
    table, at_samples = _explained_between(kind, process, divisions), predict_samples(samples, process)[1]
    deviations, (own, measured) = np.empty(len(times)), noise_variances(process.parameters)
    for t in range(len(times)):
        nearest = int(times[t] + 0.5)
        if abs(times[t] - nearest) < _SAME_TIME:
            deviations[t] = at_samples[nearest]
            continue
        step = int(times[t])
        place = (times[t] - step) * divisions
        row = min(max(int(place) - 1, 0), divisions - 3)
        u = place - row
        outer = (table[row + 3, step] * u - table[row, step] * (u - 3)) * (u - 1) * (u - 2) / 6
        inner = (table[row + 1, step] * (u - 2) - table[row + 2, step] * (u - 1)) * u * (u - 3) / 2
        deviations[t] = np.sqrt(max(prior + own - max(outer + inner, 0.0), 0.0) + measured)
    return deviations

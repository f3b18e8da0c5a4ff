"""Walkers that chase the series. Each returns its position at every sample."""

import numpy as np

from hcts.kernels import Matrix, Series, Writable, kernel, operation


@operation(min_length=3)
def proportional_walk(x: Series, up: float, down: float) -> Series:
    """A walker that starts at 0, and closes a share of its gap to the previous sample at each step.

    The share is `up` where the series has just risen, and `down` elsewhere.
    """
    path, position, following = np.zeros(len(x)), 0.0, x[1:]
    for t in range(len(following)):
        position += (up if following[t] > x[t] else down) * (x[t] - position)
        path[t + 1] = position
    return path


@kernel
def _pulled(before: float, position: float, target: float, pull: float) -> float:
    coasting = position + (position - before)
    return coasting + (target - coasting) * pull


@operation(min_length=3)
def momentum_walk(x: Series, mass: float) -> Series:
    """A walker that keeps its speed, but for a pull of 1 / mass of its gap to the previous sample.

    It starts on the first two samples.
    """
    path, before, position = np.empty(len(x)), 0.0, 0.0
    for t in range(len(x)):
        before, position = position, _pulled(before, position, x[t - 1], 1 / mass) if t > 1 else x[t]
        path[t] = position
    return path


@operation
def _fill_tail_sums(block: Series, tails: Writable[Matrix]) -> float:
    """Row k gets the sum and sum of squares of block[k:], measured from the last value, which is returned."""
    summed = squared = 0.0
    for k in range(len(block) - 1, -1, -1):
        summed += block[k] - block[-1]
        squared += (block[k] - block[-1]) * (block[k] - block[-1])
        tails[k, 0], tails[k, 1] = summed, squared
    return block[-1]


@kernel
def _scatter(summed: float, squared: float, count: int) -> float:
    return squared - summed * summed * (1 / count)


@operation(min_length=3)
def rescaled_walk(x: Series, mass: float, memory: int) -> Series | None:
    """A walker with momentum, whose position is scaled at each step towards the local spread of the series.

    The factor is the SD of the series over that of the walker, both over the present and `memory` earlier
    samples. Undefined if both have stood still for so long.
    """
    if memory < 2:
        return None
    path, x_tails, path_tails = np.empty(len(x)), np.empty((memory, 2)), np.empty((memory, 2))
    for t, position in enumerate(momentum_walk(x[:memory], mass)):
        path[t] = position
    # A window is the tail of one block and the head of the next: with nothing subtracted, no error grows.
    for start in range(memory, len(x), memory):
        x_origin = _fill_tail_sums(x[start - memory : start], x_tails)
        origin = _fill_tail_sums(path[start - memory : start], path_tails)
        before, position = path[start - 2], path[start - 1]
        x_sum = x_squares = summed = squares = 0.0
        for k in range(min(memory, len(x) - start)):
            x_sum += x[start + k] - x_origin
            x_squares += (x[start + k] - x_origin) ** 2
            wanted = _scatter(x_tails[k, 0] + x_sum, x_tails[k, 1] + x_squares, memory + 1)
            before, position = position, _pulled(before, position, x[start + k - 1], 1 / mass)
            offset = position - origin
            actual = _scatter(
                path_tails[k, 0] + summed + offset, path_tails[k, 1] + squares + offset**2, memory + 1
            )
            path[start + k] = position = position * np.sqrt(wanted / actual)
            summed += position - origin
            squares += (position - origin) ** 2
    return path if len(path) and np.isfinite(path[-1]) else None

"""Walkers that chase the series. Each returns its position at every sample."""

import numpy as np

from hcts.kernels import Series, operation

from ..primitives.statistics import variance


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


@operation(min_length=3)
def momentum_walk(x: Series, mass: float, memory: int = 0) -> Series:
    """A walker that keeps its speed, but for a pull of 1 / mass of its gap to the previous sample.

    It starts on the first two samples. With a `memory`, each later position is then multiplied by the SD of the
    series over that of the walker, both taken over the present and that many earlier samples.
    """
    path, before, position = np.empty(len(x)), 0.0, 0.0
    for t in range(len(x)):
        coasting = position + (position - before)
        before, position = position, coasting + (x[t - 1] - coasting) / mass if t > 1 else x[t]
        path[t] = position
        if 0 < memory <= t:
            position *= np.sqrt(variance(x[t - memory : t + 1]) / variance(path[t - memory : t + 1]))
            path[t] = position
    return path

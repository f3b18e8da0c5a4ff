"""How the falls of a series differ from its rises."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.clock import slots_within


class SampleAsymmetry(NamedTuple):
    below: NonNegative  # mean squared deviation below the median, R1
    above: NonNegative  # mean squared deviation above the median, R2
    ratio: NonNegative  # R2 / R1; decelerations raise it for beat intervals, and lower it for a heart rate


class Capacities(NamedTuple):
    deceleration: float  # around falls (the deceleration capacity of a heart rate, negative)
    acceleration: float  # around rises (the acceleration capacity of a heart rate, positive)


@operation(reorder=True)
def sample_asymmetry(x: Series, median: float) -> SampleAsymmetry:
    """Sample asymmetry.

    R1 = sum min(x - median, 0)^2 / n and R2 = sum max(x - median, 0)^2 / n.
    Kovatchev et al., Pediatric Research 54:892, 2003.
    """
    below = above = 0.0
    for i in range(len(x)):
        square = (x[i] - median) * (x[i] - median)
        below += square if x[i] < median else 0.0
        above += square if x[i] > median else 0.0
    return SampleAsymmetry(below / len(x), above / len(x), above / below)


@operation(min_length=4, reorder=True)
def phase_rectified_capacities(grid: Series, period: float, scale: float) -> Capacities | None:
    """The mean change across the moments at which a series falls, and those at which it rises.

    With T the slots in `scale` seconds (at least one), a moment is a fall if the next T samples sum to less
    than the last T. Its change is half of the mean of the next 2T samples less that of the last 2T; moments
    with a gap in reach are left out. For T = 1 this is (X0 + X1 - X-1 - X-2) / 4 of phase-rectified signal
    averaging: Bauer et al., Lancet 367:1674, 2006.
    """
    span = max(1, slots_within(scale, period))
    if len(grid) < 4 * span:
        return None
    sums = np.zeros(len(grid) - span + 1)
    for step in range(span):
        shifted = grid[step:]
        for start in range(len(sums)):
            sums[start] += shifted[start]

    falls = rises = 0
    across_falls = across_rises = 0.0
    earlier, last, following, later = sums, sums[span:], sums[2 * span :], sums[3 * span :]
    for t in range(len(later)):
        change = following[t] + later[t] - last[t] - earlier[t]
        fall, rise = (
            (following[t] < last[t]) & (change == change),
            (following[t] > last[t]) & (change == change),
        )
        falls, across_falls = falls + fall, across_falls + (change if fall else 0.0)
        rises, across_rises = rises + rise, across_rises + (change if rise else 0.0)
    return Capacities(across_falls / (4 * span * falls), across_rises / (4 * span * rises))

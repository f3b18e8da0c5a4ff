"""Bradycardias, desaturations and other spells beyond a threshold."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import IntegerMatrix, NonNegative, Series, Share, operation

from ..primitives.statistics import minimum

# An episode holds at least so many seconds of samples, and outlasts a dropout of up to so many.
SHORTEST_EPISODE, LONGEST_DROPOUT = 4.0, 10.0
_SECONDS_PER_HOUR = 3600


class Episodes(NamedTuple):
    number: int  # how many there are
    per_hour: NonNegative  # their number for each measured hour
    depth: NonNegative  # how far the deepest goes below the threshold; 0 without any
    area: NonNegative  # their area below the threshold, in units times seconds, for each measured hour
    longest: NonNegative  # seconds in the longest; 0 without any
    duration: NonNegative  # their mean length in seconds


@operation
def share_between(x: Series, low: float, high: float) -> Share:
    """The share of samples strictly between two levels."""
    inside = 0
    for i in range(len(x)):
        inside += (low < x[i]) & (x[i] < high)
    return inside / len(x)


@operation
def spells_below(grid: Series, threshold: float, period: float) -> IntegerMatrix:
    """The first and the last slot of each episode under a threshold, as rows."""
    spells = np.empty((len(grid) // 2 + 1, 2), np.int64)
    if minimum(grid) >= threshold:
        return spells[:0]
    count = samples = first = last = 0
    for slot in range(len(grid) + 1):
        if slot < len(grid) and grid[slot] < threshold:
            first = first if samples else slot
            last, samples = slot, samples + 1
        elif samples and (
            slot == len(grid) or grid[slot] >= threshold or (slot - last) * period > LONGEST_DROPOUT
        ):
            if samples * period >= SHORTEST_EPISODE:
                spells[count, 0], spells[count, 1] = first, last
                count += 1
            samples = 0
    return spells[:count]


@operation(min_length=0)
def episode_summary(
    spells: IntegerMatrix, grid: Series, threshold: float, period: float, measured: int
) -> Episodes:
    """Episodes under a threshold: bradycardias in a heart rate, desaturations in SpO2.

    An episode is a run of samples under the threshold that holds at least 4 s of them. A dropout of up to
    10 s does not end it, and adds nothing to its length or area.
    """
    depth = area = 0.0
    longest = total = 0
    for spell in range(len(spells)):
        samples = 0
        for slot in range(spells[spell, 0], spells[spell, 1] + 1):
            if grid[slot] < threshold:
                depth = max(depth, threshold - grid[slot])
                area += (threshold - grid[slot]) * period
                samples += 1
        longest, total = max(longest, samples), total + samples
    hours, count = measured * period / _SECONDS_PER_HOUR, len(spells)
    return Episodes(count, count / hours, depth, area / hours, longest * period, total * period / count)

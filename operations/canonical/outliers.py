"""The timing of extreme values."""

import numpy as np

from hcts.kernels import Correlation, Integers, Series, operation

from ..primitives.order import median, sort

_THRESHOLD_STEP, _FEWEST_PERCENT = 0.01, 2


@operation
def _median_time(reached: Integers, level: int, count: int, time: int, before: int) -> tuple[float, int]:
    """The median time of the `count` samples that reach a level, and the time of the earlier middle one.

    The search starts from a `time` that has `before` of them before it.
    """
    rank = (count - 1) // 2
    while before > rank:
        time -= 1
        before -= reached[np.uint64(time)] >= level
    while before <= rank:
        before += reached[np.uint64(time)] >= level
        time += 1
    middle = other = time - 1
    if count % 2 == 0:
        other += 1
        while reached[np.uint64(other)] < level:
            other += 1
    return (middle + other) / 2, middle


@operation
def _highest_levels(z: Series, sign: float) -> Integers:
    """For each sample, the greatest k with sign z >= 0.01 k."""
    reached = np.empty(len(z), np.int64)
    for i in range(len(z)):
        nearest = np.rint(sign * z[i] * (1 / _THRESHOLD_STEP))
        reached[i] = int(nearest) - (sign * z[i] < nearest * _THRESHOLD_STEP)
    return reached


@operation
def _count_from(reached: Integers, level: int) -> tuple[int, int]:
    """How many samples reach a level, and the highest level that all of those reach."""
    count, lowest = 0, 2**62
    for i in range(len(reached)):
        count += reached[i] >= level
        lowest = min(lowest, reached[i] if reached[i] >= level else 2**62)
    return count, lowest


@operation(min_length=2)
def outlier_timing(z: Series, sign: float) -> Correlation:
    """When the extreme values occur, from -1 at the start to 1 at the end.

    For thresholds 0.01 apart from zero, take the median time of the samples with sign z at or above each.
    This is the median of those times, as far as the intervals between such samples number over 2% of the
    samples above zero. It is 0 if nothing reaches 0.01. Thresholds that pick the same samples are taken
    together, so the cost grows as n times the number of distinct values.
    """
    reached = _highest_levels(z, sign)
    if _count_from(reached, 1)[0] == 0:
        return 0.0
    eligible, last = _count_from(reached, 0)
    # No z-score exceeds sqrt(n).
    times = np.empty(int(np.sqrt(len(z)) / _THRESHOLD_STEP) + 1)
    count, level, middle = eligible, 0, 0
    while level == 0 or 100 * (count - 1) > _FEWEST_PERCENT * eligible:
        before = _count_from(reached[:middle], level)[0]
        time, middle = _median_time(reached, level, count, middle, before)
        for same in range(level, min(last + 1, len(times))):
            times[same] = time
        level = last + 1
        count, last = _count_from(reached, level)
    return (median(sort(times[:level])) + 1) / (len(z) / 2) - 1

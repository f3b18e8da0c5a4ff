"""Samples on the grid. Only slots that hold a sample are kept, so a gap of any length costs nothing."""

import numpy as np

from hcts.kernels import kernel


@kernel
def snap(times: np.ndarray, values: np.ndarray, origin: int, period: int) -> tuple[np.ndarray, np.ndarray]:
    """The occupied slots and their values, from sorted samples.

    A sample goes to the nearest slot, and a slot keeps its nearest sample; either tie goes to the earlier.
    """
    slots = np.empty(len(times), np.int64)
    # Usually each sample has a slot to itself. Then the values serve as they are.
    is_crowded = False
    for i in range(len(times)):
        slots[i] = (times[i] - origin + (period - 1) // 2) // period
        is_crowded |= i > 0 and slots[i] == slots[i - 1]
    if not is_crowded:
        return slots, values

    kept, count, nearest = np.empty(len(times)), 0, 0
    for i in range(len(times)):
        slot = slots[i]
        distance = abs(times[i] - origin - slot * period)
        if count == 0 or slot != slots[count - 1]:
            slots[count], kept[count], nearest = slot, values[i], distance
            count += 1
        elif distance < nearest:
            kept[count - 1], nearest = values[i], distance
    return slots[:count], kept[:count]


@kernel
def fill(
    slots: np.ndarray, values: np.ndarray, first: np.ndarray, stop: np.ndarray, length: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Windows over the slots `first[i]` to `stop[i]`, their numbers of samples and their longest gaps."""
    windows = np.full((len(first), length), np.nan)
    counts, longest_gaps = np.zeros(len(first), np.int64), np.zeros(len(first), np.int64)
    for row in range(len(first)):
        low, high = 0, len(slots)
        while low < high:
            middle = (low + high) // 2
            if slots[middle] < first[row]:
                low = middle + 1
            else:
                high = middle
        sample, expected, longest = low, first[row], 0
        while sample < len(slots) and slots[sample] < stop[row]:
            windows[row, slots[sample] - first[row]] = values[sample]
            longest = max(longest, slots[sample] - expected)
            expected = slots[sample] + 1
            sample += 1
        counts[row], longest_gaps[row] = sample - low, max(longest, stop[row] - expected)
    return windows, counts, longest_gaps


@kernel
def breaks_in(slots: np.ndarray, longest_step: int) -> np.ndarray:
    """The positions after which the next slot is more than `longest_step` away."""
    positions, count = np.empty(len(slots), np.int64), 0
    for i in range(len(slots) - 1):
        if slots[i + 1] - slots[i] > longest_step:
            positions[count] = i
            count += 1
    return positions[:count]

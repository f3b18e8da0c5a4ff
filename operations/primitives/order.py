"""Sorting, and the statistics of sorted values. A parameter called `ordered` takes the result of `sort`."""

import numpy as np

from hcts.kernels import (
    Integers,
    NonNegative,
    Series,
    Writable,
    argsort_in_place,
    operation,
    sort_in_place,
    sort_integers_in_place,
)

from .statistics import order_key
from .transforms import copy


@operation
def sort(x: Series) -> Series:
    """The values in ascending order, without NaN."""
    ordered = copy(x)
    sort_in_place(ordered)
    present = len(ordered)
    while present and np.isnan(ordered[present - 1]):
        present -= 1
    return ordered[:present]


@operation
def sorting_order(x: Series) -> Integers:
    """The indices that sort x. Equal values keep their order, and NaN comes last."""
    # Sorting keys whose lowest bits are the index is several times faster than an indirect sort.
    index_bits = 1
    while index_bits < len(x):
        index_bits = 2 * index_bits + 1
    order = np.empty(len(x), np.int64)
    for i in range(len(x)):
        order[i] = (order_key(int(np.float64(x[i] + 0.0).view(np.int64))) & ~index_bits) | i
    sort_integers_in_place(order)
    for i in range(len(x)):
        order[i] &= index_bits
    for i in range(1, len(x)):
        if not x[order[i - 1]] <= x[order[i]]:
            # Some values differ in those lowest bits alone.
            argsort_in_place(x, order)
            break
    return order


@operation
def midranks(x: Series) -> Series:
    """Each value's rank from 1, equal values sharing the mean of their ranks."""
    order, ranks = sorting_order(x), np.empty(len(x))
    start = 0
    for stop in range(1, len(x) + 1):
        if stop == len(x) or x[order[stop]] != x[order[start]]:
            for tied in range(start, stop):
                ranks[order[tied]] = (start + stop + 1) / 2
            start = stop
    return ranks


@operation
def quantile(ordered: Series, share: float) -> float:
    """The quantile below which a share of the values lies.

    Hazen's rule: the k-th smallest of n values stands at (k - 0.5) / n, with straight lines between them.
    """
    if len(ordered) == 0:
        return np.nan
    position = min(max(share * len(ordered) - 0.5, 0.0), len(ordered) - 1.0)
    below = int(position)
    low, high = ordered[below], ordered[min(below + 1, len(ordered) - 1)]
    weight = position - below
    return low if low == high or weight == 0 else (1 - weight) * low + weight * high


@operation
def median(ordered: Series) -> float:
    """The median."""
    return quantile(ordered, 0.5)


@operation
def interquartile_range(ordered: Series) -> NonNegative:
    """The distance between the upper and the lower quartile."""
    return quantile(ordered, 0.75) - quantile(ordered, 0.25)


@operation
def mode(ordered: Series) -> float:
    """The most frequent value; the smallest, if several are."""
    commonest, longest, run = np.nan, 0, 0
    for i in range(len(ordered)):
        run = run + 1 if i and ordered[i] == ordered[i - 1] else 1
        if run > longest:
            commonest, longest = ordered[i], run
    return commonest


@operation
def tally(ordered: Series) -> tuple[Writable[Series], Writable[Series]]:
    """The distinct values, and how often each occurs."""
    values, counts = np.empty(len(ordered)), np.empty(len(ordered))
    following, distinct = ordered[1:], np.uint64(0)
    for i in range(len(following)):
        counts[distinct] = i + 1
        distinct += np.uint64(following[i] != ordered[i])
    if len(ordered):
        counts[distinct] = len(ordered)
    kinds, end = min(int(distinct) + 1, len(ordered)), 0.0
    for k in range(kinds):
        values[k], counts[k], end = ordered[np.uint64(end)], counts[k] - end, counts[k]
    return values[:kinds], counts[:kinds]


@operation
def count_up_to(ordered: Series, level: float, inclusive: bool) -> int:
    """How many values are below a level, or also equal to it."""
    count, span = 0, len(ordered)
    while span:
        half = (span + 1) // 2
        value = ordered[np.uint64(count + half - 1)]
        count, span = count + half * ((value < level) | (inclusive & (value == level))), span - half
    return count


@operation
def counts_below(ordered: Series, levels: Series) -> Integers:
    """How many values are below each level. The searches advance together, so that none waits for memory."""
    counts, span = np.zeros(len(levels), np.int64), len(ordered)
    while span:
        half = (span + 1) // 2
        for k in range(len(levels)):
            counts[k] += half * (ordered[np.uint64(counts[k] + half - 1)] < levels[k])
        span -= half
    return counts

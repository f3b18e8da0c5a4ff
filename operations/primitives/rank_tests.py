"""Tests that compare two samples by their ranks."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Share, kernel, operation

from .probability import normal_two_sided


class AnsariBradley(NamedTuple):
    p: Share  # two-sided p-value
    statistic: NonNegative  # sum of the first sample's scores
    standardised: float  # that sum, in SDs from its expected value


@kernel
def _score_sum(count: int, n: int) -> int:
    """The total score of the lowest `count` of n values."""
    low, high = min(count, (n + 1) // 2), n - max(count, (n + 1) // 2)
    return (low * (low + 1) + (n // 2) * (n // 2 + 1) - high * (high + 1)) // 2


@kernel
def _passed(ordered: Series, start: int, value: float) -> int:
    while start < len(ordered) and not ordered[np.uint64(start)] > value:
        start += 1
    return start


@operation
def ansari_bradley_test(first: Series, second: Series) -> AnsariBradley:
    """The Ansari-Bradley test of whether two sorted samples with the same median have the same spread.

    Each value scores its rank from the nearer end of the pooled values, and equal values share their mean
    score. The p-value is from the normal approximation. Ansari and Bradley, Ann Math Stat 31:1174, 1960.
    """
    n, i, j = len(first) + len(second), 0, 0
    statistic = squares = 0.0
    while i + j < n:
        ceiling = second[j] if j < len(second) else np.inf
        # Most values of the first sample are often untied, and then simply score their rank.
        while i + 1 < len(first) and first[np.uint64(i)] < min(first[np.uint64(i + 1)], ceiling):
            score = float(min(i + j + 1, n - i - j))
            statistic, squares, i = statistic + score, squares + score * score, i + 1
        value = min(first[i], ceiling) if i < len(first) else ceiling
        next_i, next_j = _passed(first, i, value), _passed(second, j, value)
        shared = _score_sum(next_i + next_j, n) - _score_sum(i + j, n)
        score = shared / (next_i + next_j - i - j)
        statistic, squares = statistic + score * (next_i - i), squares + score * shared
        i, j = next_i, next_j
    mean_score = _score_sum(n, n) / n
    variance = len(first) * len(second) * (squares / n - mean_score * mean_score) / (n - 1)
    standardised = (statistic - len(first) * mean_score) / np.sqrt(variance)
    return AnsariBradley(normal_two_sided(standardised), statistic, standardised)

"""Tests that compare two samples by their ranks."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Share, kernel, operation

from .order import count_up_to, counts_below, tally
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
def _square_sum(count: int, n: int) -> float:
    """The same for squared scores."""
    low, high = min(count, (n + 1) // 2), n - max(count, (n + 1) // 2)
    return _pyramid(low) + (_pyramid(n // 2) - _pyramid(high))


@kernel
def _pyramid(k: int) -> float:
    return k * (k + 1.0) * (2 * k + 1.0) / 6


@kernel
def _run_end(ordered: Series, start: int, value: float) -> int:
    while start < len(ordered) and ordered[np.uint64(start)] == value:
        start += 1
    return start


@kernel
def _shared_score(below: int, tied: int, n: int) -> tuple[float, float]:
    """The mean score of some equal values, and how much sharing it lowers the sum of squared scores."""
    if tied == 1:
        return float(min(below + 1, n - below)), 0.0
    total = _score_sum(below + tied, n) - _score_sum(below, n)
    return total / tied, _square_sum(below + tied, n) - _square_sum(below, n) - total * (total / tied)


@operation
def ansari_bradley_test(first: Series, second: Series) -> AnsariBradley:
    """The Ansari-Bradley test of whether two sorted samples with the same median have the same spread.

    Each value scores its rank from the nearer end of the pooled values, and equal values share their mean
    score. The p-value is from the normal approximation. Ansari and Bradley, Ann Math Stat 31:1174, 1960.
    """
    n = len(first) + len(second)
    # The first sample's scores are what the second leaves, and only ties change the sum of squares.
    statistic, squares = float(_score_sum(n, n)), _square_sum(n, n)
    values, counts = tally(second)
    places, passed = counts_below(first, values), 0
    for k in range(len(values)):
        count, place = int(counts[k]), places[k]
        score, loss = _shared_score(passed + place, count + _run_end(first, place, values[k]) - place, n)
        statistic, squares, passed = statistic - count * score, squares - loss, passed + count
    following, ties, start = first[1:], 0, 0
    for i in range(len(following)):
        ties += first[i] == following[i]
    for i in range(len(following) if ties else 0):
        if first[i] == following[i] and i >= start:
            start, passed = _run_end(first, i, first[i]), count_up_to(second, first[i], False)
            if passed == len(second) or second[passed] != first[i]:
                squares -= _shared_score(i + passed, start - i, n)[1]
    mean_score = _score_sum(n, n) / n
    variance = len(first) * len(second) * (squares / n - mean_score * mean_score) / (n - 1)
    standardised = (statistic - len(first) * mean_score) / np.sqrt(variance)
    return AnsariBradley(normal_two_sided(standardised), statistic, standardised)

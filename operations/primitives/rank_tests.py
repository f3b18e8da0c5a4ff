"""Tests that compare two samples by their ranks."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Share, operation

from .probability import normal_two_sided


class AnsariBradley(NamedTuple):
    p: Share  # two-sided p-value
    statistic: NonNegative  # sum of the first sample's scores
    standardised: float  # that sum, in SDs from its expected value


@operation
def _merged(first: Series, second: Series) -> tuple[Series, Series]:
    """The sorted values of both, and 1 for each that came from the first."""
    values = np.empty(len(first) + len(second))
    from_first, i, j = np.empty(len(values)), 0, 0
    for rank in range(len(values)):
        if j == len(second) or (i < len(first) and first[np.uint64(i)] <= second[np.uint64(j)]):
            values[rank], from_first[rank] = first[np.uint64(i)], 1.0
            i += 1
        else:
            values[rank], from_first[rank] = second[np.uint64(j)], 0.0
            j += 1
    return values, from_first


@operation
def ansari_bradley_test(first: Series, second: Series) -> AnsariBradley:
    """The Ansari-Bradley test of whether two sorted samples with the same median have the same spread.

    Each value scores its rank from the nearer end of the pooled values, and equal values share their mean
    score. The p-value is from the normal approximation. Ansari and Bradley, Ann Math Stat 31:1174, 1960.
    """
    values, from_first = _merged(first, second)
    n = len(values)
    statistic = squares = tied = tied_scores = tied_first = 0.0
    for rank in range(n):
        tied += 1
        tied_scores += min(rank + 1, n - rank)
        tied_first += from_first[rank]
        if rank + 1 == n or values[rank + 1] != values[rank]:
            score = tied_scores / tied
            statistic += score * tied_first
            squares += score * tied_scores
            tied = tied_scores = tied_first = 0.0
    mean_score = ((n + 1) // 2) * (n // 2 + 1) / n
    variance = len(first) * len(second) * (squares / n - mean_score * mean_score) / (n - 1)
    standardised = (statistic - len(first) * mean_score) / np.sqrt(variance)
    return AnsariBradley(normal_two_sided(standardised), statistic, standardised)

"""Ordinal patterns: the order of a few samples, `lag` apart. Of two equal samples, the earlier ranks lower."""

import numpy as np

from hcts.kernels import Integers, Series, Share, Shares, kernel, operation

from .statistics import shannon_entropy
from .symbols import code_counts, count_shares

_FEWEST_PATTERNS = 5


@kernel
def _factorial(number: int) -> int:
    result = 1
    for factor in range(2, number + 1):
        result *= factor
    return result


@operation
def ordinal_codes(x: Series, order: int, lag: int) -> Integers:
    """The pattern that starts at each sample, from 0 for a rising one to order! - 1 for a falling one.

    This is the Lehmer code: digit k counts the later samples that are below sample k.
    """
    codes = np.zeros(max(len(x) - (order - 1) * lag, 0) if lag > 0 else 0, np.int64)
    for first in range(order - 1):
        earlier, weight = x[first * lag :], _factorial(order - 1 - first)
        for second in range(first + 1, order):
            later = x[second * lag :]
            for i in range(len(codes)):
                codes[i] += weight if later[i] < earlier[i] else 0
    return codes


@operation
def _short_pattern_counts(x: Series, order: int, lag: int) -> Integers:
    """Patterns of two or three samples follow from a few sums, which vectorise as a histogram cannot."""
    middle, last = x[lag:], x[(order - 1) * lag :]
    first_falls = second_falls = both_fall = ends_lower = starts_highest = 0
    for i in range(len(last)):
        first, second, overall = middle[i] < x[i], last[i] < middle[i], last[i] < x[i]
        first_falls += first
        second_falls += second
        both_fall += first & second
        ends_lower += overall
        starts_highest += first & overall
    counts = np.empty(_factorial(order), np.int64)
    counts[0], counts[-1] = len(last) - first_falls - second_falls + both_fall, first_falls
    if order == 3:
        counts[2], counts[3] = first_falls - starts_highest, ends_lower - starts_highest
        counts[1] = second_falls - both_fall - counts[3]
        counts[4], counts[5] = starts_highest - both_fall, both_fall
    return counts


@operation
def ordinal_shares(x: Series, order: int, lag: int) -> Shares | None:
    """The share of each ordinal pattern; undefined if the series holds fewer than five patterns."""
    if order < 2 or lag < 1 or len(x) - (order - 1) * lag < _FEWEST_PATTERNS:
        return None
    if order <= 3:
        return count_shares(_short_pattern_counts(x, order, lag))
    return count_shares(code_counts(ordinal_codes(x, order, lag), _factorial(order)))


@operation
def evenness(shares: Series) -> Share:
    """Shannon entropy, as a share of the greatest possible for so many kinds."""
    return min(shannon_entropy(shares) / np.log(len(shares)), 1.0)


@operation
def normalised_permutation_entropy(x: Series, order: int, lag: int) -> Share:
    """The entropy of the ordinal patterns, as a share of the greatest possible."""
    shares = ordinal_shares(x, order, lag)
    return np.nan if shares is None else evenness(shares)

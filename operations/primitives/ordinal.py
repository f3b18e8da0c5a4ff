"""Ordinal patterns: the order of a few samples, `lag` apart. Of two equal ones, the earlier ranks lower."""

import numpy as np

from hcts.kernels import (
    BitMatrix,
    Bits,
    Integers,
    Series,
    Share,
    Shares,
    Writable,
    kernel,
    operation,
    popcount,
)

from .statistics import shannon_entropy
from .symbols import code_counts, count_shares

_FEWEST_PATTERNS = 5
# Beyond this there are so many patterns that a histogram is faster.
_HIGHEST_ORDER_BY_BITS = 4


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
def _falls(x: Series, lag: int) -> Bits:
    """Bit t is set if x[t + lag] < x[t]. A spare word follows."""
    bits, later = np.zeros(len(x) // 64 + 2, np.uint64), x[lag:]
    for word in range((len(later) + 63) // 64):
        packed = np.uint64(0)
        for bit in range(min(64, len(later) - 64 * word)):
            t = np.uint64(64 * word + bit)
            packed |= np.uint64(later[t] < x[t]) << np.uint64(bit)
        bits[word] = packed
    return bits


@operation
def _raise_digit(digits: Writable[BitMatrix], most: int, falls: Bits, offset: int) -> int:
    """Row v has a bit for each pattern whose digit is v. Move those up whose bit in `falls` is set."""
    words, shift = falls[offset // 64 :], np.uint64(offset % 64)
    for value in range(most, 0, -1):
        for w in range(digits.shape[1]):
            fell = (words[w] >> shift) | (words[w + 1] << np.uint64(1) << (np.uint64(63) - shift))
            moving = digits[value - 1, w] & fell
            digits[value, w] |= moving
            digits[value - 1, w] ^= moving
    return most


@operation
def _pattern_counts_by_bits(x: Series, order: int, lag: int) -> Integers:
    """The counts of `ordinal_codes`, from each digit of 64 patterns at once."""
    count = len(x) - (order - 1) * lag
    digits = np.zeros((order - 1, order, (count + 63) // 64), np.uint64)
    for first in range(order - 1):
        for w in range(digits.shape[2]):
            digits[first, 0, w] = ~np.uint64(0) >> np.uint64(max(64 * (w + 1) - count, 0))
    for distance in range(1, order):
        falls = _falls(x, distance * lag)
        for first in range(order - distance):
            _raise_digit(digits[first], distance, falls, first * lag)

    counts = np.empty(_factorial(order), np.int64)
    for code in range(len(counts)):
        last = digits[order - 2, code % 2]
        middle = digits[order - 3, code // 2 % 3] if order > 2 else last
        leading = digits[0, code // 6] if order > 3 else last
        found = 0
        for w in range(len(last)):
            found += popcount(leading[w] & middle[w] & last[w])
        counts[code] = found
    return counts


@operation
def ordinal_shares(x: Series, order: int, lag: int) -> Shares | None:
    """The share of each ordinal pattern; undefined if the series holds fewer than five patterns."""
    if order < 2 or lag < 1 or len(x) - (order - 1) * lag < _FEWEST_PATTERNS:
        return None
    if order <= _HIGHEST_ORDER_BY_BITS:
        return count_shares(_pattern_counts_by_bits(x, order, lag))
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

"""Turning values into symbols, numbered from 0, and counting the words that these form.

Equal values always get the same symbol, and a value on a cut gets the lower one. So with many ties, some
symbols may never occur.
"""

import numpy as np

from hcts.kernels import Integers, Series, operation

from .order import quantile


@operation
def symbols_above(x: Series, level: float) -> Integers:
    """1 where the value is strictly above a level, else 0."""
    symbols = np.empty(len(x), np.int64)
    for i in range(len(x)):
        symbols[i] = x[i] > level
    return symbols


@operation
def symbols_between(x: Series, low: float, high: float) -> Integers:
    """1 where low < value <= high, else 0."""
    symbols = np.empty(len(x), np.int64)
    for i in range(len(x)):
        symbols[i] = (low < x[i]) & (x[i] <= high)
    return symbols


@operation
def symbols_from_cuts(x: Series, cuts: Series) -> Integers:
    """The number of cuts that lie strictly below each value."""
    symbols = np.zeros(len(x), np.int64)
    for k in range(len(cuts)):
        cut = cuts[k]
        for i in range(len(x)):
            symbols[i] += x[i] > cut
    return symbols


@operation
def quantile_symbols(x: Series, ordered: Series, kinds: int) -> Integers:
    """Symbols cut at evenly spaced quantiles, so that they are equally common unless values are tied."""
    cuts = np.empty(max(kinds - 1, 0))
    for k in range(len(cuts)):
        cuts[k] = quantile(ordered, (k + 1) / kinds)
    return symbols_from_cuts(x, cuts)


@operation
def word_codes(symbols: Integers, kinds: int, length: int) -> Integers:
    """Each stretch of `length` symbols, read as a number in base `kinds`."""
    codes = np.zeros(max(len(symbols) - length + 1, 0), np.int64)
    for place in range(length):
        digits = symbols[place:]
        for i in range(len(codes)):
            codes[i] = codes[i] * kinds + digits[i]
    return codes


@operation
def code_counts(codes: Integers, kinds: int) -> Integers:
    """How often each number below `kinds` occurs. Any other is not counted."""
    counts = np.zeros(kinds, np.int64)
    for i in range(len(codes)):
        if np.uint64(codes[i]) < np.uint64(kinds):
            counts[np.uint64(codes[i])] += 1
    return counts


@operation
def count_shares(counts: Integers) -> Series:
    """Each count over the sum of all."""
    shares, whole = np.empty(len(counts)), 0
    for i in range(len(counts)):
        whole += counts[i]
    for i in range(len(counts)):
        shares[i] = counts[i] / whole
    return shares


@operation
def run_lengths(symbols: Integers) -> Series:
    """The length of each run of equal symbols, in order."""
    lengths, following = np.empty(len(symbols)), symbols[1:]
    runs = np.uint64(0)
    for i in range(len(following)):
        lengths[runs] = i + 1
        runs += np.uint64(following[i] != symbols[i])
    if len(symbols):
        lengths[runs] = len(symbols)
    lengths, end = lengths[: int(runs) + 1], 0.0
    for run in range(len(lengths)):
        lengths[run], end = lengths[run] - end, lengths[run]
    return lengths

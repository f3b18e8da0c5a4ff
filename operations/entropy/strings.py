"""The information in a series of equally common symbols."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, NonNegative, Series, operation, sort_in_place

from ..primitives.order import median, sorting_order
from ..primitives.statistics import mean, standard_deviation
from ..primitives.symbols import symbols_from_cuts, word_codes
from .values import value_entropy

_ONE, _TOP_BIT = np.uint64(1), np.uint64(63)


class BlockEntropies(NamedTuple):
    maxent: NonNegative  # greatest
    minent: NonNegative  # least
    medent: NonNegative  # median
    meanent: NonNegative  # mean
    stdent: NonNegative  # SD


@operation(min_length=2)
def block_entropy(x: Series, ordered: Series, kinds: int, length: int) -> NonNegative:
    """The Shannon entropy of words of equally common symbols, in nats per symbol.

    Symbol k starts at the value with k n / kinds others before it, so a value on a cut gets the upper one.
    Small, Applied Nonlinear Time Series Analysis, 2005.
    """
    if len(ordered) < max(length, 1):
        return np.nan
    cuts = np.empty(kinds - 1)
    for k in range(1, kinds):
        cuts[k - 1] = np.nextafter(ordered[k * len(ordered) // kinds], -np.inf)
    codes = word_codes(symbols_from_cuts(x, cuts), kinds, length)
    words = np.empty(len(codes))
    for i in range(len(codes)):
        words[i] = codes[i]
    return value_entropy(sort_in_place(words)) * np.log(2) / length


@operation(min_length=10)
def block_entropies(x: Series, ordered: Series, alphabets: Integers, lengths: Integers) -> BlockEntropies:
    """The entropy per symbol of words, across sizes of alphabet or lengths of word."""
    entropies = np.empty(len(alphabets) * len(lengths))
    for i in range(len(entropies)):
        entropies[i] = block_entropy(x, ordered, alphabets[i // len(lengths)], lengths[i % len(lengths)])
    least_first = sort_in_place(entropies)
    return BlockEntropies(
        maxent=least_first[-1],
        minent=least_first[0],
        medent=median(least_first),
        meanent=mean(entropies),
        stdent=standard_deviation(entropies),
    )


@operation
def shuffled_order(x: Series, shuffled: Integers) -> Integers:
    """The indices that sort x. Equal values take their order from a permutation, which may be longer."""
    values, positions, count = np.empty(len(x)), np.empty(len(x), np.int64), 0
    for position in shuffled:
        if position < len(x) and count < len(x):
            values[count], positions[count] = x[position], position
            count += 1
    order = sorting_order(values[:count])
    for rank in range(count):
        order[rank] = positions[order[rank]]
    return order


@operation
def rank_symbols(order: Integers, kinds: int) -> Integers:
    """Symbols that are equally common even among ties: rank r of n, from 1, gets floor(kinds r / (n + 1))."""
    symbols, share = np.zeros(len(order), np.int64), kinds / (len(order) + 1)
    for rank in range(len(order)):
        symbols[order[rank]] = int((rank + 1) * share)
    return symbols


@operation(min_length=3, max_length=300_000)
def lempel_ziv_complexity(symbols: Integers) -> NonNegative:
    """Lempel-Ziv complexity: how many new phrases it takes to spell the series, against random symbols.

    A phrase grows until it has not occurred before. With c phrases complete before the last of n symbols of k
    kinds, this is c ln n / (n ln k). Lempel and Ziv, IEEE Trans Inf Theory 22:75, 1976.
    Time grows as n^2 / 64.
    """
    n, kinds = len(symbols), 1
    for t in range(n):
        kinds = max(kinds, symbols[t] + 1)
    # Bit t of `seen[s]` says that symbol s stood at t; that of `ends`, that the phrase so far ended there.
    seen, ends = np.zeros((kinds, n // 64 + 1), np.uint64), np.zeros(n // 64 + 1, np.uint64)
    phrases, fresh = 0, ~np.uint64(0)
    for t in range(n - 1):
        symbol, carry, found = symbols[t], np.uint64(0), np.uint64(0)
        for word in range(t // 64 + 1):
            ends[word], carry = (
                ((ends[word] << _ONE) | carry | fresh) & seen[symbol, word],
                ends[word] >> _TOP_BIT,
            )
            found |= ends[word]
        seen[symbol, t // 64] |= _ONE << np.uint64(t % 64)
        phrases += found == 0
        fresh = np.uint64(0) if found else ~np.uint64(0)
    return phrases * np.log(n) / (n * np.log(kinds))

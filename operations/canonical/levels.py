"""Where the values lie, and in what order they visit their levels."""

import numpy as np

from hcts.kernels import Integers, Series, operation

from ..primitives.order import sort
from ..primitives.resampling import resample, resampling_filter
from ..primitives.statistics import shannon_entropy
from ..primitives.symbols import quantile_symbols
from ..primitives.transforms import copy
from ..symbolic.transitions import transition_matrix, transition_statistics

_FEWEST_SMOOTHED = 50


@operation
def mean_in_order(x: Series) -> float:
    """The mean, with the values added one after another."""
    summed = 0.0
    for i in range(len(x)):
        summed += x[i]
    return summed / len(x)


@operation(min_length=2)
def zscore_in_order(x: Series) -> Series | None:
    """Z-scores from sums taken in order, so that they round as catch22's do.

    On whole numbers, the last bit decides the side of a sample that lies on the mean or on a bin's edge.
    """
    centre, squares = mean_in_order(x), 0.0
    for i in range(len(x)):
        squares += (x[i] - centre) * (x[i] - centre)
    spread, scores = np.sqrt(squares / (len(x) - 1)), np.empty(len(x))
    for i in range(len(x)):
        scores[i] = (x[i] - centre) / spread
    return scores if 0 < spread < np.inf else None


@operation
def longest_run_of(symbols: Integers, symbol: int) -> int:
    """The length of the longest run of one symbol."""
    longest = run = 0
    for i in range(len(symbols)):
        run = (run + 1) & -int(symbols[i] == symbol)
        longest = max(longest, run)
    return longest


@operation(min_length=2)
def longest_gap_between_zeros(symbols: Integers, n: int) -> int:
    """The longest wait from one zero to the next, where places 0 and n - 2 count as zeros."""
    return longest_run_of(symbols[1 : n - 2], 1) + int(n > 2)


@operation(min_length=2)
def pair_entropy(symbols: Integers, kinds: int) -> float:
    """The entropy of pairs of successive symbols, in nats."""
    return shannon_entropy(transition_matrix(symbols, kinds).reshape(kinds * kinds))


@operation(min_length=2)
def tertile_transition_variance(x: Series) -> float:
    """How unevenly a slowed copy of the series moves between its thirds.

    The summed variances of the columns of the matrix of transitions.
    """
    symbols = quantile_symbols(x, sort(x), 3)
    return transition_statistics(symbols, transition_matrix(symbols, 3)).sumdiagcov


@operation
def slowest_filter(n: int) -> Series:
    """The filter for the greatest factor that `slowed` takes, which is the usual one on vital signs."""
    return resampling_filter(1, n // _FEWEST_SMOOTHED)


@operation
def slowed(z: Series, factor: int, slowest_taps: Series) -> Series:
    """One smoothed value for every `factor` samples, or for fewer if that would leave under 50."""
    greatest = len(z) // _FEWEST_SMOOTHED
    if min(factor, greatest) <= 1:
        return copy(z)
    if factor >= greatest:
        return resample(z, 1, greatest, slowest_taps)
    return resample(z, 1, factor, resampling_filter(1, factor))

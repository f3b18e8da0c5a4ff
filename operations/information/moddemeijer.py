"""Automutual information by Moddemeijer's histogram estimator."""

import numpy as np

from hcts.kernels import Integers, Series, kernel, operation

from ..primitives.embedding import lagged_pair
from ..primitives.mutual_information import FEWEST_PAIRS, equal_width_symbols, symbol_information
from ..primitives.statistics import extremes


@kernel
def _padded_bins(x: Series, bins: int) -> Integers:
    low, high = extremes(x)
    margin = (high - low) / (len(x) - 1) / 2
    return equal_width_symbols(x, low - margin, high + margin, bins)


@operation(min_length=FEWEST_PAIRS)
def moddemeijer_information(x: Series, lag: int, logarithms: Series) -> float:
    """What a sample tells of a later one, in nats, by a histogram of the pairs.

    For n pairs each axis has k = ceil(n^(1/3)) equal bins, which reach half the mean spacing beyond the
    extremes. The bias (k - 1)^2 / 2n is subtracted. Moddemeijer, Signal Processing 16:233, 1989.
    """
    earlier, later = lagged_pair(x, lag)
    n, bins = len(later), 1
    if n < FEWEST_PAIRS:
        return np.nan
    while bins**3 < n:
        bins += 1
    counted = symbol_information(_padded_bins(earlier, bins), _padded_bins(later, bins), bins, logarithms)
    return counted.plug_in - (bins - 1) ** 2 / (2 * n)

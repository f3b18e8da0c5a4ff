"""Linear coupling of two signals at lags given in seconds."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, Correlations, Series, operation

from ..primitives.clock import exact_slots, slots_within
from ..primitives.statistics import dot, extremes, position_of
from ..primitives.transforms import zscore


class CorrelationExtremes(NamedTuple):
    max: Correlation  # its maximum
    min: Correlation  # its minimum
    max_lag: float  # seconds by which the second signal follows the first at the maximum
    min_lag: float  # seconds by which the second signal follows the first at the minimum


@operation(min_length=2)
def zscore_with_zero_gaps(grid: Series) -> Series | None:
    """The z-scores of the measured samples in their slots, and 0 in the gaps."""
    result, count = np.empty(len(grid)), 0
    for slot in range(len(grid)):
        result[count] = grid[slot]
        count += not np.isnan(grid[slot])
    scores = zscore(result[:count])
    if scores is None:
        return None
    for slot in range(len(grid) - 1, -1, -1):
        count -= not np.isnan(grid[slot])
        result[slot] = 0.0 if np.isnan(grid[slot]) else scores[count]
    return result


@operation(min_length=2)
def cross_correlations(first: Series, second: Series, period: float, reach: float) -> Correlations:
    """The cross-correlation at each lag from -`reach` to `reach` seconds, of two `zscore_with_zero_gaps`.

    c(k) = sum first[t] second[t + k] / n, with n the number of slots, for lags under n.
    Fairchild et al., Pediatric Research 81:315, 2017.
    """
    n, last = len(first), min(slots_within(reach, period), len(first) - 1)
    result = np.empty(2 * last + 1)
    for lag in range(last + 1):
        result[last + lag] = dot(first, second[lag:]) / n
        result[last - lag] = dot(first[lag:], second) / n
    return result


@operation
def correlation_extremes(correlations: Series, period: float) -> CorrelationExtremes:
    """The cross-correlation of the two signals, over lags of up to 30 s either way."""
    least, greatest = extremes(correlations)
    zero_lag = len(correlations) // 2
    return CorrelationExtremes(
        max=greatest,
        min=least,
        max_lag=(position_of(correlations, greatest) - zero_lag) * period,
        min_lag=(position_of(correlations, least) - zero_lag) * period,
    )


@operation
def correlation_at_lag(correlations: Series, period: float, lag: float) -> Correlation:
    """The cross-correlation with the second signal `lag` seconds later; NaN if off the grid."""
    slots, zero_lag = exact_slots(lag, period), len(correlations) // 2
    if slots is None:
        return np.nan
    return correlations[zero_lag + slots] if -zero_lag <= slots <= zero_lag else np.nan

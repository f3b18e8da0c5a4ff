"""How long a series takes to come back to where it was."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, Matrix, NonNegative, Series, Share, operation

from ..primitives.embedding import delay_coordinates
from ..primitives.statistics import maximum, shannon_entropy
from ..primitives.symbols import count_shares

# Distances are computed this many at a time: enough to vectorise, and few wasted after a return.
_BATCH = 64


class RecurrencePeriods(NamedTuple):
    H: NonNegative  # entropy of the periods, in nats
    H_norm: Share  # that entropy, as a share of the greatest possible
    propNonZero: Share  # share of the possible periods that occur
    meanNonZero: NonNegative  # mean share of a period that occurs, times the number possible
    maxRPD: NonNegative  # share of the commonest period, times the number possible


@operation
def _return_periods(points: Matrix, radius: float) -> Integers:
    """How many points first come back to within `radius` of themselves, having left, after each period."""
    dimension, n = points.shape
    counts, squares = np.zeros(n, np.int64), np.empty(_BATCH)
    for origin in range(n):
        left, period = False, 0
        for start in range(origin + 1, n, _BATCH):
            size, inside = min(_BATCH, n - start), 0
            for axis in range(dimension):
                later, here = points[axis, start:], points[axis, origin]
                for j in range(size):
                    squares[j] = (squares[j] if axis else 0.0) + (later[j] - here) * (later[j] - here)
            for j in range(size):
                inside += squares[j] <= radius * radius
            left |= inside == 0
            for j in range(size if inside else 0):
                if squares[j] > radius * radius:
                    left = True
                elif left:
                    period = start + j - origin
                    break
            if period:
                counts[period] += 1
                break
    return counts


@operation(min_length=2, max_length=60_000)
def recurrence_periods(x: Series, lag: int, dimension: int, radius: float) -> RecurrencePeriods | None:
    """Recurrence period density entropy: how irregular the times are at which the series returns to a state.

    Little et al., Biomed Eng Online 6:23, 2007. Time can grow as n^2.
    """
    points = delay_coordinates(x, lag, dimension)
    n = points.shape[1]
    if n < 2:
        return None
    shares, seen = count_shares(_return_periods(points, radius)), 0
    for period in range(n):
        seen += shares[period] > 0
    entropy = shannon_entropy(shares) if seen else np.nan
    return RecurrencePeriods(
        H=entropy,
        H_norm=entropy / np.log(n),
        propNonZero=seen / n,
        meanNonZero=n / seen,
        maxRPD=n * maximum(shares),
    )

"""Where a curve, such as an autocorrelation function, turns or crosses a level."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Share, operation

from .autocorrelation import autocorrelations_to_zero, first_lag_below


class Crossing(NamedTuple):
    tau: int  # the first lag below the level
    point: NonNegative  # the crossing, interpolated between lags


class Turns(NamedTuple):
    places: Series  # their indices
    bends: Series  # the magnitudes of the second difference there


@operation(min_length=2)
def level_crossing(correlations: Series, level: float) -> Crossing | None:
    """How many samples it takes for the autocorrelation to fall below a level."""
    found = first_lag_below(correlations, level)
    if found is None:
        return None
    lag = int(found)
    before, after = correlations[lag - 1], correlations[lag]
    return Crossing(lag, lag - (level - after) / (before - after) if after < level else float(lag))


@operation(min_length=2)
def zero_crossing(correlations: Series) -> NonNegative:
    """The lag, interpolated, at which some autocorrelations first cross zero."""
    crossing = level_crossing(correlations, 0.0)
    return np.nan if crossing is None else crossing.point


@operation(min_length=2)
def zero_crossing_time(x: Series) -> NonNegative:
    """The lag, interpolated, at which the autocorrelation first crosses zero."""
    return zero_crossing(autocorrelations_to_zero(x, 0))


@operation
def sign_changes(x: Series, level: float) -> int:
    """The number of steps that go from strictly one side of a level to strictly the other."""
    count = 0
    for i in range(len(x) - 1):
        count += (x[i] - level) * (x[i + 1] - level) < 0
    return count


@operation(min_length=2)
def crossing_share(curve: Series, level: float) -> Share:
    """The share of steps that go from strictly one side of a level to strictly the other."""
    return sign_changes(curve, level) / (len(curve) - 1)


@operation
def strict_turns(curve: Series, maxima: bool) -> Turns:
    """The points that are strictly above both neighbours, or else those strictly below them."""
    places, bends, count = np.empty(len(curve)), np.empty(len(curve)), 0
    sign = 1.0 if maxima else -1.0
    for i in range(1, len(curve) - 1):
        over_last, over_next = sign * (curve[i] - curve[i - 1]), sign * (curve[i] - curve[i + 1])
        if over_last > 0 and over_next > 0:
            places[count], bends[count] = i, over_last + over_next
            count += 1
    return Turns(places[:count], bends[:count])

"""Lags at which the autocorrelation function turns or crosses a level."""

from typing import NamedTuple

from hcts.kernels import NonNegative, Series, kernel, operation

from ..primitives.autocorrelation import first_lag_below
from ..primitives.mutual_information import first_turn


class Crossing(NamedTuple):
    tau: int  # the first lag below the level
    point: NonNegative  # the crossing, interpolated between lags


@operation(min_length=2)
def level_crossing(correlations: Series, level: float) -> Crossing | None:
    """How many samples it takes for the autocorrelation to fall below a level."""
    found = first_lag_below(correlations, level)
    if found is None:
        return None
    lag = int(found)
    before, after = correlations[lag - 1], correlations[lag]
    return Crossing(lag, lag - (level - after) / (before - after) if after < level else float(lag))


@kernel
def _value_at(values: Series, lag: int) -> float:
    return values[lag]


@operation(min_length=2)
def autocorrelation_turn(correlations: Series, maximum: bool) -> int | None:
    """The lag of the first local minimum (or maximum) of the autocorrelation; the length if it has none."""
    return first_turn(_value_at, correlations, (), maximum)

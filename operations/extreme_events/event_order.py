"""The spacing and the order of unusually high and unusually low values."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, NonNegative, Series, Share, operation

from ..entropy.strings import lempel_ziv_complexity
from ..primitives.order import quantile
from ..primitives.statistics import mean, standard_deviation
from ..primitives.transforms import differences

_LOW, _HIGH, _EITHER = 0, 1, 2
_FEWEST_FOR_COMPLEXITY = 10


class EventOrder(NamedTuple):
    propPosEvents: Share  # share of the events that are highs
    meanInterval: NonNegative  # mean number of samples between events
    cvInterval: NonNegative  # coefficient of variation of the time between events
    meanIntervalPos: NonNegative  # mean number of samples between highs
    cvIntervalPos: NonNegative  # coefficient of variation of the time between highs
    meanIntervalNeg: NonNegative  # mean number of samples between lows
    cvIntervalNeg: NonNegative  # coefficient of variation of the time between lows
    alternationRate: Share  # share of the events that are followed by the other kind
    propPN: Share  # share of successive events that are a high, then a low
    propNP: Share  # share of successive events that are a low, then a high
    meanIntervalPN: NonNegative  # mean number of samples between switches from high to low
    cvIntervalPN: NonNegative  # coefficient of variation of the time between switches from high to low
    meanIntervalNP: NonNegative  # mean number of samples between switches from low to high
    cvIntervalNP: NonNegative  # coefficient of variation of the time between switches from low to high
    lzComplexity: NonNegative  # Lempel-Ziv complexity of the order of highs and lows


@operation
def _spacing(times: Series, kinds: Integers, kind: int, previous: int) -> tuple[int, float, float]:
    """Of the events of a kind that follow one of another: their number, mean interval and its variation."""
    chosen, count = np.empty(len(times)), 0
    for k in range(len(times)):
        if kind in (_EITHER, kinds[k]) and (previous == _EITHER or (k > 0 and kinds[k - 1] == previous)):
            chosen[count] = times[k]
            count += 1
    intervals = differences(chosen[:count])
    return count, mean(intervals), standard_deviation(intervals) / mean(intervals)


@operation(min_length=2)
def event_order(x: Series, ordered: Series, tail: float) -> EventOrder:
    """How the highest and the lowest values are spaced, and how they alternate.

    Highs lie strictly above the quantile 1 - tail, and lows strictly below the quantile `tail`.
    """
    low, high = quantile(ordered, tail), quantile(ordered, 1 - tail)
    times, kinds, events = np.empty(len(x)), np.empty(len(x), np.int64), 0
    for t in range(len(x)):
        times[events], kinds[events] = t, x[t] > high
        events += (x[t] > high) | (x[t] < low)
    times, kinds, pairs = times[:events], kinds[:events], max(events - 1, 0)

    _, interval, variation = _spacing(times, kinds, _EITHER, _EITHER)
    highs, high_interval, high_variation = _spacing(times, kinds, _HIGH, _EITHER)
    _, low_interval, low_variation = _spacing(times, kinds, _LOW, _EITHER)
    falls, fall_interval, fall_variation = _spacing(times, kinds, _LOW, _HIGH)
    rises, rise_interval, rise_variation = _spacing(times, kinds, _HIGH, _LOW)
    mixed = events >= _FEWEST_FOR_COMPLEXITY and 0 < highs < events
    return EventOrder(
        propPosEvents=highs / events,
        meanInterval=interval,
        cvInterval=variation,
        meanIntervalPos=high_interval,
        cvIntervalPos=high_variation,
        meanIntervalNeg=low_interval,
        cvIntervalNeg=low_variation,
        alternationRate=(falls + rises) / pairs,
        propPN=falls / pairs,
        propNP=rises / pairs,
        meanIntervalPN=fall_interval,
        cvIntervalPN=fall_variation,
        meanIntervalNP=rise_interval,
        cvIntervalNP=rise_variation,
        lzComplexity=lempel_ziv_complexity(kinds) if mixed else np.nan,
    )

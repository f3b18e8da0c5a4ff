"""What changes when the most, or the least, extreme values are taken out."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.autocorrelation import autocorrelations_to_zero
from ..primitives.curve_shape import zero_crossing
from ..primitives.order import count_up_to
from ..primitives.statistics import extremes, guarded_ratio, round_half_away, shape_moments
from ..primitives.transforms import copy

_LAGS = 8


class End(IntEnum):
    LOWEST = 0
    HIGHEST = 1


class Character(NamedTuple):
    zero_crossing: float
    skewness: float
    kurtosis: float
    correlations: Series


class Change(NamedTuple):
    fzcacrat: NonNegative  # ratio of the lags at which the autocorrelation first falls below zero
    ac1rat: float  # ratio of the autocorrelations at lag 1
    ac1diff: NonNegative  # absolute change in the autocorrelation at lag 1
    ac2rat: float  # ratio of the autocorrelations at lag 2
    ac2diff: NonNegative  # absolute change in the autocorrelation at lag 2
    ac3rat: float  # ratio of the autocorrelations at lag 3
    ac3diff: NonNegative  # absolute change in the autocorrelation at lag 3
    sumabsacfdiff: NonNegative  # summed absolute change in the autocorrelation at lags 1 to 8
    skewnessrat: float  # ratio of the skewnesses
    kurtosisrat: NonNegative  # ratio of the kurtoses


@operation
def without_end(ordered: Series, end: End, share: float) -> Series:
    """Sorted values without a share of the lowest or the highest."""
    kept = round_half_away(len(ordered) * (1 - share))
    return copy(ordered[len(ordered) - kept :] if end == End.LOWEST else ordered[:kept])


@operation
def remove_samples(x: Series, scores: Series, ordered_scores: Series, end: End, share: float) -> Series:
    """The series without the share of its samples that score lowest or highest; of equals, the latest go."""
    n, wanted = len(x), round_half_away(len(x) * (1 - share))
    if not 0 < wanted <= n == len(scores) == len(ordered_scores):
        return np.empty(0)
    if end == End.LOWEST:
        sign, cut = -1.0, ordered_scores[n - wanted]
        places_at_cut = count_up_to(ordered_scores, cut, True) - (n - wanted)
    else:
        sign, cut = 1.0, ordered_scores[wanted - 1]
        places_at_cut = wanted - count_up_to(ordered_scores, cut, False)
    # Every sample is written, and only a kept one moves the cursor: a branch would be mispredicted.
    kept, cursor = np.empty(n), np.uint64(0)
    bound = sign * cut
    for i in range(n):
        score = sign * scores[i]
        kept[cursor] = x[i]
        cursor += np.uint64(score <= bound)
        places_at_cut -= score == sign * cut
        if places_at_cut == 0:
            bound, places_at_cut = np.nextafter(bound, -np.inf), -1
    return kept[:cursor]


@operation
def clipped_to(x: Series, kept: Series) -> Series:
    """The series, with values beyond the range of `kept` moved to its edge."""
    least, greatest = extremes(kept)
    clipped = np.empty(len(x))
    for i in range(len(x)):
        clipped[i] = min(max(x[i], least), greatest)
    return clipped


@operation(min_length=_LAGS + 1)
def series_character(x: Series) -> Character:
    """The short-term autocorrelation and the shape of the distribution."""
    skewness, kurtosis = shape_moments(x)
    correlations = autocorrelations_to_zero(x, _LAGS)
    return Character(zero_crossing(correlations), skewness, kurtosis, correlations)


@operation
def character_change(after: Character, before: Character) -> Change:
    """How an altered series differs from the original."""
    new, old, summed = after.correlations, before.correlations, 0.0
    for lag in range(1, _LAGS + 1):
        summed += abs(new[lag] - old[lag])
    return Change(
        fzcacrat=after.zero_crossing / before.zero_crossing,
        ac1rat=guarded_ratio(new[1], old[1]),
        ac1diff=abs(new[1] - old[1]),
        ac2rat=guarded_ratio(new[2], old[2]),
        ac2diff=abs(new[2] - old[2]),
        ac3rat=guarded_ratio(new[3], old[3]),
        ac3diff=abs(new[3] - old[3]),
        sumabsacfdiff=summed,
        skewnessrat=guarded_ratio(after.skewness, before.skewness),
        kurtosisrat=after.kurtosis / before.kurtosis,
    )

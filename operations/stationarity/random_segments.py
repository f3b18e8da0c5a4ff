"""Statistics of segments that start at random places."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import (
    Correlation,
    IntegerMatrix,
    Integers,
    Matrix,
    NonNegative,
    Series,
    Share,
    kernel,
    operation,
    sort_integers_in_place,
)

from ..primitives.mutual_information import count_logarithms
from ..primitives.ordinal import ordinal_codes
from .running_sums import sliding_sums
from .subsets import random_places

_LONGEST_SHARE = 0.9
_PATTERNS, _FEWEST_PATTERNS = 6, 5


class SegmentDraw(NamedTuple):
    starts: Integers  # ascending
    width: int
    logarithms: Series  # c ln c for each count c


class Scatter(NamedTuple):
    meanmean: float  # mean of their means
    meanstd: NonNegative  # mean of their SDs
    meanskew: float  # mean of their skewnesses
    meankurt: NonNegative  # mean of their kurtoses
    meanpermen: Share  # mean of their permutation entropies
    meanac1: Correlation  # mean of their autocorrelations at lag 1
    meanac2: Correlation  # mean of their autocorrelations at lag 2
    meantaul: NonNegative  # mean of the lags at which their autocorrelations cross zero
    stdmean: NonNegative  # SD of their means
    stdstd: NonNegative  # SD of their SDs
    stdskew: NonNegative  # SD of their skewnesses
    stdkurt: NonNegative  # SD of their kurtoses
    stdpermen: NonNegative  # SD of their permutation entropies
    stdac1: NonNegative  # SD of their autocorrelations at lag 1
    stdac2: NonNegative  # SD of their autocorrelations at lag 2
    stdtaul: NonNegative  # SD of the lags at which their autocorrelations cross zero


@operation
def draw_segments(n: int, width: int, count: int, multiple: int = 1) -> SegmentDraw | None:
    """Seeded starts for segments of `multiple` times `width` samples; undefined beyond 90% of the series."""
    width *= multiple
    if not 2 <= width <= min(_LONGEST_SHARE * n, n - 2):
        return None
    starts = random_places(n - 1 - width, count)
    sort_integers_in_place(starts)
    return SegmentDraw(starts, width, count_logarithms(width))


@operation(reorder=True)
def level_and_scatter(values: Series) -> tuple[float, float]:
    """The mean and the SD of the values that are not NaN."""
    present, level, squares = 0, 0.0, 0.0
    for i in range(len(values)):
        present += values[i] == values[i]
        level += values[i] if values[i] == values[i] else 0.0
    level /= present
    for i in range(len(values)):
        squares += (values[i] - level) ** 2 if values[i] == values[i] else 0.0
    return level, np.sqrt(squares / max(present - 1, 1)) if present else np.nan


@operation
def pattern_tallies(x: Series) -> IntegerMatrix:
    """Row t counts each ordinal pattern of three samples among those that start before t."""
    patterns = ordinal_codes(x, 3, 1)
    tallies = np.zeros((len(patterns) + 1, _PATTERNS), np.int64)
    for t in range(len(patterns)):
        for pattern in range(_PATTERNS):
            tallies[t + 1, pattern] = tallies[t, pattern] + (patterns[t] == pattern)
    return tallies


@kernel
def _pattern_entropy(tallies: IntegerMatrix, start: int, draw: SegmentDraw) -> float:
    """The entropy of a segment's patterns, times their number."""
    held = draw.width - 2
    entropy = draw.logarithms[held]
    for pattern in range(_PATTERNS):
        entropy -= draw.logarithms[np.uint64(tallies[start + held, pattern] - tallies[start, pattern])]
    return entropy


@operation
def segment_statistics(x: Series, tallies: IntegerMatrix, draw: SegmentDraw) -> Matrix:
    """A column for each segment, and a row for each statistic in the order of `Scatter`."""
    width, table = draw.width, np.empty((8, len(draw.starts)))
    sums = sliding_sums(x, draw.starts, width)
    per_pattern = 1 / ((width - 2) * np.log(_PATTERNS)) if width - 2 >= _FEWEST_PATTERNS else np.nan
    for i in range(len(draw.starts)):
        table[4, i] = min(_pattern_entropy(tallies, draw.starts[i], draw) * per_pattern, 1.0)
        table[5, i], table[6, i], table[7, i] = sums.lag_one[i], sums.lag_two[i], sums.crossing[i]
    # On their own, the divisions and roots vectorise.
    means, deviations, skewnesses, kurtoses = table[0], table[1], table[2], table[3]
    for i in range(len(draw.starts)):
        level, second = sums.first[i] / width, sums.second[i] / width
        third, fourth = sums.third[i] / width, sums.fourth[i] / width
        spread = second - level**2
        means[i] = sums.offset[i] + level
        deviations[i] = np.sqrt(spread * width / (width - 1))
        skewnesses[i] = (third - 3 * level * second + 2 * level**3) / (spread * np.sqrt(spread))
        kurtoses[i] = (fourth - 4 * level * third + 6 * level**2 * second - 3 * level**4) / spread**2
    return table


@operation
def segment_scatter(table: Matrix) -> Scatter:
    """The level and the scatter of statistics over randomly placed segments.

    A flat segment has no shape, and counts only towards the mean, the SD and the entropy.
    """
    means, spreads = np.empty(len(table)), np.empty(len(table))
    for row in range(len(table)):
        means[row], spreads[row] = level_and_scatter(table[row])
    return Scatter(
        means[0], means[1], means[2], means[3], means[4], means[5], means[6], means[7],
        spreads[0], spreads[1], spreads[2], spreads[3], spreads[4], spreads[5], spreads[6], spreads[7],
    )  # fmt: skip


@operation
def in_deviations(size: float, deviation: float) -> float:
    """A size in units of the series' SD."""
    return size / deviation

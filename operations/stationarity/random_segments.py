"""Statistics of segments that start at random places.

The segments overlap heavily, so one frame slides through them in order and keeps running sums.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import (
    Correlation,
    Integers,
    Matrix,
    NonNegative,
    Series,
    Share,
    Writable,
    kernel,
    operation,
    sort_integers_in_place,
)

from ..primitives.curve_shape import zero_crossing_time
from ..primitives.mutual_information import count_logarithms
from ..primitives.statistics import dot
from .subsets import random_places

_LONGEST_SHARE = 0.9
_PATTERNS, _FEWEST_PATTERNS = 6, 5

# Lagged products are kept up to half the width, and this far at most. Later crossings are sought directly.
_MOST_LAGS = 128

# The sums are started afresh once the variance is so small a share of the squares that have passed through
# them: fourth moments would lose more than six digits.
_LEAST_VARIANCE_SHARE = 1e-3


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
def _pattern_entropies(patterns: Integers, draw: SegmentDraw) -> Series:
    """Each segment's permutation entropy, from the counts of each pattern up to its two ends."""
    held, entropies = draw.width - 2, np.full(len(draw.starts), np.nan)
    if held < _FEWEST_PATTERNS:
        return entropies
    counts, first, last = np.zeros(_PATTERNS, np.int64), 0, 0
    scale = 1 / (held * np.log(_PATTERNS))
    for segment, start in enumerate(draw.starts):
        for pattern in patterns[last : start + held]:
            counts[np.uint64(pattern)] += 1
        for pattern in patterns[first:start]:
            counts[np.uint64(pattern)] -= 1
        first, last = start, start + held
        entropy = draw.logarithms[held]
        for pattern in range(_PATTERNS):
            entropy -= draw.logarithms[np.uint64(counts[pattern])]
        entropies[segment] = min(entropy * scale, 1.0)
    return entropies


class _Frame(NamedTuple):
    """Sums over a stretch of `values`, which are the samples less one of them, so whole numbers stay exact."""

    values: Writable[Series]
    backwards: Writable[Series]  # the values, last first
    products: Writable[Series]  # of the values at each lag, from 0
    powers: Writable[Series]  # the sums of the first, third and fourth; the largest sum of squares so far


@kernel(reorder=True)
def _restart(frame: _Frame, x: Series, start: int, width: int) -> None:
    """Sum up the segment at `start`, and prepare the values as far as the frame may slide from there."""
    values, backwards, products, powers = frame
    rest = x[start : start + len(values)]
    for i in range(len(rest)):
        values[i] = backwards[len(values) - 1 - i] = rest[i] - rest[width // 2]
    first = third = fourth = 0.0
    for i in range(width):
        first += values[i]
        third += values[i] ** 3
        fourth += values[i] ** 4
    for lag in range(len(products)):
        products[lag] = dot(values[lag:width], values)
    powers[0], powers[1], powers[2], powers[3] = first, third, fourth, products[0]


@kernel
def _slide(frame: _Frame, start: int, width: int) -> None:
    """Move the frame on by one sample, from `start`."""
    values, backwards, products, powers = frame
    leaving, entering = values[start:], backwards[len(values) - 1 - start - width :]
    old, new = leaving[0], entering[0]
    for lag in range(len(products)):
        products[lag] += new * entering[lag] - old * leaving[lag]
    powers[0] += new - old
    powers[1] += new**3 - old**3
    powers[2] += new**4 - old**4
    powers[3] = max(powers[3], products[0])


@kernel
def _correlations(frame: _Frame, start: int, width: int) -> tuple[float, float, float]:
    """The autocorrelations at lags 1 and 2, and their first zero; NaN if it is beyond the frame's lags."""
    values, backwards, products, powers = frame
    heads, tails = values[start:], backwards[len(values) - start - width :]
    # Covariances are scaled by width^2, which keeps them whole. `ends` sums the samples without a partner.
    whole, ends = powers[0], 0.0
    energy = before = width * (width * products[0] - whole * whole)
    first = second = crossing = np.nan
    for lag in range(1, len(products)):
        ends += heads[np.uint64(lag - 1)] + tails[np.uint64(lag - 1)]
        covariance = width * (width * products[np.uint64(lag)] + whole * ends) - (width + lag) * whole * whole
        first, second = covariance if lag == 1 else first, covariance if lag == 2 else second
        if covariance < 0 and np.isnan(crossing):
            crossing = lag - covariance / (covariance - before)
        if lag >= 2 and not np.isnan(crossing):
            break
        before = covariance
    return first / energy, second / energy, crossing


@kernel
def _moments(frame: _Frame, width: int) -> tuple[float, float, float, float]:
    """The mean of the frame's values, and their SD, skewness and kurtosis."""
    level, second = frame.powers[0] / width, frame.products[0] / width
    third, fourth = frame.powers[1] / width, frame.powers[2] / width
    spread = second - level**2
    return (
        level,
        np.sqrt(spread * width / (width - 1)),
        (third - 3 * level * second + 2 * level**3) / (spread * np.sqrt(spread)),
        (fourth - 4 * level * third + 6 * level**2 * second - 3 * level**4) / spread**2,
    )


@operation
def segment_statistics(x: Series, patterns: Integers, draw: SegmentDraw) -> Matrix:
    """A column for each segment, and a row for each statistic in the order of `Scatter`."""
    width, table = draw.width, np.empty((8, len(draw.starts)))
    reach, lags = min(len(x), 4 * width), min(width // 2 + 2, width, _MOST_LAGS)
    frame = _Frame(np.empty(reach), np.empty(reach), np.empty(lags), np.empty(4))
    entropies = _pattern_entropies(patterns, draw)
    origin = position = -len(x)
    for segment, start in enumerate(draw.starts):
        near = start - position < width and start + width - origin <= reach
        for step in range(position - origin, start - origin if near else 0):
            _slide(frame, step, width)
        position = start
        if (
            not near
            or frame.products[0] - frame.powers[0] ** 2 / width < _LEAST_VARIANCE_SHARE * frame.powers[3]
        ):
            _restart(frame, x, start, width)
            origin = start
        level, spread, table[2, segment], table[3, segment] = _moments(frame, width)
        table[0, segment], table[1, segment] = x[origin + width // 2] + level, spread
        table[4, segment] = entropies[segment]
        table[5, segment], table[6, segment], crossing = _correlations(frame, start - origin, width)
        late = np.isnan(crossing) and spread > 0
        table[7, segment] = zero_crossing_time(x[start : start + width]) if late else crossing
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

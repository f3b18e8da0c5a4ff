"""The time scale at which the fluctuations of a walk change from one power law to another."""

import numpy as np

from hcts.kernels import Series, Share, kernel, operation

from ..primitives.statistics import dot, minimum, order_key, round_half_away
from ..scaling.detrending import ROUNDING
from ..scaling.exponents import LogPlot, log_plot
from ..scaling.scales import Scales

_FEWEST_SCALES, _FEWEST_SCALES_CLASSIC = 8, 6
_TIED = 1e-9


@operation
def thinned_length(n: int, stride: int) -> int:
    """How many of n samples `every_nth` keeps."""
    return (n + stride - 1) // stride


@operation
def paired_starts(x: Series) -> Series:
    """The first sample of each complete pair."""
    starts = np.empty(len(x) // 2)
    for i in range(len(starts)):
        starts[i] = x[2 * i]
    return starts


@kernel
def _range_about_slope(walk: Series, times: Series, start: int, length: int, slope: float) -> float:
    # Comparisons of integers vectorise, and so do times that are looked up and not converted.
    least, greatest = 2**63 - 1, -(2**63 - 1)
    for t in range(length):
        key = order_key(int(np.float64(walk[np.uint64(start + t)] - slope * times[t]).view(np.int64)))
        least, greatest = min(least, key), max(greatest, key)
    return np.int64(order_key(greatest)).view(np.float64) - np.int64(order_key(least)).view(np.float64)


@operation
def detrended_ranges(walk: Series, scales: Scales) -> LogPlot:
    """At each scale, the root mean square range of the complete segments about their lines.

    This is `fluctuation_function` for ranges and degree 1, several times faster: running sums give each
    slope, and a range needs no intercept.
    """
    n = len(walk)
    sums, double_sums, times = np.zeros(n + 1), np.zeros(n + 1), np.empty(n)
    once = twice = 0.0
    for t in range(n):
        twice += once + walk[t] / 2
        once += walk[t]
        sums[t + 1], double_sums[t + 1], times[t] = once, twice, t
    sizes, floor = np.empty(len(scales.lengths)), ROUNDING * dot(walk, walk) / n
    for scale in range(len(sizes)):
        length, squares, start = scales.lengths[scale], 0.0, 0
        gain = 12 / (length * (length * length - 1.0))
        while start + length <= n:
            first, stop = np.uint64(start), np.uint64(start + length)
            tilt = length / 2 * (sums[stop] + sums[first]) - (double_sums[stop] - double_sums[first])
            extent = _range_about_slope(walk, times, start, length, gain * tilt)
            squares, start = squares + extent * extent, start + length
        sizes[scale] = np.sqrt(max(squares * length / start, floor))
    return log_plot(scales, sizes)


@operation
def _growing_errors(plot: LogPlot, backwards: bool) -> Series:
    """For each point, the squared error of the line through it and all before it (or after it)."""
    x, y, errors = plot.log_scales, plot.log_sizes, np.empty(len(plot.log_sizes))
    origin = len(x) - 1 if backwards else 0
    sx = sy = sxx = sxy = syy = 0.0
    for seen in range(1, len(x) + 1):
        at = len(x) - seen if backwards else seen - 1
        dx, dy, share = x[at] - x[origin], y[at] - y[origin], 1 / seen
        sx, sy, sxx, sxy, syy = sx + dx, sy + dy, sxx + dx * dx, sxy + dx * dy, syy + dy * dy
        joint = sxy - sx * sy * share
        errors[at] = max(syy - sy * sy * share - joint * joint / (sxx - sx * sx * share), 0.0)
    return errors


@operation
def _best_share(plot: LogPlot, fewest: int, by_norm: bool) -> float:
    count, short, long = len(plot.log_sizes), _growing_errors(plot, False), _growing_errors(plot, True)
    errors = np.empty(count - 2 * fewest + 1)
    for i in range(len(errors)):
        at = fewest + i - 1
        errors[i] = np.sqrt(short[at]) + np.sqrt(long[at]) if by_norm else short[at] + long[at]
    good_enough = minimum(errors) * (1 + _TIED)
    for i in range(len(errors)):
        if errors[i] <= good_enough:
            return (fewest + i) / count
    return np.nan


@operation
def first_regime_share(plot: LogPlot) -> Share:
    """The share of the time scales that follow the first of two power laws.

    Two lines share one scale, each covers a quarter of all and at least eight, and their squared errors
    have the least sum.
    """
    fewest = max(_FEWEST_SCALES, round_half_away(len(plot.log_sizes) / 4))
    return _best_share(plot, fewest, False) if len(plot.log_sizes) >= 2 * fewest else np.nan


@operation
def first_regime_share_by_norm(plot: LogPlot) -> Share:
    """The share of the time scales that follow the first of two power laws; 0 if there are under twelve.

    Two lines share one scale, each covers at least six, and the norms of their errors have the least sum.
    """
    fewest = _FEWEST_SCALES_CLASSIC
    return _best_share(plot, fewest, True) if len(plot.log_sizes) >= 2 * fewest else 0.0

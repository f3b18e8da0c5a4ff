"""Single exponents that say how rough or persistent a series is."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Series, operation
from hcts.kernels.special import log_in_place

from ..primitives.regression import fit_line
from .detrending import linear_variances
from .scales import Scales


class LogPlot(NamedTuple):
    log_scales: Series
    log_sizes: Series


@operation
def log_plot(scales: Scales, sizes: Series) -> LogPlot:
    """The logarithms of the scales and of the sizes measured at them, where those are positive."""
    log_scales, kept, count = np.empty(len(sizes)), np.empty(len(sizes)), 0
    for scale in range(len(sizes)):
        log_scales[count], kept[count] = scales.logarithms[scale], sizes[scale]
        count += sizes[scale] > 0
    return LogPlot(log_scales[:count], log_in_place(kept[:count]))


@operation
def _growth_exponent(scales: Scales, sizes: Series) -> float:
    plot = log_plot(scales, sizes)
    return fit_line(plot.log_scales, plot.log_sizes).slope


@operation(min_length=5)
def detrended_fluctuation_exponent(walk: Series, scales: Scales, count_remainder: bool = False) -> float:
    """The exponent of detrended fluctuation analysis: 0.5 for white noise, 1.5 for a random walk.

    The slope of ln F(s) on ln s, where F is the root mean square of the running total about a line in each
    segment of s samples (Peng et al., Phys. Rev. E 49:1685, 1994). Scales where F is 0 are left out. With
    `count_remainder`, the samples after the last segment count as fitted exactly.
    """
    variances = linear_variances(walk, scales)
    if count_remainder:
        for scale in range(len(variances)):
            variances[scale] *= 1 - len(walk) % scales.lengths[scale] / len(walk)
    return _growth_exponent(scales, variances) / 2


@operation(min_length=4)
def rescaled_range_exponent(x: Series, scales: Scales) -> float:
    """Hurst's exponent from the rescaled range: higher if departures from the mean persist.

    The slope of ln mean(R / S) on ln s. R is the range of the running total of a segment's deviations from
    its mean and S their root mean square; flat segments have no ratio. Hurst, Trans. ASCE 116:770, 1951.
    """
    ratios = np.empty(len(scales.lengths))
    for scale in range(len(ratios)):
        length, summed, count = scales.lengths[scale], 0.0, 0
        for start in range(0, len(x) - length + 1, length):
            # Measured from its first sample, a flat segment is exactly zero.
            origin, rise = x[start], 0.0
            for i in range(length):
                rise += x[np.uint64(start + i)] - origin
            walk = highest = lowest = squares = 0.0
            for i in range(length):
                deviation = (x[np.uint64(start + i)] - origin) - rise / length
                walk, squares = walk + deviation, squares + deviation * deviation
                highest, lowest = max(highest, walk), min(lowest, walk)
            summed += (highest - lowest) * np.sqrt(length / squares) if squares > 0 else 0.0
            count += squares > 0
        ratios[scale] = summed / count
    return _growth_exponent(scales, ratios)

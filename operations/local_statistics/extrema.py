"""The highest and the lowest value of each stretch of a series."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, Share, operation, sort_in_place

from ..primitives.curve_shape import sign_changes
from ..primitives.order import median
from ..primitives.probability import normal_quantile
from ..primitives.statistics import mean, mean_and_deviation


class Extrema(NamedTuple):
    """A trough's depth is its magnitude. The extreme is whichever of peak and trough is further from 0."""

    meanrat: float  # mean peak over mean trough depth
    medianrat: float  # median peak over median trough depth
    minmax: float  # lowest peak, in Gaussian peaks
    minabsmin: NonNegative  # least trough depth, in Gaussian peaks
    minmaxonminabsmin: float  # lowest peak over least trough depth
    meanmax: float  # mean peak, in Gaussian peaks
    meanabsmin: NonNegative  # mean trough depth, in Gaussian peaks
    meanext: float  # mean extreme, in Gaussian peaks
    medianmax: float  # median peak, in Gaussian peaks
    medianabsmin: NonNegative  # median trough depth, in Gaussian peaks
    medianext: float  # median extreme, in Gaussian peaks
    stdmax: NonNegative  # SD of the peaks
    stdmin: NonNegative  # SD of the troughs
    stdext: NonNegative  # SD of the extremes
    zcext: Share  # how often the extreme changes sign
    meanabsext: NonNegative  # mean magnitude of the extremes, in Gaussian peaks
    medianabsext: NonNegative  # median magnitude of the extremes, in Gaussian peaks
    diffmaxabsmin: NonNegative  # mean gap between peak and trough depth
    uord: Correlation  # mean sign of the extremes
    maxmaxmed: float  # highest peak over median peak
    minminmed: float  # lowest trough over median trough
    maxabsext: NonNegative  # greatest magnitude of an extreme over the median one


@operation
def segment_width(n: int, count: int) -> int:
    """The width of `count` equal segments of n samples."""
    return n // count


@operation
def gaussian_peak(width: int) -> float:
    """The expected greatest of `width` standard normal values, by Blom's approximation."""
    return normal_quantile((width - 0.375) / (width + 0.25)) if width > 1 else np.nan


@operation(min_length=2)
def local_extrema(x: Series, width: int, unit: float) -> Extrema | None:
    """The peaks and troughs of successive stretches of the series.

    `unit` is the Gaussian peak for their width, which makes different widths comparable. A last stretch
    that is short is left out, and so is one that ends in exactly 0, which hctsa takes for padding.
    """
    count = (len(x) - (x[-1] == 0)) // width if width > 1 else 0
    if count == 0:
        return None
    table = np.empty((5, count))
    peaks, troughs, depths, extremes, magnitudes = table[0], table[1], table[2], table[3], table[4]
    gaps = signs = 0.0
    for i in range(count):
        stretch = x[i * width :]
        peak = trough = stretch[0]
        for t in range(1, width):
            peak, trough = max(peak, stretch[np.uint64(t)]), min(trough, stretch[np.uint64(t)])
        extreme = trough if abs(trough) > peak else peak
        peaks[i], troughs[i], depths[i] = peak, trough, abs(trough)
        extremes[i], magnitudes[i] = extreme, abs(extreme)
        gaps += abs(peak - abs(trough))
        signs += (extreme > 0) - (extreme < 0)

    changes = sign_changes(extremes, 0.0)
    for row in range(len(table)):
        sort_in_place(table[row])
    (mean_peak, peak_spread), mean_depth = mean_and_deviation(peaks), mean(depths)
    mean_extreme, extreme_spread = mean_and_deviation(extremes)
    median_peak, median_depth, median_magnitude = median(peaks), median(depths), median(magnitudes)
    return Extrema(
        meanrat=mean_peak / mean_depth,
        medianrat=median_peak / median_depth,
        minmax=peaks[0] / unit,
        minabsmin=depths[0] / unit,
        minmaxonminabsmin=peaks[0] / depths[0],
        meanmax=mean_peak / unit,
        meanabsmin=mean_depth / unit,
        meanext=mean_extreme / unit,
        medianmax=median_peak / unit,
        medianabsmin=median_depth / unit,
        medianext=median(extremes) / unit,
        stdmax=peak_spread,
        stdmin=mean_and_deviation(troughs)[1],
        stdext=extreme_spread,
        zcext=changes / count,
        meanabsext=mean(magnitudes) / unit,
        medianabsext=median_magnitude / unit,
        diffmaxabsmin=gaps / count,
        uord=signs / count,
        maxmaxmed=peaks[-1] / median_peak,
        minminmed=troughs[0] / median(troughs),
        maxabsext=magnitudes[-1] / median_magnitude,
    )

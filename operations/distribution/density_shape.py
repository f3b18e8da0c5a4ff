"""The shape of the smoothed density, and how well simple curves describe it."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, Share, operation
from hcts.kernels.special import log_in_place

from ..primitives.autocorrelation import autocorrelations
from ..primitives.curve_fitting import CurveFit
from ..primitives.density import Density
from ..primitives.order import count_up_to
from ..primitives.significance import runs_test
from ..primitives.statistics import dot, maximum, total

# A peak counts if the second difference of the density is below minus this.
_LEAST_SHARPNESS = 0.0002


class DensityShape(NamedTuple):
    npeaks: int  # number of distinct peaks
    max: NonNegative  # greatest height
    entropy: float  # differential entropy, in nats
    asym: NonNegative  # mass above the mean over that below
    plsym: NonNegative  # total rise and fall below the mean over that above


class DensityAtLevel(NamedTuple):
    ncross: int  # how often it crosses that height
    area: NonNegative  # mass where it is lower


class FitQuality(NamedTuple):
    r2: float  # share of the variance explained
    adjr2: float  # that share, adjusted for the number of parameters
    rmse: NonNegative  # root mean square error
    resAC1: Correlation  # autocorrelation of the residuals at lag 1
    resAC2: Correlation  # autocorrelation of the residuals at lag 2
    resruns: Share  # p-value of the runs test on the residuals


@operation
def _rise_and_fall(heights: Series) -> float:
    travel = 0.0
    for i in range(1, len(heights)):
        travel += abs(heights[i] - heights[i - 1])
    return travel


@operation
def describe_density(density: Density, centre: float) -> DensityShape:
    """The shape of the smoothed distribution of the values."""
    points, heights = density
    peaks, logarithms = 0, np.empty(len(heights))
    for i in range(1, len(heights) - 1):
        rise, fall = heights[i] - heights[i - 1], heights[i] - heights[i + 1]
        peaks += (rise * fall > 0) & (rise + fall > _LEAST_SHARPNESS)
    for i in range(len(heights)):
        logarithms[i] = heights[i] if heights[i] > 0 else 1.0
    below, above = heights[: count_up_to(points, centre, False)], heights[count_up_to(points, centre, True) :]
    return DensityShape(
        npeaks=peaks,
        max=maximum(heights),
        entropy=-dot(heights, log_in_place(logarithms)) * (points[1] - points[0]),
        asym=total(above) / total(below),
        plsym=_rise_and_fall(below) / _rise_and_fall(above),
    )


@operation
def density_at_level(density: Density, level: float) -> DensityAtLevel:
    """The smoothed distribution, held against a height."""
    points, heights = density
    crossings, lower = 0, 0.0
    for i in range(len(heights)):
        crossings += i > 0 and (heights[i] - level) * (heights[i - 1] - level) < 0
        lower += heights[i] if heights[i] < level else 0.0
    return DensityAtLevel(crossings, lower * (points[1] - points[0]))


@operation
def density_travel(density: Density, centre: float, distance: float) -> NonNegative:
    """The total rise and fall of the smoothed distribution near a centre, times the grid's spacing."""
    points, heights = density
    near = heights[
        count_up_to(points, centre - distance, True) : count_up_to(points, centre + distance, False)
    ]
    return _rise_and_fall(near) * (points[1] - points[0])


@operation
def judge_fit(fit: CurveFit) -> FitQuality:
    """How well a curve fits, and whether its residuals look random."""
    correlations = autocorrelations(fit.residuals, 2)
    first, second = (correlations[1], correlations[2]) if len(correlations) > 2 else (np.nan, np.nan)
    return FitQuality(fit.r2, fit.adjr2, fit.rmse, first, second, runs_test(fit.residuals))

"""Robust lines through fluctuations against scale, on logarithmic axes."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, Share, operation

from ..primitives.autocorrelation import autocorrelation_at
from ..primitives.regression import fit_line
from ..primitives.robust_regression import fit_robust_line
from ..primitives.statistics import dot, mean, minimum, position_of, round_half_away, standard_deviation
from .exponents import LogPlot

_FEWEST_SCALES = 8


class PowerLaw(NamedTuple):
    linfitint: float  # intercept of the line
    alpha: float  # its slope, the scaling exponent
    se1: NonNegative  # standard error of the intercept
    se2: NonNegative  # standard error of the slope
    ssr: NonNegative  # mean squared residual
    resac1: Correlation  # autocorrelation of the residuals


class Crossover(NamedTuple):
    logtausplit: float  # logarithm of the scale at which two lines best meet
    prop_r1: Share  # share of the scales up to there
    ratsplitminerr: NonNegative  # squared error of those two lines, over that of one
    meanssr: NonNegative  # mean squared error of two lines, over all places to meet
    stdssr: NonNegative  # SD of that error
    alpharat: float  # exponent at short scales over that at long scales
    short: PowerLaw
    long: PowerLaw


@operation
def _fit(log_scales: Series, log_sizes: Series) -> PowerLaw:
    line = fit_robust_line(log_scales, log_sizes)
    error = dot(line.residuals, line.residuals) / len(log_sizes)
    memory = autocorrelation_at(line.residuals, 1)
    return PowerLaw(line.intercept, line.slope, line.intercept_error, line.slope_error, error, memory)


@operation
def robust_power_law(plot: LogPlot, fewest: int = _FEWEST_SCALES) -> PowerLaw | None:
    """A power law fitted robustly to the size of fluctuations against their time scale."""
    return _fit(plot.log_scales, plot.log_sizes) if len(plot.log_sizes) >= fewest else None


@operation
def _squared_error(x: Series, y: Series) -> float:
    line, error = fit_line(x, y), 0.0
    for i in range(len(x)):
        error += (y[i] - line.intercept - line.slope * x[i]) ** 2
    return error


@operation
def scaling_crossover(plot: LogPlot, single: PowerLaw) -> Crossover | None:
    """Two power laws, for short and for long time scales, that meet where they fit best.

    They share one scale, and each covers about a quarter of all or more, and at least eight.
    """
    x, y, count = plot.log_scales, plot.log_sizes, len(plot.log_sizes)
    fewest = max(_FEWEST_SCALES, round_half_away(count / 4))
    if count < 2 * fewest:
        return None
    errors = np.empty(count - 2 * fewest + 1)
    for i in range(len(errors)):
        at = fewest + i - 1
        errors[i] = (_squared_error(x[: at + 1], y[: at + 1]) + _squared_error(x[at:], y[at:])) / count
    least = minimum(errors)
    at = fewest + position_of(errors, least) - 1
    short, long = _fit(x[: at + 1], y[: at + 1]), _fit(x[at:], y[at:])
    return Crossover(
        logtausplit=x[at],
        prop_r1=(at + 1) / count,
        ratsplitminerr=least / single.ssr,
        meanssr=mean(errors),
        stdssr=standard_deviation(errors),
        alpharat=short.alpha / long.alpha,
        short=short,
        long=long,
    )

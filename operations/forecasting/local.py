"""Forecasts of each sample from the few before it. An error is the forecast less the sample."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.curve_fitting import CurveFit, fit_curve
from ..primitives.curves import Curve
from ..primitives.embedding import delay_coordinates
from ..primitives.residuals import analyse_residuals
from ..primitives.statistics import extremes, mean, position_of, standard_deviation
from ..primitives.transforms import evenly_spaced


class SpanCurves(NamedTuple):
    stde: Series
    sws: Series
    swm: Series
    ac1: Series
    ac2: Series


class SpanTrend(NamedTuple):
    chn: float  # mean change per step, over the range
    meansgndiff: float  # share of steps up, less that of steps down
    stdn: NonNegative  # SD over the range
    peakpos: int  # the span with the greatest value if it falls overall, or else with the least
    peaksize: float  # the value at that span, over the mean


@operation(reorder=True)
def local_trend_errors(x: Series, span: int, follow_slope: bool) -> Series:
    """The errors of forecasting by the mean of the last `span` samples, or by the line through them.

    Both are weighted means, taken here of differences so that a flat stretch has errors of exactly 0.
    The cost is n times the span.
    """
    later = x[span:]
    errors = np.zeros(len(later))
    for k in range(span):
        weight = 1 / span
        if follow_slope and span > 1:
            weight = (6 * k + 2 - 2 * span) / (span * (span - 1))
        elif follow_slope:
            # The line through one point is taken to pass through the origin, one step before it.
            for t in range(len(later)):
                errors[t] = x[t]
        earlier = x[k:]
        for t in range(len(later)):
            errors[t] += weight * (earlier[t] - later[t])
    return errors


@operation
def local_median_errors(x: Series, span: int) -> Series:
    """The errors of forecasting by the median of the last `span` samples."""
    # A bubble sort of whole rows has no branches, and sorts the past of every sample at once.
    past = delay_coordinates(x[:-1], 1, span)
    for last in range(span - 1, max(span // 2 - 2, 0), -1):
        for row in range(last):
            low, high = past[row], past[row + 1]
            for t in range(len(low)):
                low[t], high[t] = min(low[t], high[t]), max(low[t], high[t])
    later, low, high = x[span:], past[(span - 1) // 2], past[span // 2]
    errors = np.empty(len(low))
    for t in range(len(low)):
        errors[t] = (low[t] + high[t]) / 2 - later[t]
    return errors


@operation
def errors_over_spans(x: Series, longest: int) -> SpanCurves | None:
    """Statistics of the local mean's errors, for each span from 1 to `longest`."""
    curves = np.empty((5, longest))
    for i in range(longest):
        errors = analyse_residuals(local_trend_errors(x, i + 1, False), np.nan)
        if errors is None:
            return None
        curves[0, i], curves[1, i], curves[2, i] = errors.stde, errors.sws, errors.swm
        curves[3, i], curves[4, i] = errors.ac1, errors.ac2
    return SpanCurves(curves[0], curves[1], curves[2], curves[3], curves[4])


@operation(min_length=2)
def span_trend(curve: Series) -> SpanTrend | None:
    """How a statistic of the errors changes as forecasts average over more samples."""
    least, greatest = extremes(curve)
    if np.isnan(mean(curve)) or least == greatest:
        return None
    steps, rises = len(curve) - 1, 0.0
    for i in range(steps):
        rises += np.sign(curve[i + 1] - curve[i])
    peak = greatest if curve[-1] < curve[0] else least
    return SpanTrend(
        chn=(curve[-1] - curve[0]) / steps / (greatest - least),
        meansgndiff=rises / steps,
        stdn=standard_deviation(curve) / (greatest - least),
        peakpos=position_of(curve, peak) + 1,
        peaksize=peak / mean(curve),
    )


@operation(min_length=4)
def span_decay(curve: Series) -> CurveFit:
    """The curve a e^(b span) + c through a statistic of the errors."""
    (least, greatest), spans = extremes(curve), evenly_spaced(1, len(curve), len(curve))
    return fit_curve(Curve.EXPONENTIAL_PLUS_CONSTANT, spans, curve, greatest - least, -0.5, least)

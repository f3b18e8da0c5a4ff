"""How a walker's path compares with the series that it chased."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, Share, operation

from ..primitives.autocorrelation import autocorrelation_at, autocorrelations_to_zero
from ..primitives.curve_shape import crossing_share, zero_crossing
from ..primitives.order import median
from ..primitives.segments import equal_segments, relative_spread, segment_deviations
from ..primitives.significance import runs_test
from ..primitives.statistics import mean_and_deviation, total_distance

_SEGMENTS = 5


class WalkerRange(NamedTuple):
    w_mean: float  # its mean position
    w_median: float  # its median position
    w_std: NonNegative  # SD of its position
    w_min: float  # its lowest position
    w_max: float  # its highest position
    w_propzcross: Share  # share of its steps that cross zero
    sw_meanabsdiff: NonNegative  # its mean distance from the series
    sw_stdrat: NonNegative  # its SD over that of the series
    sw_minrat: float  # its minimum over that of the series
    sw_maxrat: float  # its maximum over that of the series


class WalkerMemory(NamedTuple):
    w_ac1: Correlation  # its autocorrelation at lag 1
    w_ac2: Correlation  # its autocorrelation at lag 2
    w_tau: NonNegative  # the lag at which its autocorrelation crosses zero
    sw_taudiff: float  # the lag at which the series' autocorrelation crosses zero, less its own
    sw_ac1rat: float  # its autocorrelation at lag 1 over that of the series


class WalkerErrors(NamedTuple):
    sw_propcross: Share  # share of its steps that cross the series
    res_runstest: Share  # p-value of the runs test on its errors
    res_swss5_1: NonNegative  # how much the SD of its errors differs between fifths of the series
    res_ac1: Correlation  # autocorrelation of its errors at lag 1


@operation(min_length=3)
def walker_range(path: Series, ordered_path: Series, x: Series, ordered: Series) -> WalkerRange:
    """Where a simulated walker goes as it chases the series."""
    level, spread = mean_and_deviation(path)
    return WalkerRange(
        w_mean=level,
        w_median=median(ordered_path),
        w_std=spread,
        w_min=ordered_path[0],
        w_max=ordered_path[-1],
        w_propzcross=crossing_share(path, 0.0),
        sw_meanabsdiff=total_distance(path, x) / len(x),
        sw_stdrat=spread / mean_and_deviation(x)[1],
        sw_minrat=ordered_path[0] / ordered[0],
        sw_maxrat=ordered_path[-1] / ordered[-1],
    )


@operation(min_length=3)
def walker_memory(path: Series, series_correlation: float, series_time: float) -> WalkerMemory:
    """How smoothly a simulated walker moves as it chases the series."""
    correlations = autocorrelations_to_zero(path, 2)
    time = zero_crossing(correlations)
    return WalkerMemory(
        w_ac1=correlations[1],
        w_ac2=correlations[2],
        w_tau=time,
        sw_taudiff=series_time - time,
        sw_ac1rat=correlations[1] / series_correlation,
    )


@operation(min_length=_SEGMENTS)
def walker_errors(path: Series, x: Series) -> WalkerErrors:
    """How a simulated walker misses the series that it chases."""
    errors = np.empty(min(len(path), len(x)))
    for t in range(len(errors)):
        errors[t] = path[t] - x[t]
    return WalkerErrors(
        sw_propcross=crossing_share(errors, 0.0),
        res_runstest=runs_test(errors),
        res_swss5_1=relative_spread(segment_deviations(equal_segments(errors, _SEGMENTS)), errors),
        res_ac1=autocorrelation_at(errors, 1),
    )

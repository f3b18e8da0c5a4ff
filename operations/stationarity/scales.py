"""Whether stationarity depends on how finely the series is cut."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Writable, kernel, operation

from ..primitives.autocorrelation import decorrelation_time
from ..primitives.statistics import dot, mean, shape_moments
from ..primitives.transforms import centred
from .random_segments import level_and_scatter


class ScaleDependence(NamedTuple):
    stdmean: NonNegative  # for the mean
    stdstd: NonNegative  # for the SD
    stdskew: NonNegative  # for the skewness
    stdkurt: NonNegative  # for the kurtosis
    stdac1: NonNegative  # for the autocorrelation at lag 1
    stdac2: NonNegative  # for the autocorrelation at lag 2
    stdactaug: NonNegative  # for the autocorrelation at the whole series' first negative lag
    stdactaul: NonNegative  # for the first negative autocorrelation
    stdtaul: NonNegative  # for the lag of the first negative autocorrelation


_STATISTICS = len(ScaleDependence._fields)


@kernel
def _describe(segment: Series, lag: int, statistics: Writable[Series]) -> None:
    deviations, found = centred(segment), decorrelation_time(segment)
    energy = dot(deviations, deviations)
    statistics.fill(np.nan)
    statistics[0], statistics[1] = mean(segment), np.sqrt(energy / (len(segment) - 1))
    if found is not None:
        statistics[2], statistics[3] = shape_moments(segment)
        for place, shift in enumerate((1, 2, lag, int(found))):
            if shift < len(segment):
                statistics[4 + place] = dot(deviations[shift:], deviations) / energy
        statistics[8] = int(found)


@operation
def scale_dependence(x: Series, lag: int, most_segments: int) -> ScaleDependence | None:
    """How much the scatter of a statistic among segments changes with their number.

    The series is cut into 2 to `most_segments` equal segments. Each cut gives the statistic's SD among the
    segments that have it, and the result is the SD of these SDs. Segments need three samples.
    """
    if len(x) < 3 * most_segments:
        return None
    table, scatters = np.empty((_STATISTICS, most_segments)), np.empty((_STATISTICS, most_segments - 1))
    row = np.empty(_STATISTICS)
    for count in range(2, most_segments + 1):
        width = len(x) // count
        for segment in range(count):
            _describe(x[segment * width : (segment + 1) * width], lag, row)
            for statistic in range(_STATISTICS):
                table[statistic, segment] = row[statistic]
        for statistic in range(_STATISTICS):
            scatters[statistic, count - 2] = level_and_scatter(table[statistic, :count])[1]
    for statistic in range(_STATISTICS):
        row[statistic] = level_and_scatter(scatters[statistic])[1]
    return ScaleDependence(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8])

"""Whether stationarity depends on how finely the series is cut."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Writable, kernel, operation

from ..primitives.autocorrelation import PADDING, four_lag_products
from ..primitives.statistics import dot, mean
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


@kernel(reorder=True)
def _describe(segment: Series, lag: int, deviations: Writable[Series], statistics: Writable[Series]) -> None:
    """Fill in the statistics of one segment. `deviations` is room to work in."""
    n, level = len(segment), mean(segment)
    second = third = fourth = 0.0
    for i in range(n):
        deviations[i] = deviation = segment[i] - level
        second += deviation**2
        third += deviation**3
        fourth += deviation**4
    for i in range(n, n + PADDING):
        deviations[i] = 0.0
    first_negative, negative = np.nan, np.nan
    one, two, _, _ = block = four_lag_products(deviations, n, 1)
    for start in range(1, n if second > 0 else 0, 4):
        block = four_lag_products(deviations, n, start) if start > 1 else block
        for step in range(3, -1, -1):
            first_negative, negative = (
                (start + step, block[step]) if block[step] < 0 else (first_negative, negative)
            )
        if negative < 0:
            break
    statistics[0], statistics[1] = level, np.sqrt(second / (n - 1))
    statistics[2], statistics[3] = np.sqrt(n / second) * third / second, n * fourth / second**2
    statistics[4], statistics[5] = one / second, two / second
    statistics[6] = dot(deviations[lag:n], deviations) / second if lag < n else np.nan
    statistics[7], statistics[8] = negative / second, first_negative


@operation(max_length=100_000)
def scale_dependence(x: Series, lag: int, most_segments: int) -> ScaleDependence | None:
    """How much the scatter of a statistic among segments changes with their number.

    The series is cut into 2 to `most_segments` equal segments. Each cut gives the statistic's SD among the
    segments that have it, and the result is the SD of these SDs. Segments need three samples.
    Time grows as the length times the lag of the first negative autocorrelation.
    """
    if len(x) < 3 * most_segments:
        return None
    table, scatters = np.empty((_STATISTICS, most_segments)), np.empty((_STATISTICS, most_segments - 1))
    row, deviations = np.empty(_STATISTICS), np.empty(len(x) + PADDING)
    for count in range(2, most_segments + 1):
        width = len(x) // count
        for segment in range(count):
            _describe(x[segment * width : (segment + 1) * width], lag, deviations, row)
            for statistic in range(_STATISTICS):
                table[statistic, segment] = row[statistic]
        for statistic in range(_STATISTICS):
            scatters[statistic, count - 2] = level_and_scatter(table[statistic, :count])[1]
    for statistic in range(_STATISTICS):
        row[statistic] = level_and_scatter(scatters[statistic])[1]
    return ScaleDependence(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8])

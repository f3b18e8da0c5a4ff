"""Cutting a series into segments, one to a row, and comparing them. A remainder at the end is dropped."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hcts.kernels import Matrix, NonNegative, Series, kernel, operation

from .embedding import delay_coordinates
from .statistics import mean, mean_and_deviation


class Drift(NamedTuple):
    m: NonNegative  # SD of the segments' means
    s: NonNegative  # SD of the segments' SDs


@operation
def sliding_windows(x: Series, width: int, step: int) -> Matrix:
    """Every run of `width` samples that starts at a multiple of `step`."""
    count = (len(x) - width) // step + 1 if 1 <= width <= len(x) and step >= 1 else 0
    return delay_coordinates(x[: (count - 1) * step + width], step, count)


@operation
def equal_segments(x: Series, count: int) -> Matrix:
    """So many adjoining segments; none if there are fewer samples than that."""
    width = len(x) // max(count, 1)
    return sliding_windows(x[: count * width], width, width)


@kernel
def each_segment(statistic: Callable[[Series], float], segments: Matrix) -> Series:
    """A statistic of every row."""
    values = np.empty(len(segments))
    for row in range(len(segments)):
        values[row] = statistic(segments[row])
    return values


@operation
def segment_means(segments: Matrix) -> Series:
    """The mean of each segment."""
    return each_segment(mean, segments)


@operation
def segment_deviations(segments: Matrix) -> Series:
    """The standard deviation of each segment."""
    deviations = np.empty(len(segments))
    for row in range(len(segments)):
        deviations[row] = mean_and_deviation(segments[row])[1]
    return deviations


@operation
def relative_spread(values: Series, x: Series) -> NonNegative:
    """The standard deviation of some statistics of a series, over that of the series."""
    return mean_and_deviation(values)[1] / mean_and_deviation(x)[1]


@operation
def segment_drift(x: Series, count: int) -> Drift | None:
    """How much equal segments differ in level and in spread, relative to the SD of the whole.

    That of the means is StatAv (Pincus et al., Am. J. Physiol. 264:R638, 1993). Each needs two samples.
    """
    if len(x) < 2 * count:
        return None
    segments = equal_segments(x, count)
    return Drift(
        relative_spread(segment_means(segments), x), relative_spread(segment_deviations(segments), x)
    )

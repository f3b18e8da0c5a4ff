"""Summaries of a handful of estimates, such as one from each segment."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.order import interquartile_range, median, mode, sort
from ..primitives.statistics import dot, mean, standard_deviation, total


class Summary(NamedTuple):
    mean: float  # their mean
    median: float  # their median
    mode: float  # the commonest
    std: NonNegative  # their SD
    iqr: NonNegative  # their interquartile range
    min: float  # the least
    max: float  # the greatest
    range: NonNegative  # their range
    sum: float  # their sum
    norm: NonNegative  # the root of their sum of squares


@operation
def summarise_estimates(values: Series) -> Summary | None:
    """The level and the spread of some estimates, leaving out any that are undefined."""
    ordered = sort(values)
    if len(ordered) == 0:
        return None
    return Summary(
        mean=mean(ordered),
        median=median(ordered),
        mode=mode(ordered),
        std=standard_deviation(ordered),
        iqr=interquartile_range(ordered),
        min=ordered[0],
        max=ordered[-1],
        range=ordered[-1] - ordered[0],
        sum=total(ordered),
        norm=np.sqrt(dot(ordered, ordered)),
    )

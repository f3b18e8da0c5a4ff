"""Where the values lie. A parameter called `ordered` takes sorted values."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.order import count_up_to, median, quantile
from ..primitives.statistics import mean, standard_deviation


class LevelAndSpread(NamedTuple):
    mean: float  # mean
    median: float  # median
    std: NonNegative  # SD


class InnerValues(NamedTuple):
    mean: float  # their mean
    std: NonNegative  # their SD over that of all values


@operation
def sample_count(x: Series) -> int:
    """The number of measured samples."""
    return len(x)


@operation(reorder=True)
def harmonic_mean(x: Series) -> float:
    """The harmonic mean: the reciprocal of the mean reciprocal."""
    reciprocals = 0.0
    for i in range(len(x)):
        reciprocals += 1 / x[i]
    return len(x) / reciprocals


@operation
def midhinge(ordered: Series) -> float:
    """The midpoint of the lower and the upper quartile."""
    return (quantile(ordered, 0.25) + quantile(ordered, 0.75)) / 2


@operation
def trimmed_mean(ordered: Series, percent: float) -> float:
    """The mean after dropping a percentage of the values, half of them from each end."""
    dropped = int(np.ceil(len(ordered) * percent / 200 - 0.5))
    return mean(ordered[dropped : len(ordered) - dropped])


@operation
def inner_values(ordered: Series, percent: float) -> InnerValues:
    """The values strictly between a low percentile and the matching high one."""
    first = count_up_to(ordered, quantile(ordered, percent / 100), True)
    inner = ordered[first : count_up_to(ordered, quantile(ordered, (100 - percent) / 100), False)]
    return InnerValues(mean(inner), standard_deviation(inner) / standard_deviation(ordered))


@operation
def level_and_spread(ordered: Series) -> LevelAndSpread:
    """The mean, median and standard deviation."""
    return LevelAndSpread(mean(ordered), median(ordered), standard_deviation(ordered))

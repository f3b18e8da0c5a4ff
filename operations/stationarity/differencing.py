"""What repeated differencing does to the spread of a series."""

import numpy as np

from hcts.kernels import Series, operation

from ..primitives.statistics import mean, squared_deviations
from ..primitives.transforms import copy


@operation(min_length=2)
def difference_deviations(x: Series, highest: int) -> Series:
    """The SD of the series after differencing it several times.

    Element k is for k differences, from 0 to `highest` or as far as any samples are left. Higher orders
    weigh the fastest changes ever more heavily.
    """
    current, following, deviations = copy(x), np.empty(len(x)), np.empty(min(highest + 1, len(x)))
    level = mean(x)
    for order in range(len(deviations)):
        count = len(x) - order
        deviations[order] = np.sqrt(squared_deviations(current[:count], level) / max(count - 1, 1))
        for i in range(count - 1):
            following[i] = current[i + 1] - current[i]
        level = (current[count - 1] - current[0]) / (count - 1)
        current, following = following, current
    return deviations

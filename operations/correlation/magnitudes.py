"""The generalised linear self-correlation function, which relates powers of a series' magnitude.

Duarte Queiros and Moyano, Physica A 383:10, 2007.
"""

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, operation

from ..primitives.statistics import pearson_correlation
from ..primitives.transforms import absolute


@operation
def magnitude_power(x: Series, exponent: int) -> Series:
    """|x| to a whole power from 1 up."""
    powers = absolute(x)
    for _ in range(exponent - 1):
        for i in range(len(x)):
            powers[i] *= abs(x[i])
    return powers


@operation(min_length=3)
def delayed_correlation(leading: Series, following: Series, lag: int) -> Correlation:
    """Pearson's correlation of leading[t] with following[t + lag]."""
    return pearson_correlation(leading, following[lag:])


@operation(min_length=3)
def delayed_correlation_zero(leading: Series, following: Series) -> NonNegative:
    """The lag at which `delayed_correlation` first changes sign; the length if it never does.

    It is interpolated between the two lags around it. Cost grows as n times that lag.
    """
    before = np.nan
    for lag in range(1, len(leading)):
        after = delayed_correlation(leading, following, lag)
        if before * after < 0:
            return lag - 1 + before / (before - after)
        before = after
    return len(leading)

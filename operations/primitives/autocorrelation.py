"""The autocorrelation function, and the time scales read from it."""

import numpy as np

from hcts.kernels import Correlation, Correlations, Series, operation

from .fourier import fourier_transform, inverse_fourier_transform, next_power_of_two
from .statistics import dot
from .transforms import centred

# Up to this length, summing the products directly is faster than two Fourier transforms.
_LONGEST_DIRECT = 700


@operation(min_length=2)
def autocorrelations(x: Series, last_lag: int) -> Correlations:
    """The autocorrelation of the series with itself, some samples later.

    r(k) = sum d[t] d[t + k] / sum d[t]^2, with d = x - mean, for k from 0 to `last_lag` or n - 1 if that
    is less. NaN for a constant series. Box and Jenkins, Time Series Analysis, 1970.
    """
    deviations = centred(x)
    result = np.empty(min(last_lag + 1, len(x)))
    if len(result) <= _LONGEST_DIRECT:
        for lag in range(len(result)):
            result[lag] = dot(deviations[lag:], deviations)
    else:
        size = next_power_of_two(2 * len(x))
        bins = fourier_transform(deviations, size)
        for k in range(len(bins)):
            bins[k] = bins[k].real * bins[k].real + bins[k].imag * bins[k].imag
        result = inverse_fourier_transform(bins, size)[: len(result)]
    energy = result[0] if len(result) else 0.0
    for lag in range(len(result)):
        result[lag] /= energy
    return result


@operation(min_length=2)
def autocorrelation_function(x: Series) -> Correlations:
    """The autocorrelations at all lags, from 0 to n - 1."""
    return autocorrelations(x, len(x))


@operation(min_length=2, reorder=True)
def autocorrelation_at(x: Series, lag: int) -> Correlation:
    """The autocorrelation at one lag; NaN beyond the series' length."""
    if not 0 <= lag < len(x):
        return np.nan
    deviations = centred(x)
    return dot(deviations[lag:], deviations) / dot(deviations, deviations)


@operation(min_length=2)
def first_lag_below(correlations: Series, threshold: float) -> int | None:
    """The first lag at which the autocorrelation is below a threshold; the last lag if it never is."""
    if len(correlations) == 0 or np.isnan(correlations[0]):
        return None
    for lag in range(1, len(correlations)):
        if correlations[lag] < threshold:
            return lag
    return len(correlations) - 1


@operation(min_length=2)
def decorrelation_time(x: Series) -> int | None:
    """The first lag with a negative autocorrelation, found without computing the later ones."""
    deviations = centred(x)
    if not dot(deviations, deviations) > 0:
        return None
    for lag in range(1, min(len(x), _LONGEST_DIRECT)):
        if dot(deviations[lag:], deviations) < 0:
            return lag
    return first_lag_below(autocorrelation_function(x), 0.0)

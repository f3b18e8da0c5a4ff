"""The autocorrelation function, and the time scales read from it."""

import numpy as np

from hcts.kernels import Correlation, Correlations, Series, Writable, kernel, operation

from .fourier import fourier_transform, inverse_fourier_transform, next_power_of_two
from .statistics import mean, squared_deviations
from .transforms import centred

# Up to this length, summing the products directly is faster than two Fourier transforms.
_LONGEST_DIRECT = 700

# Zeros after a series let loops run over whole vectors, and four lags past its end.
_VECTOR = 16
PADDING = _VECTOR + 4


@kernel(reorder=True)
def four_lag_products(padded: Series, length: int, lag: int) -> tuple[float, float, float, float]:
    """The sums of x[t] x[t + k], for four lags k from `lag` on. `PADDING` zeros must follow the series."""
    a = b = c = d = 0.0
    shift, one = np.uint64(lag), np.uint64(1)
    for t in range(np.uint64(max(length - lag + _VECTOR - 1, 0) // _VECTOR * _VECTOR)):
        later = t + shift
        a += padded[t] * padded[later]
        b += padded[t] * padded[later + one]
        c += padded[t] * padded[later + one + one]
        d += padded[t] * padded[later + one + one + one]
    return a, b, c, d


@operation
def _covariances_by_transform(x: Series) -> Series:
    size = next_power_of_two(2 * len(x))
    bins = fourier_transform(centred(x), size)
    for k in range(len(bins)):
        bins[k] = bins[k].real * bins[k].real + bins[k].imag * bins[k].imag
    return inverse_fourier_transform(bins, size)[: len(x)]


@operation
def _covariances(x: Series, lags: int, until_negative: bool) -> Series:
    """The sums of lagged products of deviations: for so many lags, and on to a negative one if asked."""
    n, level = len(x), mean(x)
    if lags > _LONGEST_DIRECT:
        return _covariances_by_transform(x)
    room = np.empty(n + PADDING + min(n, _LONGEST_DIRECT) + 3)
    for t in range(n):
        room[t] = x[t] - level
    zeros, sums = room[n:], room[n + PADDING :]
    for t in range(PADDING):
        zeros[t] = 0.0
    for lag in range(0, min(n, _LONGEST_DIRECT), 4):
        a, b, c, d = sums[lag], sums[lag + 1], sums[lag + 2], sums[lag + 3] = four_lag_products(room, n, lag)
        until_negative &= min(a, b, c, d) >= 0 and sums[0] > 0
        if lag + 4 >= n or (lag + 4 >= lags and not until_negative):
            return sums[: min(lag + 4, n)]
    return _covariances_by_transform(x) if n else sums[:0]


@kernel
def _over_first(sums: Writable[Series]) -> Series:
    energy = sums[0] if len(sums) else 0.0
    for lag in range(len(sums)):
        sums[lag] /= energy
    return sums


@operation(min_length=2)
def autocorrelations(x: Series, last_lag: int) -> Correlations:
    """The autocorrelation of the series with itself, some samples later.

    r(k) = sum d[t] d[t + k] / sum d[t]^2, with d = x - mean, for k from 0 to `last_lag` or n - 1 if that
    is less. NaN for a constant series. Box and Jenkins, Time Series Analysis, 1970.
    """
    return _over_first(_covariances(x, min(last_lag + 1, len(x)), False)[: last_lag + 1])


@operation(min_length=2)
def autocorrelations_to_zero(x: Series, last_lag: int) -> Correlations:
    """The autocorrelations as far as `last_lag` and the first negative one, and perhaps a few more."""
    return _over_first(_covariances(x, min(last_lag + 1, len(x)), True))


@operation(min_length=2)
def autocorrelation_function(x: Series) -> Correlations:
    """The autocorrelations at all lags, from 0 to n - 1."""
    return autocorrelations(x, len(x))


@operation(min_length=2, reorder=True)
def autocorrelation_at(x: Series, lag: int) -> Correlation:
    """The autocorrelation at one lag; NaN beyond the series' length."""
    if not 0 <= lag < len(x):
        return np.nan
    level, later, products = mean(x), x[lag:], 0.0
    for t in range(len(later)):
        products += (x[t] - level) * (later[t] - level)
    return min(products / squared_deviations(x, level), 1.0)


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
    return first_lag_below(autocorrelations_to_zero(x, 0), 0.0)

"""Changing the sampling rate."""

import numpy as np

from hcts.kernels import Series, kernel, operation

from .statistics import total
from .transforms import centred, copy

_ZERO_CROSSINGS, _KAISER_BETA = 10, 5.0


@kernel
def _bessel_i0(x: float) -> float:
    """The power series of the modified Bessel function, exact to rounding up to `_KAISER_BETA`."""
    result = 1.0
    for k in range(18, 0, -1):
        result = 1 + result * (x * x / (4 * k * k))
    return result


@operation
def resampling_filter(up: int, down: int) -> Series:
    """The low-pass filter for `resample`: a sinc to its tenth zero on each side, under a Kaiser window."""
    factor = max(up, down, 1)
    half = _ZERO_CROSSINGS * factor
    taps = np.empty(2 * half + 1)
    for k in range(half + 1):
        angle = np.pi * k / factor
        window = _bessel_i0(_KAISER_BETA * np.sqrt(1 - (k / half) * (k / half)))
        taps[half + k] = taps[half - k] = window * (np.sin(angle) / angle if k else 1.0)
    gain = up / total(taps)
    for k in range(len(taps)):
        taps[k] *= gain
    return taps


@operation(reorder=True)
def resample(x: Series, up: int, down: int, taps: Series) -> Series:
    """The series at up / down times its rate, with zeros beyond its ends, as from SciPy's `resample_poly`.

    `taps` is `resampling_filter(up, down)`. Only the outputs that are kept are computed.
    """
    spread = np.zeros(len(x) * up + len(taps))
    for i in range(len(x)):
        spread[np.uint64(len(taps) // 2 + i * up)] = x[i]
    result = np.empty((len(x) * up + down - 1) // down)
    for i in range(len(result)):
        value = 0.0
        for k in range(len(taps)):
            value += taps[k] * spread[np.uint64(i * down + k)]
        result[i] = value
    return result


@operation
def downsample(x: Series, factor: int, taps: Series) -> Series:
    """One smoothed value for every `factor` samples, less the mean; the series as it is if `factor` is 1.

    Without its mean, the series is not pulled towards zero at its ends.
    `taps` is `resampling_filter(1, factor)`.
    """
    return resample(centred(x), 1, factor, taps) if factor > 1 else copy(x)


@operation
def block_means(x: Series, size: int) -> Series:
    """The mean of each complete block of `size` samples."""
    means = np.empty(len(x) // size if size > 0 else 0)
    for block in range(len(means)):
        running = 0.0
        for i in range(size):
            running += x[np.uint64(block * size + i)]
        means[block] = running / size
    return means

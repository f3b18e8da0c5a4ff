"""Discrete Fourier transforms, by rocket-fft."""

import numpy as np
from rocket_fft import c2r, r2c

from hcts.kernels import Complexes, Series, kernel, operation


@kernel
def next_power_of_two(least: int) -> int:
    size = 1
    while size < least:
        size *= 2
    return size


@operation
def fourier_transform(x: Series, size: int) -> Complexes:
    """Bins 0 to size // 2 of the transform of x, padded with zeros or cut to `size` samples."""
    padded = np.zeros(max(size, 1))
    for i in range(min(size, len(x))):
        padded[i] = x[i]
    bins = np.empty(len(padded) // 2 + 1, np.complex128)
    r2c(padded, bins, np.zeros(1, np.int64), True, 1.0, 1)
    return bins


@operation
def inverse_fourier_transform(bins: Complexes, size: int) -> Series:
    """The real series of `size` samples whose transform has these size // 2 + 1 bins."""
    if size < 1 or len(bins) != size // 2 + 1:
        raise ValueError("the bins do not fit the size")
    x = np.empty(size)
    c2r(bins.copy(), x, np.zeros(1, np.int64), False, 1.0 / size, 1)
    return x

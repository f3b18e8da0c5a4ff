"""Helpers for work on Fourier bins."""

import numpy as np

from hcts.kernels import Complexes, Series, kernel, operation

from ..primitives.fourier import fourier_transform
from ..primitives.statistics import total

# A bin with less than this share of the mean power holds only rounding error.
EMPTY_BIN = 1e-24


@kernel
def squared_modulus(value: complex) -> float:
    return value.real * value.real + value.imag * value.imag


@operation
def fourier_bins(x: Series) -> Complexes:
    """The Fourier transform at the series' own length."""
    return fourier_transform(x, len(x))


@operation
def as_shares(weights: Series) -> Series:
    """Each weight over the sum of all."""
    shares, summed = np.empty(len(weights)), total(weights)
    for i in range(len(weights)):
        shares[i] = weights[i] / summed
    return shares


@operation
def first_reaching(running: Series, share: float) -> int:
    """The first index at which a running total reaches a share of its last value."""
    for i in range(len(running)):
        if running[i] >= share * running[-1]:
            return i
    return len(running) - 1

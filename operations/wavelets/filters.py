"""Daubechies's filters, and one step of the fast wavelet transform in each direction."""

import numpy as np

from hcts.kernels import Series, kernel, operation


@operation
def daubechies_filter(moments: int) -> Series | None:
    """The scaling filter with two or three vanishing moments; that with two is also the symlet.

    Daubechies, Communications on Pure and Applied Mathematics 41:909, 1988.
    """
    if moments == 2:
        root, unit = np.sqrt(3.0), np.sqrt(2.0) / 8
        return np.array((unit * (1 + root), unit * (3 + root), unit * (3 - root), unit * (1 - root)))
    if moments != 3:
        return None
    root, taps = np.sqrt(10.0), np.empty(6)
    nested, unit = np.sqrt(5 + 2 * root), np.sqrt(2.0) / 32
    for k, (even, odd) in enumerate(((1 + root, 1.0), (5 + root, 3.0), (10 - 2 * root, 2.0))):
        taps[k], taps[5 - k] = unit * (even + odd * nested), unit * (even - odd * nested)
    return taps


@operation
def mirror_filter(scaling: Series) -> Series:
    """The high-pass partner of a scaling filter: reversed, with alternating signs."""
    taps = np.empty(len(scaling))
    for k in range(len(taps)):
        taps[k] = -scaling[-1 - k] if k % 2 else scaling[-1 - k]
    return taps


@kernel
def _reflected(i: int, n: int) -> int:
    return -1 - i if i < 0 else 2 * n - 1 - i if i >= n else i


@operation(min_length=1)
def analysis_step(x: Series, taps: Series) -> Series:
    """Filter and keep every second value. x, at least as long as the filter, is mirrored at both ends."""
    coefficients = np.zeros((len(x) + len(taps) - 1) // 2)
    for k in range(len(coefficients)):
        value = 0.0
        for m in range(len(taps)):
            value += taps[m] * x[np.uint64(_reflected(2 * k + 2 - len(taps) + m, len(x)))]
        coefficients[k] = value
    return coefficients


@operation
def synthesis_step(coefficients: Series, taps: Series) -> Series:
    """Put zeros between the coefficients and filter them, keeping all that the filter reaches."""
    x = np.zeros(2 * len(coefficients) + len(taps) - 2)
    for m in range(len(taps)):
        for k in range(len(coefficients)):
            x[np.uint64(2 * k + m)] += taps[m] * coefficients[k]
    return x

"""Tapers and power spectra. Tapers take no samples, so that the catalog makes each once per length."""

import numpy as np

from hcts.kernels import Series, operation

from .fourier import fourier_transform, next_power_of_two
from .statistics import dot

_SHORTEST_TRANSFORM = 256


@operation
def cosine_taper(length: int, pedestal: float) -> Series:
    """The symmetric window p + (1 - p) sin^2: Hann's for a pedestal of 0, Hamming's for 0.08."""
    taper = np.ones(max(length, 0))
    for i in range(length if length > 1 else 0):
        taper[i] = pedestal + (1 - pedestal) * np.sin(np.pi * i / (length - 1)) ** 2
    return taper


@operation
def transform_size(length: int) -> int:
    """The customary padded length for a spectrum: the next power of two, and at least 256."""
    return max(next_power_of_two(length), _SHORTEST_TRANSFORM)


@operation
def periodogram(x: Series, taper: Series, size: int) -> Series:
    """The one-sided power density, per radian a sample, at the frequencies 2 pi k / size up to pi.

    The first len(taper) samples are tapered and padded with zeros to `size`. The mean is not removed.
    """
    tapered = np.empty(min(len(x), len(taper)))
    for i in range(len(tapered)):
        tapered[i] = x[i] * taper[i]
    bins, scale = fourier_transform(tapered, size), 1 / (np.pi * dot(taper, taper))
    power = np.empty(len(bins))
    for k in range(len(bins)):
        power[k] = scale * (bins[k].real * bins[k].real + bins[k].imag * bins[k].imag)
    # These two have no mirror image among the negative frequencies.
    power[0] /= 2
    if size % 2 == 0:
        power[-1] /= 2
    return power


@operation
def welch_density(x: Series, taper: Series, size: int) -> Series | None:
    """The mean periodogram of segments that overlap by half; undefined if x is shorter than the taper.

    Welch, IEEE Transactions on Audio and Electroacoustics 15:70, 1967.
    """
    if not 1 <= len(taper) <= len(x):
        return None
    stride = len(taper) - len(taper) // 2
    density, segments = np.zeros(size // 2 + 1), (len(x) - len(taper)) // stride + 1
    for segment in range(segments):
        power = periodogram(x[segment * stride :], taper, size)
        for k in range(len(density)):
            density[k] += power[k] / segments
    return density

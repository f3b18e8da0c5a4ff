"""Linear coupling of two signals by frequency."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Complexes, Series, Share, operation

from ..primitives.clock import slots_within
from ..primitives.fourier import fourier_transform
from ..primitives.spectrum import cosine_taper
from ..primitives.statistics import mean

_SHORTEST_SEGMENT, _FEWEST_SEGMENTS = 8, 3


class CrossSpectrum(NamedTuple):
    cross: Complexes
    first_power: Series
    second_power: Series
    hertz_per_bin: float


class BandCoupling(NamedTuple):
    mean: Share  # mean squared coherence
    peak: Share  # greatest squared coherence
    phase: float  # phase of the second signal against the first in radians, negative if it follows


@operation
def periodic_hann_taper(seconds: float, period: float) -> Series | None:
    """The taper for segments of a given duration; undefined if that is under eight slots."""
    length = slots_within(seconds, period)
    if length < _SHORTEST_SEGMENT:
        return None
    return cosine_taper(length + 1, 0.0)[:length]


@operation
def _tapered_transform(segment: Series, taper: Series) -> Complexes:
    centre, tapered = mean(segment), np.empty(len(taper))
    for i in range(len(taper)):
        tapered[i] = (segment[i] - centre) * taper[i]
    return fourier_transform(tapered, len(taper))


@operation
def welch_cross_spectrum(first: Series, second: Series, taper: Series, period: float) -> CrossSpectrum | None:
    """Cross and power spectra, summed over at least three centred, tapered segments that overlap by half.

    Welch, IEEE Transactions on Audio and Electroacoustics 15:70, 1967.
    """
    length = len(taper)
    stride, bins = length - length // 2, length // 2 + 1
    if len(first) < length + (_FEWEST_SEGMENTS - 1) * stride:
        return None
    cross, first_power, second_power = np.zeros(bins, np.complex128), np.zeros(bins), np.zeros(bins)
    for start in range(0, len(first) - length + 1, stride):
        a = _tapered_transform(first[start : start + length], taper)
        b = _tapered_transform(second[start : start + length], taper)
        for k in range(bins):
            cross[k] += a[k].conjugate() * b[k]
            first_power[k] += a[k].real * a[k].real + a[k].imag * a[k].imag
            second_power[k] += b[k].real * b[k].real + b[k].imag * b[k].imag
    return CrossSpectrum(cross, first_power, second_power, 1 / (length * period))


@operation
def band_coupling(spectrum: CrossSpectrum, low: float, high: float) -> BandCoupling | None:
    """The coherence of two signals over the frequencies above `low` and up to `high` hertz.

    C(f) = |Sxy(f)|^2 / (Sxx(f) Syy(f)); the phase is that of Sxy summed over the band.
    """
    count, summed, peak, cross = 0, 0.0, 0.0, 0j
    for k in range(len(spectrum.cross)):
        if low < k * spectrum.hertz_per_bin <= high:
            shared = spectrum.cross[k].real ** 2 + spectrum.cross[k].imag ** 2
            coherence = shared / (spectrum.first_power[k] * spectrum.second_power[k])
            count, summed, peak = count + 1, summed + coherence, max(peak, coherence)
            cross += spectrum.cross[k]
    if not count or np.isnan(summed):
        return None
    return BandCoupling(summed / count, peak, np.arctan2(cross.imag, cross.real))

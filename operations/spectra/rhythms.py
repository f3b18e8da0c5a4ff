"""Where the variance lies in frequency, in hertz."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Share, operation
from hcts.kernels.special import log_in_place

from ..primitives.clock import slots_within
from ..primitives.statistics import dot, maximum, position_of, total
from ..primitives.transforms import cumulative_sum
from .bins import as_shares, first_reaching, fourier_bins, squared_modulus


class VarianceSpectrum(NamedTuple):
    shares: Series  # from the first bin above zero
    hertz_per_bin: float


class Rhythms(NamedTuple):
    peak_hz: NonNegative  # frequency of the strongest cycle
    peak_share: Share  # share of the variance in that cycle
    median_hz: NonNegative  # frequency below which half of the variance lies
    edge_hz: NonNegative  # frequency below which 90% of it lies
    entropy: Share  # how evenly it is spread over frequencies


@operation(min_length=8)
def variance_spectrum(scores: Series, period: float) -> VarianceSpectrum:
    """The share of the variance at each Fourier frequency, by Parseval's theorem. Gaps must hold the mean."""
    bins = fourier_bins(scores)
    power = np.empty(len(bins) - 1)
    for k in range(len(power)):
        power[k] = squared_modulus(bins[k + 1])
    if len(scores) % 2 == 0:
        power[-1] /= 2
    return VarianceSpectrum(as_shares(power), 1 / (len(scores) * period))


@operation
def band_share(spectrum: VarianceSpectrum, low: float, high: float) -> Share:
    """The share of the variance at frequencies above `low` and up to `high` hertz; NaN if there are none."""
    first, stop = slots_within(low, spectrum.hertz_per_bin), slots_within(high, spectrum.hertz_per_bin)
    band = spectrum.shares[first:stop]
    return min(total(band), 1.0) if len(band) else np.nan


@operation
def main_rhythms(spectrum: VarianceSpectrum) -> Rhythms:
    """The cycles that carry the variance of the series."""
    shares, step = spectrum.shares, spectrum.hertz_per_bin
    peak, running, logarithms = maximum(shares), cumulative_sum(shares), np.empty(len(shares))
    for k in range(len(shares)):
        logarithms[k] = shares[k] if shares[k] > 0 else 1.0
    return Rhythms(
        peak_hz=step * (position_of(shares, peak) + 1),
        peak_share=peak,
        median_hz=step * (first_reaching(running, 0.5) + 1),
        edge_hz=step * (first_reaching(running, 0.9) + 1),
        entropy=min(-dot(shares, log_in_place(logarithms)) / np.log(len(shares)), 1.0),
    )

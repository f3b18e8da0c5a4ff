"""Whether a series repeats, and after how long."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation
from hcts.kernels.special import log_in_place

from ..primitives.autocorrelation import autocorrelations
from ..primitives.curve_fitting import CurveFit
from ..primitives.fourier import fourier_transform, inverse_fourier_transform, next_power_of_two
from ..primitives.regression import fit_line, fit_polynomial
from ..primitives.statistics import dot, maximum, mean, position_of, standard_deviation
from ..primitives.transforms import evenly_spaced
from .bins import EMPTY_BIN


class CepstralPeak(NamedTuple):
    period: int  # period of the strongest comb of harmonics, in samples
    prominence: float  # height of its peak over the cepstrum's trend
    score: NonNegative  # height of its peak over the mean, in SDs
    echo: float  # prominence at twice the period, over that at the period
    mean: float  # mean of the cepstrum


@operation
def is_seasonal(sine: CurveFit) -> bool:
    """1 if a single sine wave explains over 30% of the variance, with an amplitude of over half an SD."""
    return sine.r2 > 0.3 and abs(sine.a) > 0.5


@operation(min_length=4)
def lagged_covariances(x: Series) -> Series:
    """The mean of x[t] x[t + lag], for lags from 0 to a third of the length. x must have no mean."""
    covariances, energy = autocorrelations(x, (len(x) + 2) // 3), dot(x, x)
    for lag in range(len(covariances)):
        covariances[lag] *= energy / (len(x) - lag)
    return covariances


@operation
def first_clear_period(covariances: Series, rise: float, samples: int = 1) -> int:
    """The period, in samples, at which the detrended series first clearly resembles itself; 1 if none.

    The lag of the first positive peak of the autocovariance that stands rise / sqrt(samples) or more above
    the trough before it. Wang, Wirth and Wang, Proc. 7th IEEE ICDM, 351, 2007.
    """
    trough = np.nan
    for lag in range(2, len(covariances) - 1):
        before, here, after = covariances[lag - 1], covariances[lag], covariances[lag + 1]
        if before > here < after:
            trough = here
        elif before < here > after and here >= 0 and here - trough >= rise / np.sqrt(samples):
            return lag
    return 1


@operation
def _cepstrum(x: Series) -> Series:
    """The inverse transform of the log magnitudes, less their smooth (quartic) envelope."""
    size = next_power_of_two(len(x))
    bins = fourier_transform(x, size)
    magnitudes, floor = np.empty(len(bins)), np.sqrt(EMPTY_BIN * dot(x, x))
    for k in range(len(bins)):
        # An empty bin, such as the first, would bring in the logarithm of a rounding error.
        magnitudes[k] = abs(bins[k]) if abs(bins[k]) > floor else max(abs(bins[abs(k - 1)]), floor)
    ripple = fit_polynomial(evenly_spaced(-1, 1, len(bins)), log_in_place(magnitudes), 4).residuals
    for k in range(len(bins)):
        bins[k] = ripple[k]
    return inverse_fourier_transform(bins, size)


@operation(min_length=16)
def cepstral_peak(x: Series, shortest: int, longest: int) -> CepstralPeak | None:
    """The strongest comb of evenly spaced harmonics in the spectrum, as a peak of the cepstrum.

    The series must hold four of the longest periods. Noll, J. Acoust. Soc. Am. 41:293, 1967.
    """
    if len(x) < 4 * longest:
        return None
    cepstrum = _cepstrum(x)
    searched = cepstrum[shortest : longest + 1]
    height, trend = maximum(searched), fit_line(evenly_spaced(shortest, longest, len(searched)), searched)
    period = shortest + position_of(searched, height)
    prominence = height - trend.intercept - trend.slope * period
    has_echo = 4 * period < len(cepstrum) and prominence > 0
    echo = cepstrum[2 * period] - trend.intercept - trend.slope * 2 * period if has_echo else np.nan
    score = (height - mean(searched)) / standard_deviation(searched)
    return CepstralPeak(period, prominence, score, echo / prominence, mean(searched))

"""How automutual information fades as white noise is added, in 50 steps from none to three SDs.

After the noise titration of Poon and Barahona, PNAS 98:7107, 2001.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, Matrix, NonNegative, Series, Share, kernel, operation

from ..primitives.autocorrelation import autocorrelation_at
from ..primitives.curve_fitting import fit_curve
from ..primitives.curve_shape import crossing_share
from ..primitives.curves import Curve
from ..primitives.kraskov import LONGEST_FOR_KRASKOV
from ..primitives.mutual_information import gaussian_automutual_information
from ..primitives.normal_stream import normal_numbers
from ..primitives.regression import fit_polynomial
from ..primitives.statistics import dot, mean, total
from ..primitives.transforms import differences, evenly_spaced
from .histograms import Binning, histogram_automutual_information
from .over_lags import kraskov_automutual_information

_LEVELS, _LOUDEST = 50, 3.0


class Fading(NamedTuple):
    pdec: Share  # share of steps at which it falls
    meanch: float  # its mean change per step
    ac1: Correlation  # its autocorrelation over one step
    ac2: Correlation  # its autocorrelation over two steps
    firstUnder75: NonNegative  # noise that takes it under three quarters
    firstUnder50: NonNegative  # noise that takes it under half
    firstUnder25: NonNegative  # noise that takes it under a quarter
    ami_at_5: float  # its value at 0.5 SD of noise
    ami_at_10: float  # its value at 1 SD of noise
    ami_at_15: float  # its value at 1.5 SD of noise
    ami_at_20: float  # its value at 2 SD of noise
    pcrossmean: Share  # how often it crosses its mean
    fitexpa: float  # height of a fitted exponential
    fitexpb: float  # rate of that exponential
    fitexpr2: float  # share of variance that the exponential explains
    fitexprmse: NonNegative  # error of the exponential
    fitlina: float  # slope of a fitted line
    fitlinb: float  # intercept of that line
    linfit_mse: NonNegative  # mean squared error of the line


@operation
def graded_noise(n: int) -> Matrix:
    """A row of n seeded normal numbers for each level, scaled to it."""
    noise, levels = normal_numbers(_LEVELS * n).reshape((_LEVELS, n)), evenly_spaced(0, _LOUDEST, _LEVELS)
    for row in range(_LEVELS):
        for t in range(n):
            noise[row, t] *= levels[row]
    return noise


@kernel
def _titrate(measure: Callable[..., float], z: Series, noise: Matrix, settings: tuple) -> Series:
    curve, noisy = np.empty(len(noise)), np.empty(min(len(z), noise.shape[1]))
    for row in range(len(noise)):
        for t in range(len(noisy)):
            noisy[t] = z[t] + noise[row, t]
        curve[row] = measure(noisy, *settings)
    return curve


@operation(min_length=2)
def gaussian_titration(z: Series, noise: Matrix, lag: int) -> Series:
    """The Gaussian automutual information with each row of noise added."""
    return _titrate(gaussian_automutual_information, z, noise, (lag,))


@operation(min_length=2, max_length=LONGEST_FOR_KRASKOV)
def kraskov_titration(z: Series, noise: Matrix, lag: int) -> Series:
    """Kraskov's automutual information with each row of noise added. Cost grows as n^1.5."""
    return _titrate(kraskov_automutual_information, z, noise, (lag,))


@operation(min_length=2)
def histogram_titration(
    z: Series, noise: Matrix, lag: int, binning: Binning, bins: int, logarithms: Series
) -> Series:
    """The automutual information from bins with each row of noise added."""
    return _titrate(histogram_automutual_information, z, noise, (lag, binning, bins, logarithms))


@operation
def _level_under(curve: Series, levels: Series, share: float) -> float:
    for i in range(len(curve)):
        if curve[i] < share * curve[0]:
            return levels[i]
    return levels[-1]


@kernel
def _at_level(curve: Series, level: float) -> float:
    return curve[int(np.ceil(level / _LOUDEST * (len(curve) - 1)))]


@operation(min_length=3)
def describe_fading(curve: Series) -> Fading | None:
    """What a sample tells of a later one, as more and more noise is added."""
    if np.isnan(total(curve)):
        return None
    levels, changes, falls = evenly_spaced(0, _LOUDEST, len(curve)), differences(curve), 0
    for change in changes:
        falls += change < 0
    exponential, line = (
        fit_curve(Curve.EXPONENTIAL, levels, curve, curve[0], -1.0),
        fit_polynomial(levels, curve, 1),
    )
    return Fading(
        pdec=falls / len(changes),
        meanch=mean(changes),
        ac1=autocorrelation_at(curve, 1),
        ac2=autocorrelation_at(curve, 2),
        firstUnder75=_level_under(curve, levels, 0.75),
        firstUnder50=_level_under(curve, levels, 0.5),
        firstUnder25=_level_under(curve, levels, 0.25),
        ami_at_5=_at_level(curve, 0.5),
        ami_at_10=_at_level(curve, 1.0),
        ami_at_15=_at_level(curve, 1.5),
        ami_at_20=_at_level(curve, 2.0),
        pcrossmean=crossing_share(curve, mean(curve)),
        fitexpa=exponential.a,
        fitexpb=exponential.b,
        fitexpr2=exponential.r2,
        fitexprmse=exponential.rmse,
        fitlina=line.coefficients[1],
        fitlinb=line.coefficients[0],
        linfit_mse=dot(line.residuals, line.residuals) / len(curve),
    )

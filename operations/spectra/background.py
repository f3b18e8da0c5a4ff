"""A spectrum as a power-law background with a few bell-shaped peaks on it."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.curve_fitting import CurveFit, fit_curve_within
from ..primitives.curves import Curve
from ..primitives.density import median_absolute_deviation
from ..primitives.fourier import next_power_of_two
from ..primitives.order import sort
from ..primitives.robust_regression import fit_robust_line
from ..primitives.spectrum import cosine_taper, welch_density
from ..primitives.statistics import dot, maximum, mean, position_of, round_half_away, squared_deviations

_FEWEST_CYCLES, _FEWEST_BINS = 5, 10
_NARROWEST, _WIDEST = 0.02, 0.5  # SDs of a peak, in decades
_MAD_TO_DEVIATION = 1.4826


class DecadeSpectrum(NamedTuple):
    """Common logarithms of the frequency, in cycles a sample, and of the power per cycle."""

    frequencies: Series
    levels: Series


class Background(NamedTuple):
    exponent: float  # exponent with which the background falls
    offset: float  # its log10 power at a period of ten samples
    peaks: int  # number of peaks on it
    frequency: NonNegative  # frequency of the highest, in cycles a sample
    height: NonNegative  # its height, in decades
    width: NonNegative  # its SD, in decades
    periodic: NonNegative  # the peaks' sum of squares, over that of the log spectrum about its mean


@operation(min_length=80)
def decade_spectrum(x: Series) -> DecadeSpectrum | None:
    """Welch's spectrum from eighths of the series, at frequencies with five cycles or more in one."""
    length = max(round_half_away(len(x) / 8), 32)
    size = next_power_of_two(length)
    power = welch_density(x, cosine_taper(length, 0.08), size)
    if power is None:
        return None
    frequencies, levels, count = np.empty(len(power)), np.empty(len(power)), 0
    for k in range(len(power)):
        if k * length >= _FEWEST_CYCLES * size and power[k] > 0:
            frequencies[count], levels[count] = np.log10(k / size), np.log10(2 * np.pi * power[k])
            count += 1
    return DecadeSpectrum(frequencies[:count], levels[:count]) if count >= _FEWEST_BINS else None


@operation
def _fit_bell(x: Series, y: Series, top: int) -> CurveFit:
    settings, root = np.empty((3, 3)), np.sqrt(2.0)
    start, lower, upper = settings[0], settings[1], settings[2]
    start[0], lower[0], upper[0] = y[top], 0.0, np.inf
    start[1], lower[1], upper[1] = x[top], x[0], x[-1]
    start[2], lower[2], upper[2] = root * (_NARROWEST + _WIDEST) / 2, root * _NARROWEST, root * _WIDEST
    return fit_curve_within(Curve.GAUSSIANS, x, y, start, lower, upper)


@operation
def spectral_background(spectrum: DecadeSpectrum, most_peaks: int) -> Background:
    """The spectrum split into a background that falls as a power of frequency, and peaks above it.

    Peaks are peeled off while they pass the sqrt(2 ln bins) robust SDs that noise alone would reach; then the
    background is fitted again. After Donoghue et al., Nature Neuroscience 23:1655, 2020.
    """
    x, levels = spectrum.frequencies, spectrum.levels
    rest, bells, count = fit_robust_line(x, levels).residuals, np.zeros(len(x)), 0
    frequency = height = width = np.nan
    for _ in range(most_peaks):
        noise, top = _MAD_TO_DEVIATION * median_absolute_deviation(sort(rest)), maximum(rest)
        if not (noise > 0 and top >= np.sqrt(2 * np.log(len(x))) * noise):
            break
        bell = _fit_bell(x, rest, position_of(rest, top))
        if not bell.a > 0:
            break
        if not bell.a <= height:
            frequency, height, width = 10**bell.b, bell.a, bell.c / np.sqrt(2.0)
        for k in range(len(x)):
            bells[k] += rest[k] - bell.residuals[k]
        rest, count = bell.residuals, count + 1
    background = np.empty(len(x))
    for k in range(len(x)):
        background[k] = levels[k] - bells[k]
    line, periodic = (
        fit_robust_line(x, background),
        dot(bells, bells) / squared_deviations(levels, mean(levels)),
    )
    return Background(-line.slope, line.intercept - line.slope, count, frequency, height, width, periodic)

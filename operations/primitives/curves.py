"""The curves that can be fitted, with their derivatives."""

from enum import IntEnum

import numpy as np

from hcts.kernels import Matrix, Series, Writable, kernel, operation
from hcts.kernels.special import exp_in_place

from .transforms import copy


class Curve(IntEnum):
    DECAY = 0  # e^(-a x)
    LINE = 1  # a x + b
    EXPONENTIAL = 2  # a e^(b x)
    SATURATION = 3  # a (1 - e^(b x))
    POWER = 4  # a x^b
    HILL = 5  # a x^2 / (b + x^2)
    EXPONENTIAL_PLUS_CONSTANT = 6  # a e^(b x) + c
    KNEE = 7  # a - log10(b + x^c)
    GAUSSIANS = 8  # a e^(-((x - b) / c)^2), summed over triples of parameters
    SINES = 9  # a sin(b x + c), summed likewise; x must be evenly spaced


@kernel
def parameter_count(curve: Curve) -> int:
    """The number of parameters of a curve, or of each of its terms."""
    return 1 if curve == Curve.DECAY else 2 if curve.value <= Curve.HILL.value else 3


@operation
def _exponential(x: Series, a: float, b: float, c: float, slopes: Writable[Matrix]) -> Series:
    values, by_a, by_b, by_c = np.empty(len(x)), slopes[0], slopes[1], slopes[2]
    for i in range(len(x)):
        by_a[i] = b * x[i]
    exp_in_place(by_a)
    for i in range(len(x)):
        values[i], by_b[i], by_c[i] = a * by_a[i] + c, a * x[i] * by_a[i], 1.0
    return values


@operation
def _gaussian(x: Series, a: float, b: float, c: float, slopes: Writable[Matrix]) -> Series:
    values, by_a, by_b, by_c = np.empty(len(x)), slopes[0], slopes[1], slopes[2]
    for i in range(len(x)):
        by_a[i] = -(((x[i] - b) / c) ** 2)
    exp_in_place(by_a)
    for i in range(len(x)):
        values[i] = a * by_a[i]
        by_b[i] = 2 * values[i] * (x[i] - b) / (c * c)
        by_c[i] = by_b[i] * (x[i] - b) / c
    return values


@operation
def _sine(x: Series, a: float, b: float, c: float, slopes: Writable[Matrix]) -> Series:
    """Each point's phase is the last one's turned by a fixed angle, which is far cheaper than a sine."""
    values, by_a, by_b, by_c = np.empty(len(x)), slopes[0], slopes[1], slopes[2]
    first, turn = b * x[0] + c, b * (x[-1] - x[0]) / max(len(x) - 1, 1)
    phase, rotation = complex(np.cos(first), np.sin(first)), complex(np.cos(turn), np.sin(turn))
    for i in range(len(x)):
        values[i], by_a[i] = a * phase.imag, phase.imag
        by_b[i], by_c[i] = a * x[i] * phase.real, a * phase.real
        phase *= rotation
    return values


@kernel
def _at_point(curve: Curve, x: float, a: float, b: float, c: float) -> tuple[float, float, float, float]:
    """The value of one of the other curves, and its derivatives by a, b and c."""
    if curve == Curve.DECAY:
        value = np.exp(-a * x)
        return value, -x * value, 0.0, 0.0
    if curve == Curve.SATURATION:
        rest = np.exp(b * x)
        return a * (1 - rest), 1 - rest, -a * x * rest, 0.0
    if curve == Curve.HILL:
        share = x * x / (b + x * x)
        return a * share, share, -a * share / (b + x * x), 0.0
    if curve == Curve.KNEE:
        power = x**c
        rate = -1 / (np.log(10.0) * (b + power))
        return a - np.log10(b + power), 1.0, rate, rate * power * np.log(x)
    if curve == Curve.POWER:
        power = x**b
        return a * power, power, a * power * np.log(x), 0.0
    return a * x + b, x, 1.0, 0.0


@operation
def _term(curve: Curve, x: Series, a: float, b: float, c: float, slopes: Writable[Matrix]) -> Series:
    """The values of one term. Its derivatives by a, b and c go to the first three rows of `slopes`."""
    if curve == Curve.EXPONENTIAL or curve == Curve.EXPONENTIAL_PLUS_CONSTANT:
        return _exponential(x, a, b, c, slopes)
    if curve == Curve.GAUSSIANS:
        return _gaussian(x, a, b, c, slopes)
    if curve == Curve.SINES:
        return _sine(x, a, b, c, slopes)
    values = np.empty(len(x))
    for i in range(len(x)):
        values[i], slopes[0, i], slopes[1, i], slopes[2, i] = _at_point(curve, x[i], a, b, c)
    return values


@operation
def curve_residuals(
    curve: Curve, parameters: Series, x: Series, y: Series, slopes: Writable[Matrix]
) -> Series:
    """y minus the curve at x. Fills a row of `slopes` with the curve's derivative by each parameter.

    `slopes` needs two spare rows, which curves of fewer than three parameters write to.
    """
    size, residuals = parameter_count(curve), copy(y)
    for first in range(0, len(parameters), size):
        b = parameters[first + 1] if size > 1 else 0.0
        c = parameters[first + 2] if size > 2 else 0.0
        values = _term(curve, x, parameters[first], b, c, slopes[first:])
        for i in range(len(x)):
            residuals[i] -= values[i]
    return residuals

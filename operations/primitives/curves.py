"""The curves that can be fitted, with their derivatives."""

from enum import IntEnum

import numpy as np

from hcts.kernels import Matrix, Series, Writable, kernel, operation
from hcts.kernels.special import exp_in_place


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
    SINES = 9  # a sin(b x + c), summed likewise


@kernel
def parameter_count(curve: Curve) -> int:
    """The number of parameters of a curve, or of each of its terms."""
    return 1 if curve == Curve.DECAY else 2 if curve.value <= Curve.HILL.value else 3


@operation
def _exponents(curve: Curve, x: Series, a: float, b: float, c: float) -> Series:
    """The exponent in the curve's formula at each x, so that all can be raised at once."""
    exponents = np.empty(len(x))
    if curve == Curve.GAUSSIANS:
        for i in range(len(x)):
            exponents[i] = -(((x[i] - b) / c) ** 2)
    else:
        rate = -a if curve == Curve.DECAY else b
        for i in range(len(x)):
            exponents[i] = rate * x[i]
    return exponents


@kernel
def _at_point(curve: Curve, x: float, a: float, b: float, c: float, e: float) -> tuple[float, ...]:
    """The value, and the derivatives by a, b and c. `e` is the exponential in the formula, if it has one."""
    if curve == Curve.DECAY:
        return e, -x * e, 0.0, 0.0
    if curve == Curve.LINE:
        return a * x + b, x, 1.0, 0.0
    if curve == Curve.SATURATION:
        return a * (1 - e), 1 - e, -a * x * e, 0.0
    if curve == Curve.POWER:
        return a * x**b, x**b, a * x**b * np.log(x), 0.0
    if curve == Curve.HILL:
        share = x * x / (b + x * x)
        return a * share, share, -a * share / (b + x * x), 0.0
    if curve == Curve.KNEE:
        rate = -1 / (np.log(10.0) * (b + x**c))
        return a - np.log10(b + x**c), 1.0, rate, rate * x**c * np.log(x)
    if curve == Curve.GAUSSIANS:
        u = (x - b) / c
        return a * e, e, 2 * a * e * u / c, 2 * a * e * u * u / c
    if curve == Curve.SINES:
        sine, cosine = np.sin(b * x + c), np.cos(b * x + c)
        return a * sine, sine, a * x * cosine, a * cosine
    return a * e + c, e, a * x * e, 1.0


@operation
def curve_residuals(
    curve: Curve, parameters: Series, x: Series, y: Series, slopes: Writable[Matrix]
) -> Series:
    """y minus the curve at x. Fills a row of `slopes` with the curve's derivative by each parameter."""
    size, residuals = parameter_count(curve), y.copy()
    uses_exponential = curve != Curve.SINES and curve != Curve.HILL and curve != Curve.LINE
    for first in range(0, len(parameters), size):
        a = parameters[first]
        b = parameters[first + 1] if size > 1 else 0.0
        c = parameters[first + 2] if size > 2 else 0.0
        exponentials = _exponents(curve, x, a, b, c)
        if uses_exponential:
            exp_in_place(exponentials)
        for i in range(len(x)):
            value, by_a, by_b, by_c = _at_point(curve, x[i], a, b, c, exponentials[i])
            residuals[i] -= value
            slopes[first, i] = by_a
            if size > 1:
                slopes[first + 1, i] = by_b
            if size > 2:
                slopes[first + 2, i] = by_c
    return residuals

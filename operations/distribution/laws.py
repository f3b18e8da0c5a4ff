"""Standard probability laws: their densities and distribution functions."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hcts.kernels import Series, kernel, operation
from hcts.kernels.special import exp_in_place, incomplete_beta, lower_gamma

from ..primitives.probability import normal_cdf


class Family(IntEnum):
    NORMAL = 0  # mean a, SD b
    GUMBEL = 1  # the extreme-value law of minima, with mode a and scale b
    UNIFORM = 2  # from a to b
    BETA = 3  # shapes a and b
    GAMMA = 4  # scale a, shape b
    LOG_NORMAL = 5  # the logarithm has mean a and SD b
    WEIBULL = 6  # scale a, shape b
    EXPONENTIAL = 7  # Weibull, with the shape fixed at 1
    RAYLEIGH = 8  # Weibull, with the shape fixed at 2


class Law(NamedTuple):
    """A member of a family. Its parameters are NaN if it could not be fitted."""

    family: Family
    a: float
    b: float


@operation
def _log_normaliser(law: Law) -> float:
    """The term of the log density that does not depend on the value."""
    family, a, b = law
    if family == Family.NORMAL or family == Family.LOG_NORMAL:
        return -np.log(np.sqrt(2 * np.pi) * b)
    if family == Family.GUMBEL:
        return -np.log(b)
    if family == Family.UNIFORM:
        return -np.log(b - a)
    if family == Family.BETA:
        return math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    return -math.lgamma(b) - np.log(a) if family == Family.GAMMA else np.log(b / a)


@operation
def _log_shape(law: Law, x: float) -> float:
    """The rest of the log density."""
    family, a, b = law
    if family == Family.NORMAL:
        return _log_bell(x, a, b)
    if family == Family.GUMBEL:
        return (x - a) / b - np.exp((x - a) / b)
    if family == Family.UNIFORM:
        return 0.0 if a <= x <= b else -np.inf
    if family == Family.BETA:
        return (a - 1) * np.log(x) + (b - 1) * np.log1p(-x) if 0 <= x <= 1 else -np.inf
    if family == Family.LOG_NORMAL:
        return _log_bell(np.log(x), a, b) - np.log(x) if x > 0 else -np.inf
    if x < 0:
        return -np.inf
    power_term = (b - 1) * np.log(x / a) if b != 1 else 0.0
    return power_term - (x / a if family == Family.GAMMA else (x / a) ** b)


@kernel
def _log_bell(x: float, centre: float, spread: float) -> float:
    return -(((x - centre) / spread) ** 2) / 2


@operation
def law_density_at(law: Law, x: float) -> float:
    """The probability density at one value."""
    return np.exp(_log_normaliser(law) + _log_shape(law, x))


@operation
def law_density(law: Law, points: Series) -> Series:
    """The probability density at each point."""
    constant, logarithms = _log_normaliser(law), np.empty(len(points))
    if law.family == Family.NORMAL:
        # The commonest case, in a loop that vectorises.
        for i in range(len(points)):
            logarithms[i] = constant + _log_bell(points[i], law.a, law.b)
    else:
        for i in range(len(points)):
            logarithms[i] = constant + _log_shape(law, points[i])
    return exp_in_place(logarithms)


@operation
def _share_below(law: Law, x: float) -> float:
    family, a, b = law
    if family == Family.NORMAL or family == Family.LOG_NORMAL:
        return normal_cdf(((x if family == Family.NORMAL else np.log(x)) - a) / b)
    if family == Family.GUMBEL:
        return -np.expm1(-np.exp((x - a) / b))
    if family == Family.UNIFORM:
        return (x - a) / (b - a)
    if family == Family.BETA:
        return incomplete_beta(a, b, x)
    return lower_gamma(b, x / a) if family == Family.GAMMA else -np.expm1(-((x / a) ** b))


@operation
def law_cdf(law: Law, points: Series) -> Series:
    """The distribution function at each point, which must lie where the law does."""
    shares = np.empty(len(points))
    for i in range(len(points)):
        shares[i] = shares[i - 1] if i and points[i] == points[i - 1] else _share_below(law, points[i])
    return shares

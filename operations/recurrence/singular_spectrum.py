"""Singular spectrum analysis: the series as a sum of the few shapes that best describe its stretches.

Golyandina, Nekrutkin and Zhigljavsky, Analysis of Time Series Structure: SSA and Related Techniques, 2001.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, Matrix, NonNegative, Series, Share, Shares, kernel, operation

from ..primitives.lanczos import leading_eigenvalues, leading_eigenvectors
from ..primitives.order import midranks
from ..primitives.statistics import dot, maximum, minimum, pearson_correlation, position_of
from ..primitives.transforms import centred, evenly_spaced

_GAPS = 6
# Beside the largest, a smaller squared singular value is rounding noise.
_NOISE = 1e-13


class SingularSpectrum(NamedTuple):
    gaps: Shares  # relative drop from a singular value to the next; small within an oscillation's pair
    sepIdx: int  # number of leading components, before the largest drop
    trend_rho: Correlation  # rank correlation of their sum with time
    trend_r2: Share  # share of its variance that a straight line explains
    pairperiod: NonNegative  # period of the closest pair among them, in samples
    wcorr_leadresid: Correlation  # weighted correlation of their sum with the rest; 0 if cleanly apart


@operation
def _stretch_products(x: Series, width: int) -> Matrix:
    """X'X, where the rows of X are all stretches of `width` samples. Each entry follows from the last."""
    products, stretches = np.empty((width, width)), len(x) - width + 1
    for lag in range(width):
        running = dot(x[:stretches], x[lag:])
        for a in range(width - lag):
            if a:
                entering = a - 1 + stretches
                running += x[entering] * x[entering + lag] - x[a - 1] * x[a - 1 + lag]
            products[a, a + lag] = products[a + lag, a] = running
    return products


@kernel
def _coverage(t: int, length: int, width: int) -> int:
    """How many stretches hold a sample."""
    return min(t + 1, width, length - t)


@operation
def _reconstruct(x: Series, shapes: Matrix) -> Series:
    """Project each stretch onto some orthonormal shapes, and average the stretches where they overlap."""
    width, result = shapes.shape[1], np.zeros(len(x))
    for k in range(len(shapes)):
        shape = shapes[k]
        for start in range(len(x) - width + 1):
            weight, stretch = dot(shape, x[start:]), result[start:]
            for i in range(width):
                stretch[i] += weight * shape[i]
    for t in range(len(x)):
        result[t] /= _coverage(t, len(x), width)
    return result


@operation
def _period(oscillation: Series) -> float:
    deviations, changes = centred(oscillation), 0
    for t in range(len(deviations) - 1):
        changes += np.sign(deviations[t]) != np.sign(deviations[t + 1])
    return 2 * (len(deviations) - 1) / changes


@operation
def _overlap_with_rest(x: Series, part: Series, width: int) -> float:
    both = own = other = 0.0
    for t in range(len(x)):
        weight, rest = _coverage(t, len(x), width), x[t] - part[t]
        both += weight * part[t] * rest
        own += weight * part[t] * part[t]
        other += weight * rest * rest
    return both / np.sqrt(own * other) if other > _NOISE * own else np.nan


@operation
def singular_spectrum(x: Series, width: int) -> SingularSpectrum | None:
    """Whether a trend or a few oscillations stand out from the rest of the series."""
    if not _GAPS < width <= len(x) // 2:
        return None
    found = leading_eigenvalues(_stretch_products(x, width), _GAPS + 1, 0.0, np.inf)
    squares, gaps = found.values, np.empty(_GAPS)
    if not 0 < squares[0] < np.inf:
        return None
    for k in range(_GAPS):
        next_square = squares[k + 1] if squares[k + 1] > _NOISE * squares[0] else 0.0
        gaps[k] = 1 - np.sqrt(next_square / squares[k]) if squares[k] > _NOISE * squares[0] else np.nan
    shapes, count = leading_eigenvectors(found), position_of(gaps, maximum(gaps)) + 1
    leading, times, period = _reconstruct(x, shapes[:count]), evenly_spaced(1, len(x), len(x)), np.nan
    if count > 1:
        closest = position_of(gaps, minimum(gaps[: count - 1]))
        period = _period(_reconstruct(x, shapes[closest : closest + 2]))
    return SingularSpectrum(
        gaps=gaps,
        sepIdx=count,
        trend_rho=pearson_correlation(midranks(leading), times),
        trend_r2=pearson_correlation(leading, times) ** 2,
        pairperiod=period,
        wcorr_leadresid=_overlap_with_rest(x, leading, width),
    )

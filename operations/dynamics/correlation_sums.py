"""Correlation sums: the share C(r) of pairs of embedded points that are within r in the maximum norm.

Grassberger and Procaccia, Physica D 9:189, 1983. Time grows as n^2.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, Matrix, NonNegative, Series, Writable, kernel, operation
from hcts.kernels.special import log_in_place

from ..primitives.autocorrelation import autocorrelation_at
from ..primitives.embedding import delay_coordinates
from ..primitives.neighbours import enlist_neighbours, narrow_neighbours
from ..primitives.order import sorting_order
from ..primitives.robust_regression import fit_robust_line
from ..primitives.statistics import dot, extremes, mean, total
from ..primitives.tisean import congruential_words, round_significant
from ..primitives.transforms import absolute

LONGEST = 5_000
ALL_PAIRS = 2**62
_SHUFFLE_SEED, _WORDS_SKIPPED = 0x849178, 1001


class Scales(NamedTuple):
    radii: Series  # descending
    log_step: float


class PowerLaws(NamedTuple):
    log_radii: Series
    log_sums: Series
    slopes: Series
    intercepts: Series


class PairLine(NamedTuple):
    minlnr: float  # log of the least radius that holds a pair
    minlnCr: float  # log of the correlation sum there
    maxlnCr: float  # log of the greatest correlation sum
    rangelnCr: NonNegative  # range of the log correlation sum
    meanlnCr: float  # its mean
    robfit_a1: float  # intercept of a robust line on log axes
    robfit_a2: float  # its slope, the correlation dimension
    robfit_sigrat: NonNegative  # SD of the errors by least squares, over their robust SD
    robfit_s: NonNegative  # SD of the errors
    robfit_sea1: NonNegative  # standard error of the intercept
    robfit_sea2: NonNegative  # standard error of the slope
    robfitresmeanabs: NonNegative  # mean absolute residual
    robfitresmeansq: NonNegative  # mean squared residual
    robfitresac1: float  # autocorrelation of the residuals


@operation
def geometric_scales(x: Series, count: int, largest: float = np.inf, smallest: float = 0.0) -> Scales:
    """Radii in a constant ratio, by default from the range of x down to a thousandth of it."""
    least, greatest = extremes(x)
    top = min(round_significant(largest, 6), greatest - least)
    bottom = round_significant(smallest, 6) if smallest else 1e-3 * (greatest - least)
    ratio = (top / bottom if bottom < top else 2.0) ** (1 / (count - 1))
    radii = np.full(count, top)
    for i in range(1, count):
        radii[i] = radii[i - 1] / ratio
    return Scales(radii, np.log(ratio))


@operation
def _shuffled_points(x: Series, lag: int, dimension: int) -> tuple[Integers, Matrix]:
    """The times of the embedded points in a fixed random order, and the points in that order."""
    points = delay_coordinates(x, lag, dimension)
    words, keys = (
        congruential_words(_SHUFFLE_SEED, _WORDS_SKIPPED + points.shape[1]),
        np.empty(points.shape[1]),
    )
    for i in range(len(keys)):
        keys[i] = words[_WORDS_SKIPPED + i]
    times = sorting_order(keys)
    for axis in range(dimension):
        for i in range(len(times)):
            points[axis, i] = x[times[i] + axis * lag]
    return times, points


@kernel
def _tally_shells(
    distances: Series, scales: Scales, logs: Writable[Series], shells: Writable[Series]
) -> None:
    """Count each distance under the smallest radius that holds it."""
    log_top, last = np.log(scales.radii[0]), len(shells) - 1.0
    for j in range(len(distances)):
        logs[j] = distances[j] + 1e-300
    log_in_place(logs[: len(distances)])
    for j in range(len(distances)):
        depth = (log_top - logs[j]) / scales.log_step
        logs[j] = last if depth > last else depth if depth > 0 else 0.0
    for j in range(len(distances)):
        shells[np.uint32(logs[j])] += 1


@operation
def correlation_sums(
    x: Series, lag: int, lowest: int, highest: int, theiler: int, scales: Scales, widest: int, enough: int
) -> Matrix:
    """C(r), with a row for each dimension from `lowest` to `highest`; zero before the scale `widest`.

    Points join in random order, and a radius is closed once it holds `enough` pairs in the highest dimension,
    which spares counting most of the distant ones. All dimensions use the points of the highest.
    """
    times, points = _shuffled_points(x, lag, highest)
    members, distances, scratch = np.empty(len(times), np.int64), np.empty(len(times)), np.empty(len(times))
    shells = np.zeros((highest - lowest + 1, len(scales.radii)))
    sums, pairs = np.zeros(shells.shape), 0
    for i in range(1, len(times)):
        count = enlist_neighbours(times[:i], times[i], theiler, members, distances)
        pairs += count
        for axis in range(highest):
            radius = scales.radii[widest]
            count = narrow_neighbours(points[axis], points[axis, i], radius, members[:count], distances)
            if count == 0:
                break
            if axis + 1 >= lowest:
                _tally_shells(distances[:count], scales, scratch, shells[axis + 1 - lowest])
        while pairs and (i == len(times) - 1 or total(shells[-1, widest:]) >= enough):
            for row in range(len(sums)):
                sums[row, widest] = total(shells[row, widest:]) / pairs
            widest += 1
            if widest == len(scales.radii):
                return sums
    return sums


@operation
def log_curve(scales: Scales, sums: Series, single: bool) -> tuple[Series, Series]:
    """ln r and ln C(r) at the radii that hold a pair, in single or double precision."""
    log_radii, log_sums, count = np.empty(len(sums)), np.empty(len(sums)), 0
    for i in range(len(sums)):
        if sums[i] > 0:
            radius, share = round_significant(scales.radii[i], 7), round_significant(sums[i], 7)
            log_radii[count] = np.log(np.float32(radius)) if single else np.log(radius)
            log_sums[count] = np.log(np.float32(share)) if single else np.log(share)
            count += 1
    return log_radii[:count], log_sums[:count]


@operation(max_length=LONGEST)
def correlation_line(
    z: Series, lag: int, dimension: int, reach: float, theiler: int, count: int
) -> PairLine | None:
    """How the share of near pairs of embedded points grows with their distance.

    A robust line through ln C(r) against ln r, at `count` radii up to `reach` sqrt(dimension).
    """
    scales = geometric_scales(z, count, reach * np.sqrt(dimension), 0.0)
    sums = correlation_sums(z, lag, dimension, dimension, theiler, scales, 0, ALL_PAIRS)
    log_radii, log_sums = log_curve(scales, sums[0], False)
    if len(log_sums) == 0:
        return None
    fit = fit_robust_line(log_radii, log_sums)
    residuals = fit.residuals if len(log_sums) > 2 else log_sums[:0]
    return PairLine(
        minlnr=log_radii[-1],
        minlnCr=log_sums[-1],
        maxlnCr=log_sums[0],
        rangelnCr=log_sums[0] - log_sums[-1],
        meanlnCr=mean(log_sums),
        robfit_a1=fit.intercept,
        robfit_a2=fit.slope,
        robfit_sigrat=fit.ols_sigma / fit.robust_sigma,
        robfit_s=fit.sigma,
        robfit_sea1=fit.intercept_error,
        robfit_sea2=fit.slope_error,
        robfitresmeanabs=mean(absolute(residuals)),
        robfitresmeansq=dot(residuals, residuals) / len(residuals),
        robfitresac1=autocorrelation_at(residuals, 1),
    )


@operation
def power_laws(scales: Scales, sums: Series) -> PowerLaws:
    """The power laws that join C(r) from each radius to the next smaller one.

    In single precision, whose rounding reaches the fourth digit of the estimates that hctsa reports.
    """
    log_radii, log_sums = log_curve(scales, sums, True)
    slopes, intercepts = np.zeros(len(log_sums)), np.zeros(len(log_sums))
    for outer in range(len(log_sums) - 1):
        u0, u1 = np.float32(log_radii[outer + 1]), np.float32(log_radii[outer])
        c0, c1 = np.float32(log_sums[outer + 1]), np.float32(log_sums[outer])
        slopes[outer], intercepts[outer] = (c1 - c0) / (u1 - u0), (u1 * c0 - u0 * c1) / (u1 - u0)
    return PowerLaws(log_radii, log_sums, slopes, intercepts)


@operation
def takens_estimate(laws: PowerLaws, reach: float) -> float:
    """C(R) over the integral of C(r) / r up to R, the first radius beyond `reach`; NaN if there is none.

    Takens, in Lecture Notes in Mathematics 1125, 1985.
    """
    integral = np.float32(0)
    for outer in range(len(laws.log_sums) - 2, -1, -1):
        slope, low, high = laws.slopes[outer], laws.log_radii[outer + 1], laws.log_radii[outer]
        growth = np.expm1(slope * (high - low)) / slope if slope else high - low
        integral = np.float32(integral + np.exp(laws.intercepts[outer] + slope * low) * growth)
        if high > np.log(reach):
            return round_significant(float(np.exp(np.float32(laws.log_sums[outer])) / integral), 9)
    return np.nan


@operation(max_length=LONGEST)
def takens_dimension(z: Series, lag: int, dimension: int, reach: float) -> float:
    """The maximum-likelihood correlation dimension, from the distances up to `reach`.

    Takens' estimate, leaving out pairs within n / 20 samples. Where there are none so near, it reaches to
    the second radius that holds a pair.
    """
    scales = geometric_scales(z, 100, np.inf, 0.0)
    widest = 0
    while widest < 98 and scales.radii[widest + 1] > reach:
        widest += 1
    while True:
        sums = correlation_sums(z, lag, dimension, dimension, int(0.05 * len(z)), scales, widest, ALL_PAIRS)
        if sums[0, widest + 1] > 0 or widest == 0:
            return takens_estimate(power_laws(scales, sums[0]), reach)
        widest = max(widest - 20, 0)

"""Scaling of small and of large fluctuations apart, by means of order q from -5 to 5."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Matrix, NonNegative, Series, Share, Writable, kernel, operation
from hcts.kernels.special import exp_in_place, log_in_place

from ..primitives.regression import fit_line
from ..primitives.segments import segment_deviations, segment_means
from ..primitives.statistics import (
    extremes,
    maximum,
    mean,
    pearson_correlation,
    position_of,
    round_half_away,
    standard_deviation,
)
from ..primitives.transforms import evenly_spaced
from .detrending import segment_variances
from .scales import Scales, linear_scales

_HIGHEST_ORDER, _ORDER_STEP, _ORDERS = 5.0, 0.5, 21
_SECOND_ORDER = 14
# Without a floor, the rounding error of a flat segment would decide every mean of negative order.
_LEAST_VARIANCE = 2.0**-52
# The Hurst surface: its order in place of 0, and its ranges of scales, each from s to 5 s.
_NEAR_ZERO, _SHORTEST, _REACH, _RANGES = 1e-4, 10, 5, 11


class SingularitySpectrum(NamedTuple):
    mean_r2: Share  # how well power laws fit, averaged over orders
    h2: float  # the ordinary exponent, of order 2
    alpha_min: float  # weakest singularity exponent
    alpha_max: float  # strongest singularity exponent
    alpha_width: NonNegative  # their difference, the degree of multifractality
    peak: float  # greatest dimension f(alpha)
    alpha0: float  # the singularity exponent there
    asymmetry: NonNegative  # width below that exponent over the width above


class HurstSurface(NamedTuple):
    mean: float  # mean exponent
    deviation: NonNegative  # SD of the exponents
    least: float  # least exponent
    greatest: float  # greatest exponent
    scale_deviation: NonNegative  # SD across scales of the mean exponent
    scale_trend: float  # its slope against scale
    order_deviation: NonNegative  # SD across orders of the mean exponent
    order_trend: float  # its slope against order
    greatest_order: float  # order of the greatest exponent
    greatest_scale: NonNegative  # scale of the greatest exponent
    least_order: float  # order of the least exponent
    least_scale: NonNegative  # scale of the least exponent
    order_unevenness: NonNegative  # SD across orders of the SD across scales
    scale_unevenness: NonNegative  # SD across scales of the SD across orders


@kernel
def _order(index: int, middle: float) -> float:
    return _ORDER_STEP * index - _HIGHEST_ORDER or middle


@operation
def _log_means(variances: Writable[Series], middle: float) -> Series:
    """ln of the segments' mean fluctuation of each order, (mean v^(q/2))^(1/q); geometric where q is 0."""
    for i in range(len(variances)):
        variances[i] = max(variances[i], _LEAST_VARIANCE)
    logarithms, powers, means = log_in_place(variances), np.empty(len(variances)), np.empty(_ORDERS)
    for index in range(_ORDERS):
        order = _order(index, middle)
        for i in range(len(powers)):
            powers[i] = logarithms[i] * order / 2
        means[index] = np.log(mean(exp_in_place(powers))) / order if order else mean(logarithms) / 2
    return means


@operation
def _from_both_ends(walk: Series, scales: Scales, degree: int) -> Matrix:
    """The logarithms of the fluctuations, a row to an order, from segments cut from each end in turn."""
    table = np.empty((_ORDERS, len(scales.lengths)))
    for scale in range(len(scales.lengths)):
        length = scales.lengths[scale]
        early = segment_variances(walk, length, degree)
        late = segment_variances(walk[len(walk) % length :], length, degree)
        variances = np.empty(2 * len(early))
        for i in range(len(early)):
            variances[2 * i], variances[2 * i + 1] = early[i], late[i]
        means = _log_means(variances, 0.0)
        for index in range(_ORDERS):
            table[index, scale] = means[index]
    return table


@operation(min_length=128)
def singularity_spectrum(walk: Series, scales: Scales, degree: int) -> SingularitySpectrum:
    """Multifractal detrended fluctuation analysis: whether small and large fluctuations scale alike.

    With h(q) the exponent at order q and tau = q h - 1, alpha = d tau / d q and f = q alpha - tau.
    Kantelhardt et al., Physica A 316:87, 2002.
    """
    table = _from_both_ends(walk, scales, degree)
    masses, explained = np.empty(_ORDERS), 0.0
    for index in range(_ORDERS):
        masses[index] = _order(index, 0.0) * fit_line(scales.logarithms, table[index]).slope - 1
        explained += pearson_correlation(scales.logarithms, table[index]) ** 2
    alphas, dimensions = np.empty(_ORDERS), np.empty(_ORDERS)
    for index in range(_ORDERS):
        before, after = max(index - 1, 0), min(index + 1, _ORDERS - 1)
        alphas[index] = (masses[after] - masses[before]) / (_ORDER_STEP * (after - before))
        dimensions[index] = _order(index, 0.0) * alphas[index] - masses[index]
    (least, greatest), peak = extremes(alphas), maximum(dimensions)
    commonest = alphas[position_of(dimensions, peak)]
    return SingularitySpectrum(
        mean_r2=explained / _ORDERS,
        h2=(masses[_SECOND_ORDER] + 1) / 2,
        alpha_min=least,
        alpha_max=greatest,
        alpha_width=greatest - least,
        peak=peak,
        alpha0=commonest,
        asymmetry=(commonest - least) / (greatest - commonest),
    )


@operation
def _local_exponents(walk: Series, scales: Scales, starts: Series) -> Matrix:
    """The exponent over each range of scales (rows) at each order (columns), about parabolas."""
    lengths = scales.lengths
    table, exponents = np.empty((_ORDERS, len(lengths))), np.empty((len(starts), _ORDERS))
    for scale in range(len(lengths)):
        means = _log_means(segment_variances(walk, lengths[scale], 2), _NEAR_ZERO)
        for index in range(_ORDERS):
            table[index, scale] = means[index]
    for row in range(len(starts)):
        first = stop = 0
        for scale in range(len(lengths)):
            first += lengths[scale] < starts[row]
            stop += lengths[scale] <= _REACH * starts[row]
        for index in range(_ORDERS):
            exponents[row, index] = fit_line(scales.logarithms[first:stop], table[index, first:stop]).slope
    return exponents


@operation(min_length=100)
def hurst_surface(walk: Series) -> HurstSurface:
    """Multiscale multifractal analysis: how the scaling exponent varies with time scale and order.

    Scales run from 10 to n / 40, or to 100 if that is more. Gieraltowski, Zebrowski and Baranowski,
    Phys. Rev. E 85:021915, 2012.
    """
    last_start = round_half_away(max(100, round_half_away(len(walk) / 40)) / _REACH)
    starts = evenly_spaced(_SHORTEST, last_start, _RANGES)
    by_scale = _local_exponents(walk, linear_scales(_SHORTEST, _REACH * last_start, 20), starts)
    by_order, exponents, orders = np.empty((_ORDERS, _RANGES)), np.empty(_RANGES * _ORDERS), np.empty(_ORDERS)
    for index in range(_ORDERS):
        orders[index] = _order(index, _NEAR_ZERO)
        for row in range(_RANGES):
            by_order[index, row] = exponents[row * _ORDERS + index] = by_scale[row, index]
    least, greatest = extremes(exponents)
    lowest, highest = position_of(exponents, least), position_of(exponents, greatest)
    scale_means, order_means, middle = segment_means(by_scale), segment_means(by_order), (1 + _REACH) / 2
    return HurstSurface(
        mean=mean(exponents),
        deviation=standard_deviation(exponents),
        least=least,
        greatest=greatest,
        scale_deviation=standard_deviation(scale_means),
        scale_trend=fit_line(starts, scale_means).slope / middle,
        order_deviation=standard_deviation(order_means),
        order_trend=fit_line(orders, order_means).slope,
        greatest_order=orders[highest % _ORDERS],
        greatest_scale=middle * starts[highest // _ORDERS],
        least_order=orders[lowest % _ORDERS],
        least_scale=middle * starts[lowest // _ORDERS],
        order_unevenness=standard_deviation(segment_deviations(by_order)),
        scale_unevenness=standard_deviation(segment_deviations(by_scale)),
    )

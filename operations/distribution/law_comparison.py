"""How the smoothed density of the values differs from a fitted law."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation
from hcts.kernels.special import log_in_place

from ..primitives.density import bandwidth, density_grid, density_with_bandwidth
from ..primitives.statistics import dot, maximum, mean, position_of, standard_deviation
from ..primitives.transforms import evenly_spaced
from .laws import Family, Law, law_density, law_density_at

_POINTS = 1000
# Heights at which the smoothed density, and a beta density, count as having ended.
_FAINT, _FAINT_BETA = 1e-6, 1e-5
# hctsa does not search for the end of a law's tail if it would be at least this high.
_HIGHEST_TAIL = 10.0


class Discrepancy(NamedTuple):
    adiff: NonNegative  # area between the two densities
    peaksepy: float  # height of the law's peak above that of the data
    peaksepx: float  # position of the law's peak minus that of the data
    olapint: NonNegative  # integral of their product, times the SD
    relent: float  # relative entropy of the data from the law


@operation
def _tail_end(law: Law, start: float, step: float, height: float) -> float:
    """The first of start + step, start + 2 step, ... where the density is down to a height."""
    if not height < _HIGHEST_TAIL:
        return start
    # Doubling and then halving bounds the work, however far away the tail is.
    inside, outside = 0, 1
    while outside < 2**60 and law_density_at(law, start + outside * step) > height:
        inside, outside = outside, 2 * outside
    while outside - inside > 1:
        middle = (inside + outside) // 2
        if law_density_at(law, start + middle * step) > height:
            inside = middle
        else:
            outside = middle
    return start + outside * step


@operation
def _law_peak(law: Law) -> float:
    """Where the density is highest; not for the beta law."""
    family, a, b = law
    if family == Family.NORMAL or family == Family.GUMBEL or family == Family.UNIFORM:
        return a
    if family == Family.LOG_NORMAL:
        return np.exp(a - b * b)
    return a * max(b - 1, 0.0) if family == Family.GAMMA else a * max(1 - 1 / b, 0.0) ** (1 / b)


@operation
def _law_span(law: Law, centre: float, step: float) -> tuple[float, float]:
    """The stretch that hctsa allots to a law: from where it begins its search, out to 1% of the peak."""
    family, peak = law.family, _law_peak(law)
    height = _FAINT_BETA if family == Family.BETA else law_density_at(law, peak) / 100
    start = 0.0
    if family == Family.NORMAL or family == Family.BETA or family == Family.GAMMA:
        start = centre
    elif family == Family.RAYLEIGH or family == Family.LOG_NORMAL:
        start = peak
    starts_at_zero = family.value >= Family.GAMMA.value
    return 0.0 if starts_at_zero else _tail_end(law, start, -step, height), _tail_end(
        law, start, step, height
    )


@operation
def _data_span(ordered: Series, width: float) -> tuple[float, float]:
    """The stretch where the smoothed density is not faint, widened to multiples of 0.1."""
    points = density_grid(ordered, width)
    heights, low, high = density_with_bandwidth(ordered, points, width), np.nan, np.nan
    for i in range(len(points)):
        if heights[i] > _FAINT:
            low, high = points[i] if np.isnan(low) else low, points[i]
    return np.floor(low * 10) / 10, np.ceil(high * 10) / 10


@operation(min_length=2, reorder=True)
def _discrepancy(points: Series, smoothed: Series, fitted: Series, spread: float) -> Discrepancy:
    spacing, gap, ratios = points[1] - points[0], 0.0, np.empty(len(points))
    for i in range(len(points)):
        gap += abs(smoothed[i] - fitted[i])
        ratios[i] = smoothed[i] / fitted[i] if (smoothed[i] != 0) & (fitted[i] != 0) else 1.0
    smoothed_peak, fitted_peak = maximum(smoothed), maximum(fitted)
    return Discrepancy(
        adiff=gap * spacing,
        peaksepy=fitted_peak - smoothed_peak,
        peaksepx=points[position_of(fitted, fitted_peak)] - points[position_of(smoothed, smoothed_peak)],
        olapint=dot(smoothed, fitted) * spacing * spread,
        relent=dot(smoothed, log_in_place(ratios)) * spacing,
    )


@operation(min_length=2)
def compare_with_law(ordered: Series, law: Law) -> Discrepancy:
    """How the smoothed density of sorted values differs from a law's, at 1,000 points that span both."""
    spread, width, nan = standard_deviation(ordered), bandwidth(ordered), np.nan
    data_low, data_high = _data_span(ordered, width)
    if not (np.isfinite(law.a + law.b + data_low) and spread > 0):
        return Discrepancy(nan, nan, nan, nan, nan)
    law_low, law_high = _law_span(law, mean(ordered), spread / 100)
    points = evenly_spaced(min(law_low, data_low), max(law_high, data_high), _POINTS)
    return _discrepancy(
        points, density_with_bandwidth(ordered, points, width), law_density(law, points), spread
    )

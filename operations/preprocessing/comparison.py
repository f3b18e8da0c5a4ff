"""How preprocessing changes the stationarity, the distribution and the predictability of a series."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..distribution.density_shape import judge_fit
from ..distribution.law_comparison import compare_with_law
from ..distribution.law_fitting import fit_normal
from ..distribution.location import inner_values
from ..primitives.autoregression import fit_autoregression, innovations, lagged_products
from ..primitives.curve_fitting import CurveFit
from ..primitives.density import smoothed_density
from ..primitives.histogram import BinRule, bin_centres, bin_counts, rule_edges
from ..primitives.order import sort
from ..primitives.segments import equal_segments, segment_deviations, segment_means
from ..primitives.standard_curves import fit_gaussians
from ..primitives.statistics import dot, guarded_ratio, mean, standard_deviation, total, variance
from ..primitives.transforms import differences, standardise
from ..stationarity.sliding import overlapping_segments

_SHORTEST = 20


class Traits(NamedTuple):
    statav2: NonNegative  # SD of the means of the two halves
    swms2_2: NonNegative  # SD of the means of half-length windows that overlap by half
    swms5_1: NonNegative  # SD of the means of five segments
    swms10_1: NonNegative  # SD of the means of ten segments
    swss2_1: NonNegative  # SD of the SDs of the two halves
    swss5_1: NonNegative  # SD of the SDs of five segments
    swss10_1: NonNegative  # SD of the SDs of ten segments
    gauss1_kd_r2: float  # share of the smoothed density's variance that a Gaussian curve explains
    gauss1_kd_resAC1: float  # autocorrelation of that curve's residuals
    gauss1_kd_resruns: NonNegative  # p-value of their runs test
    kscn_peaksepy: float  # height of the normal law's peak above the smoothed density's
    kscn_peaksepx: float  # distance between those peaks
    kscn_olapint: NonNegative  # overlap of the two densities
    kscn_relent: float  # their relative entropy
    olbt_m2: float  # mean without the outer 2% at each end
    olbt_m5: float  # mean without the outer 5% at each end
    olbt_s5: NonNegative  # SD without the outer 5% at each end


class Courses(NamedTuple):
    """Each of these has a value for each order of differencing, from 1."""

    statav5: Series
    swms5_2: Series
    swss5_2: Series
    gauss1_kd: Series
    gauss1_hsqrt: Series
    norm_kscomp: Series
    ol: Series


class Course(NamedTuple):
    trend: float  # last value minus first, in SDs of the values
    jump: NonNegative  # t statistic at the place where the means before and after differ most


@operation
def _window_drift(z: Series, count: int, moves: int) -> tuple[float, float]:
    """The SD of the means, and that of the SDs, of sliding windows."""
    windows = overlapping_segments(z, count, moves)
    if windows is None:
        return np.nan, np.nan
    return standard_deviation(segment_means(windows)), standard_deviation(segment_deviations(windows))


@operation
def _bell_through_density(ordered: Series) -> CurveFit:
    density = smoothed_density(ordered)
    return fit_gaussians(density.points, density.heights, 1)


@operation(min_length=_SHORTEST)
def series_traits(z: Series) -> Traits:
    """Measures of the stationarity and the distribution of a z-scored series."""
    ordered = sort(z)
    fifths, tenths = _window_drift(z, 5, 1), _window_drift(z, 10, 1)
    bell, normal = judge_fit(_bell_through_density(ordered)), compare_with_law(ordered, fit_normal(ordered))
    inner = inner_values(ordered, 5)
    return Traits(
        statav2=_window_drift(z, 2, 1)[0],
        swms2_2=_window_drift(z, 2, 2)[0],
        swms5_1=fifths[0],
        swms10_1=tenths[0],
        swss2_1=_window_drift(z, 2, 1)[1],
        swss5_1=fifths[1],
        swss10_1=tenths[1],
        gauss1_kd_r2=bell.r2,
        gauss1_kd_resAC1=bell.resAC1,
        gauss1_kd_resruns=bell.resruns,
        kscn_peaksepy=normal.peaksepy,
        kscn_peaksepx=normal.peaksepx,
        kscn_olapint=normal.olapint,
        kscn_relent=normal.relent,
        olbt_m2=inner_values(ordered, 2).mean,
        olbt_m5=inner.mean,
        olbt_s5=inner.std,
    )


@operation
def trait_ratios(after: Traits, before: Traits) -> Traits:
    """A measure after preprocessing, over its value before."""
    r = np.empty(len(after))
    for i in range(len(after)):
        r[i] = after[i] / before[i]
    return Traits(
        guarded_ratio(after[0], before[0]), r[1], r[2], r[3], r[4], r[5], r[6], r[7], r[8],
        r[9], r[10], r[11], r[12], r[13], r[14], r[15], r[16]
    )  # fmt: skip


@operation(min_length=_SHORTEST)
def traits_by_order(x: Series, highest: int) -> Courses | None:
    """Measures of stationarity and distribution after each of several rounds of differencing."""
    table = np.empty((7, highest))
    for order in range(highest):
        x = differences(x, 1)
        if not 0 < standard_deviation(x) < np.inf:
            return None
        z = standardise(x)
        ordered, edges = sort(z), rule_edges(z, BinRule.SQRT)
        table[0, order] = standard_deviation(segment_means(equal_segments(z, 5)))
        table[1, order], table[2, order] = _window_drift(z, 5, 2)
        table[3, order] = _bell_through_density(ordered).rmse
        table[4, order] = fit_gaussians(bin_centres(edges), bin_counts(z, edges), 1).rmse
        table[5, order] = compare_with_law(ordered, fit_normal(ordered)).adiff
        table[6, order] = inner_values(ordered, 5).mean
    return Courses(table[0], table[1], table[2], table[3], table[4], table[5], table[6])


@operation(min_length=2)
def describe_course(values: Series) -> Course | None:
    """The overall change in a few values, and the evidence of a jump among them."""
    if not np.isfinite(total(values)):
        return None
    scores, widest, jump = standardise(values), -1.0, np.nan
    for place in range(len(scores)):
        before, after = scores[: place + 1], scores[place:]
        gap = abs(mean(before) - mean(after))
        if gap > widest:
            widest, jump = gap, gap / np.sqrt(variance(before) / len(before) + variance(after) / len(after))
    return Course(scores[-1] - scores[0], jump)


@operation
def autoregression_error(z: Series, order: int) -> NonNegative:
    """The root mean square error of an autoregressive model, whose start fits the first samples."""
    model = fit_autoregression(z, lagged_products(z, order), order, True)
    if model is None:
        return np.nan
    errors = innovations(z, model.coefficients, False)
    return np.sqrt(dot(errors, errors) / len(z))


@operation
def error_ratio(after: float, before: float) -> NonNegative:
    """A model's error after preprocessing, over its error before."""
    return after / before

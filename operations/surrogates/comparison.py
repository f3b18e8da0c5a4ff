"""Where a series' statistic lies among those of its surrogates."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hcts.kernels import Matrix, NonNegative, Series, Share, operation

from ..correlation.higher_moments import step_asymmetry, three_point_correlation
from ..distribution.location import count_up_to
from ..distribution.spread import distances_from
from ..primitives.density import smoothed_density
from ..primitives.mutual_information import gaussian_automutual_information, information_time
from ..primitives.order import interquartile_range, median, sort
from ..primitives.probability import normal_cdf, normal_two_sided
from ..primitives.statistics import (
    guarded_ratio,
    maximum,
    mean,
    minimum,
    position_of,
    standard_deviation,
    total,
)
from ..primitives.transforms import standardise


class Probe(IntEnum):
    THREE_POINT = 0  # the correlation of three samples (tc3)
    ASYMMETRY = 1  # the normalised mean cubed step (trev)
    CUBED_STEP = 2  # the mean cubed step
    INFORMATION = 3  # the Gaussian automutual information
    FIRST_MINIMUM = 4  # the lag of its first minimum


class Probed(NamedTuple):
    value: float  # of the series itself
    ordered: Series  # of its surrogates, ascending


class Standing(NamedTuple):
    normpatponmax: Share  # height of the surrogates' Gaussian at the series' value, over its peak
    iqrsfrommedian: NonNegative  # distance from the surrogates' median, in interquartile ranges
    stdsurr: NonNegative  # SD over the surrogates
    meansurr: float  # mean over the surrogates
    kspminfromext: float  # the smaller tail of the surrogates' smoothed density beyond the series' value
    ksphereonmax: NonNegative  # that density at the series' value, over the peak of their Gaussian
    ksiqrsfrommode: NonNegative  # distance from that density's mode, in interquartile ranges


class Verdict(NamedTuple):
    p: Share  # p-value, if the surrogates' values are Gaussian
    zscore: float  # the series' value, in SDs of the surrogates from their mean
    f: NonNegative  # smoothed density of the standardised surrogates at the series' value
    mediqr: NonNegative  # distance from the surrogates' median, in interquartile ranges
    prank: NonNegative  # p-value from the series' rank; as in hctsa, it can pass 1 by a rank or two


@operation
def _measure(x: Series, probe: Probe, lag: int) -> float:
    if probe == Probe.THREE_POINT:
        return three_point_correlation(x, lag).raw
    if probe == Probe.INFORMATION:
        return gaussian_automutual_information(x, lag)
    if probe == Probe.FIRST_MINIMUM:
        found = information_time(x)
        return np.nan if found is None else float(int(found))
    steps = step_asymmetry(x, lag)
    return steps.raw if probe == Probe.ASYMMETRY else steps.num


@operation
def probe_surrogates(x: Series, surrogates: Matrix, count: int, probe: Probe, lag: int) -> Probed | None:
    """A statistic of the series and of its first `count` surrogates; undefined if any has no value."""
    values = np.empty(min(count, len(surrogates)))
    for row in range(len(values)):
        values[row] = _measure(surrogates[row], probe, lag)
    value = _measure(x, probe, lag)
    return Probed(value, sort(values)) if np.isfinite(value + mean(values)) else None


@operation
def surrogate_standing(probed: Probed) -> Standing:
    """How unusual the series' statistic is among those of its surrogates."""
    value, ordered = probed
    centre, spread, quartiles = mean(ordered), standard_deviation(ordered), interquartile_range(ordered)
    points, heights = smoothed_density(ordered)
    above, tail, height = count_up_to(points, value, True), 0.0, 0.0
    if above < len(points):
        left = (points[1] - points[0]) * total(heights[: above + 1])
        tail, height = min(left, 1 - left), heights[above] * spread * np.sqrt(2 * np.pi)
    return Standing(
        normpatponmax=np.exp(-(((value - centre) / spread) ** 2) / 2) if spread > 0 else np.nan,
        iqrsfrommedian=guarded_ratio(abs(value - median(ordered)), quartiles),
        stdsurr=spread,
        meansurr=centre,
        kspminfromext=tail,
        ksphereonmax=height,
        ksiqrsfrommode=guarded_ratio(abs(value - points[position_of(heights, maximum(heights))]), quartiles),
    )


@operation
def surrogate_verdict(probed: Probed, two_sided: bool) -> Verdict:
    """A test of whether the series' statistic is greater than its surrogates', or differs from them.

    Kugiumtzis, Phys. Rev. E 62:R25, 2000.
    """
    value, ordered = probed
    count, spread = len(ordered), standard_deviation(ordered)
    score = (value - mean(ordered)) / spread
    points, heights = smoothed_density(standardise(ordered))
    place = score if spread > 0 else value - ordered[0]
    gaps = distances_from(points, place)
    below = count_up_to(ordered, value, False)
    rank = min(below, count + 1 - below) if two_sided else count + 1 - below
    return Verdict(
        p=normal_two_sided(score) if two_sided else normal_cdf(-score),
        zscore=score,
        f=heights[position_of(gaps, minimum(gaps))] if points[0] <= place <= points[-1] else 0.0,
        mediqr=abs(value - median(ordered)) / interquartile_range(ordered),
        prank=(1 + two_sided) * (1 + rank) / (count + 1),
    )

"""Automutual information as a function of the lag, and from two lags at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, Share, kernel, operation

from ..primitives.autocorrelation import autocorrelation_at
from ..primitives.curve_shape import crossing_share, strict_turns
from ..primitives.embedding import delay_coordinates, lagged_pair
from ..primitives.kraskov import (
    LONGEST_FOR_KRASKOV,
    kraskov_box_information,
    kraskov_information,
    kraskov_joint_information,
)
from ..primitives.mutual_information import (
    FEWEST_PAIRS,
    first_turn,
    gaussian_automutual_information,
    gaussian_information,
)
from ..primitives.order import median, mode, quantile, sort, tally
from ..primitives.statistics import maximum, mean, pearson_correlation, standard_deviation, total
from ..primitives.transforms import differences

_FEWEST_TRIPLES = 20
_MOST_EXPLAINED = 1 - 2.0**-52


class Landmarks(NamedTuple):
    mami: float  # its mean
    stdami: NonNegative  # its SD
    pextrema: Share  # share of lags with a minimum or maximum
    fmmi: int  # lag of its first minimum, or the last lag
    sumami_fmmi: float  # its sum up to that lag
    modeperiodmax: NonNegative  # commonest spacing of its maxima
    pmodeperiodmax: Share  # share of its maxima with that spacing
    modeperiodmin: NonNegative  # commonest spacing of its minima
    pmodeperiodmin: Share  # share of its minima with that spacing
    pcrossmean: Share  # how often it crosses its mean
    pcrossmedian: Share  # how often it crosses its median
    pcrossq10: Share  # how often it crosses its 10th percentile
    pcrossq90: Share  # how often it crosses its 90th percentile
    amiac1: Correlation  # its autocorrelation from lag to lag


class JointInformation(NamedTuple):
    multiAMI: float  # from both together, in nats
    synergy: float  # that, less what each tells alone


@operation(max_length=LONGEST_FOR_KRASKOV)
def kraskov_automutual_information(x: Series, lag: int, boxes: bool = False) -> float:
    """What a sample tells of a later one, in nats, by Kraskov's first estimator (`boxes`: the second)."""
    earlier, later = lagged_pair(x, lag)
    if len(later) < FEWEST_PAIRS:
        return np.nan
    return kraskov_box_information(earlier, later) if boxes else kraskov_information(earlier, later)


@operation(min_length=2, max_length=LONGEST_FOR_KRASKOV // 2)
def kraskov_information_time(x: Series, boxes: bool, maximum: bool) -> int | None:
    """The lag of the first minimum (or maximum) of the automutual information from nearest neighbours.

    Cost grows as n^1.5 times that lag.
    """
    return first_turn(kraskov_automutual_information, x, (boxes,), maximum)


@kernel
def _over_lags(measure: Callable[..., float], x: Series, lags: int) -> Series:
    curve = np.empty(max(min(lags, (len(x) + 1) // 2), 0))
    for i in range(len(curve)):
        curve[i] = measure(x, i + 1)
    return curve


@operation(min_length=FEWEST_PAIRS + 1)
def gaussian_information_curve(x: Series, lags: int) -> Series:
    """The Gaussian automutual information at lags from 1, up to half the length."""
    return _over_lags(gaussian_automutual_information, x, lags)


@operation(min_length=FEWEST_PAIRS + 1, max_length=LONGEST_FOR_KRASKOV)
def kraskov_information_curve(x: Series, lags: int) -> Series:
    """Kraskov's automutual information at lags from 1, up to half the length. Cost grows as n^1.5."""
    return _over_lags(kraskov_automutual_information, x, lags)


@operation
def _commonest_spacing(places: Series) -> tuple[float, float]:
    spacings = sort(differences(places))
    return mode(spacings), maximum(tally(spacings)[1]) / len(spacings)


@operation(min_length=3)
def information_landmarks(curve: Series) -> Landmarks:
    """The course of the automutual information over the lags."""
    minima, maxima, ordered = strict_turns(curve, False).places, strict_turns(curve, True).places, sort(curve)
    first_minimum = int(minima[0]) + 1 if len(minima) else len(curve)
    maxima_spacing, minima_spacing = _commonest_spacing(maxima), _commonest_spacing(minima)
    return Landmarks(
        mami=mean(curve),
        stdami=standard_deviation(curve),
        pextrema=(len(minima) + len(maxima)) / (len(curve) - 1),
        fmmi=first_minimum,
        sumami_fmmi=total(curve[:first_minimum]),
        modeperiodmax=maxima_spacing[0],
        pmodeperiodmax=maxima_spacing[1],
        modeperiodmin=minima_spacing[0],
        pmodeperiodmin=minima_spacing[1],
        pcrossmean=crossing_share(curve, mean(curve)),
        pcrossmedian=crossing_share(curve, median(ordered)),
        pcrossq10=crossing_share(curve, quantile(ordered, 0.1)),
        pcrossq90=crossing_share(curve, quantile(ordered, 0.9)),
        amiac1=autocorrelation_at(curve, 1),
    )


@operation
def gaussian_two_lag_information(z: Series, lag: int) -> JointInformation | None:
    """What the samples one and two lags back tell of the present, if the relation is linear.

    -ln(1 - R^2) / 2, with R the multiple correlation.
    """
    points = delay_coordinates(z, lag, 3)
    if points.shape[1] < _FEWEST_TRIPLES:
        return None
    far, near, now = points[0], points[1], points[2]
    a, b, between = (
        pearson_correlation(far, now),
        pearson_correlation(near, now),
        pearson_correlation(far, near),
    )
    explained = (a * a + b * b - 2 * a * b * between) / (1 - between * between)
    joint = -0.5 * np.log1p(-min(max(explained, 0.0), _MOST_EXPLAINED))
    return JointInformation(joint, joint - gaussian_information(far, now) - gaussian_information(near, now))


@operation(max_length=LONGEST_FOR_KRASKOV)
def kraskov_two_lag_information(z: Series, lag: int) -> JointInformation | None:
    """What the samples one and two lags back tell of the present, by nearest neighbours.

    Cost grows as n^1.7.
    """
    points = delay_coordinates(z, lag, 3)
    if points.shape[1] < _FEWEST_TRIPLES:
        return None
    far, near, now = points[0], points[1], points[2]
    joint = kraskov_joint_information(far, near, now)
    return JointInformation(
        joint, joint - kraskov_box_information(far, now) - kraskov_box_information(near, now)
    )

"""How fast a series loses its structure when its samples are disturbed one by one."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, Matrix, NonNegative, Series, Writable, operation

from ..primitives.autocorrelation import autocorrelations
from ..primitives.curve_fitting import fit_curve
from ..primitives.curves import Curve
from ..primitives.random_streams import uniform_numbers
from ..primitives.segments import segment_drift
from ..primitives.statistics import dot
from ..primitives.templates import sample_entropy
from ..primitives.transforms import copy, evenly_spaced

_DISTURBANCES_PER_SAMPLE, _STAGES, _TOLERANCE, _SEGMENTS = 2, 20, 0.15, 5


class Disturbance(IntEnum):
    STATDIST = 0  # a sample is overwritten by one of the original series
    DYNDIST = 1  # a sample is overwritten by one of the disturbed series
    PERMUTE = 2  # two samples change places


class Watched(IntEnum):
    XCN1 = 0  # correlation with the original, one sample earlier
    XC1 = 1  # correlation with the original, one sample later
    D1 = 2  # Euclidean distance from the original, over the length
    AC1 = 3  # autocorrelations
    AC2 = 4
    AC3 = 5
    AC4 = 6
    SAMPEN = 7  # quadratic sample entropy, for templates of 2 and a tolerance of 0.15
    STATAV = 8  # SD of the means of five segments, over that of the series
    SWSS = 9  # SD of the SDs of five segments, over that of the series


_WATCHED = len(Watched)


class Fading(NamedTuple):
    fexpa: float  # a in the curve a exp(b stage) + c
    fexpb: float  # b in that curve
    fexpc: float  # c in that curve
    fexpr2: float  # share of the variance that the curve explains
    fexprmse: NonNegative  # root mean square error of the curve
    diff: NonNegative  # total change, relative to the first value
    hp: NonNegative  # the first stage that is past half of the total change


@operation
def disturbed_positions(length: int) -> Integers:
    """A seeded source and destination for each disturbance."""
    numbers = uniform_numbers(2 * _DISTURBANCES_PER_SAMPLE * length)
    positions = np.empty(len(numbers), np.int64)
    for i in range(len(numbers)):
        positions[i] = int(numbers[i] * length)
    return positions


@operation
def _watch(original: Series, disturbed: Series, history: Writable[Matrix], stage: int) -> int:
    scale, squares = np.sqrt(dot(original, original) * dot(disturbed, disturbed)), 0.0
    for t in range(len(original)):
        squares += (original[t] - disturbed[t]) * (original[t] - disturbed[t])
    history[Watched.XCN1.value, stage] = dot(original, disturbed[1:]) / scale
    history[Watched.XC1.value, stage] = dot(original[1:], disturbed) / scale
    history[Watched.D1.value, stage] = np.sqrt(squares) / len(original)
    correlations = autocorrelations(disturbed, 4)
    for lag in range(1, len(correlations)):
        history[Watched.AC1.value + lag - 1, stage] = correlations[lag]
    history[Watched.SAMPEN.value, stage] = sample_entropy(disturbed, 2, _TOLERANCE) + np.log(2 * _TOLERANCE)
    drift = segment_drift(disturbed, _SEGMENTS)
    history[Watched.STATAV.value, stage] = np.nan if drift is None else drift.m
    history[Watched.SWSS.value, stage] = np.nan if drift is None else drift.s
    return stage + 1


@operation(min_length=10, max_length=50_000)
def randomising_history(z: Series, how: Disturbance, positions: Integers) -> Matrix:
    """A row for each `Watched` statistic: before any disturbance, and after each twentieth of 2 n of them.

    `positions` is `disturbed_positions(n)`. Time grows as n^2 / 64.
    """
    count, disturbed = len(positions) // 2, copy(z)
    interval = max(count // _STAGES, 1)
    history = np.empty((_WATCHED, 1 + (count + interval - 1) // interval))
    stage = _watch(z, disturbed, history, 0)
    for step in range(count):
        source, destination = positions[2 * step], positions[2 * step + 1]
        replaced = disturbed[destination]
        disturbed[destination] = z[source] if how == Disturbance.STATDIST else disturbed[source]
        if how == Disturbance.PERMUTE:
            disturbed[source] = replaced
        if (step + 1) % interval == 0 or step + 1 == count:
            stage = _watch(z, disturbed, history, stage)
    return history


@operation
def fading(history: Matrix, watched: Watched, rate: float, levels_off: bool) -> Fading:
    """How a statistic changes as more and more of the samples are randomised.

    The exponential is fitted from b = `rate`, and has its constant c only if the statistic `levels_off`.
    """
    values = history[watched.value]
    first, last, stages = values[0], values[-1], evenly_spaced(1, len(values), len(values))
    if levels_off:
        fit = fit_curve(Curve.EXPONENTIAL_PLUS_CONSTANT, stages, values, -last, rate, last)
    else:
        fit = fit_curve(Curve.EXPONENTIAL, stages, values, first, rate, 0.0)
    halfway = np.nan
    for k in range(len(values) - 1, -1, -1):
        if (values[k] - (first + last) / 2) * (last - first) > 0:
            halfway = stages[k]
    return Fading(fit.a, fit.b, fit.c, fit.r2, fit.rmse, abs((last - first) / first), halfway)

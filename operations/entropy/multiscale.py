"""Sample entropy after averaging over longer and longer blocks."""

from typing import Annotated, NamedTuple

import numpy as np

from hcts.kernels import Matrix, NonNegative, Series, operation

from ..primitives.resampling import block_means
from ..primitives.robust_regression import fit_robust_line
from ..primitives.statistics import extremes, mean, position_of, standard_deviation
from ..primitives.templates import sample_entropies

_FEWEST_BLOCKS = 20


class MultiscaleEntropy(NamedTuple):
    sampen: Annotated[Series, (0.0, np.inf)]  # for blocks of as many samples as follow the s
    maxSampEn: NonNegative  # greatest over the scales
    maxScale: NonNegative  # the scale at which it is greatest
    minSampEn: NonNegative  # least over the scales
    minScale: NonNegative  # the scale at which it is least
    meanSampEn: NonNegative  # mean over the scales
    stdSampEn: NonNegative  # SD over the scales
    cvSampEn: NonNegative  # SD over the scales, divided by the mean
    meanch: float  # mean change from one scale to the next
    scales: Series  # the scales that have a value
    entropies: Series  # their values


class EntropyTrend(NamedTuple):
    slope: float  # slope of a robust line against scale
    slopeSE: NonNegative  # standard error of that slope


@operation(min_length=_FEWEST_BLOCKS, max_length=100_000)
def entropies_by_scale(x: Series, first: int, last: int, longest: int, tolerance: float) -> Matrix:
    """Sample entropy of block means: a row per template length up to `longest`, a column per block size.

    Blocks of s samples can start at s offsets. Each entry is the mean over those that give at least 20 blocks
    and a match. Wu et al., Entropy 15:1069, 2013. Time grows as n^2 / 64.
    """
    sums = np.zeros((longest + 1, last + 1 - first))
    counts = np.zeros(sums.shape)
    for scale in range(first, last + 1):
        for offset in range(min(scale, len(x) - _FEWEST_BLOCKS * scale + 1)):
            entropies = sample_entropies(block_means(x[offset:], scale), longest, tolerance)
            for m in range(longest + 1):
                if not np.isnan(entropies[m]):
                    sums[m, scale - first] += entropies[m]
                    counts[m, scale - first] += 1
    for m in range(longest + 1):
        for column in range(sums.shape[1]):
            sums[m, column] /= counts[m, column]
    return sums


@operation
def multiscale_entropy(by_scale: Matrix, first: int, length: int) -> MultiscaleEntropy | None:
    """Multiscale entropy: the sample entropy of the series after averaging it over blocks of samples.

    Costa, Goldberger and Peng, Phys Rev E 71:021906, 2005.
    """
    if not 0 <= length < len(by_scale):
        return None
    curve = by_scale[length]
    scales, entropies = np.empty(len(curve)), np.empty(len(curve))
    known, changes, total_change = 0, 0, 0.0
    for k in range(len(curve)):
        if not np.isnan(curve[k]):
            scales[known], entropies[known] = first + k, curve[k]
            known += 1
            if k and not np.isnan(curve[k - 1]):
                changes, total_change = changes + 1, total_change + curve[k] - curve[k - 1]
    if known == 0:
        return None
    scales, entropies = scales[:known], entropies[:known]
    least, greatest = extremes(entropies)
    return MultiscaleEntropy(
        sampen=curve,
        maxSampEn=greatest,
        maxScale=scales[position_of(entropies, greatest)],
        minSampEn=least,
        minScale=scales[position_of(entropies, least)],
        meanSampEn=mean(entropies),
        stdSampEn=standard_deviation(entropies),
        cvSampEn=standard_deviation(entropies) / mean(entropies),
        meanch=total_change / changes,
        scales=scales,
        entropies=entropies,
    )


@operation(min_length=4)
def entropy_trend(scales: Series, entropies: Series) -> EntropyTrend:
    """How sample entropy changes when the series is averaged over longer blocks."""
    line = fit_robust_line(scales, entropies)
    return EntropyTrend(slope=line.slope, slopeSE=line.slope_error)

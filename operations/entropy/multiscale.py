"""Sample entropy after averaging over longer and longer blocks."""

from typing import Annotated, NamedTuple

import numpy as np

from hcts.kernels import Matrix, NonNegative, Series, operation

from ..primitives.resampling import block_means
from ..primitives.robust_regression import fit_robust_line
from ..primitives.statistics import extremes, mean, position_of, standard_deviation
from ..primitives.templates import matching_pairs

_FEWEST_BLOCKS = 20


class ByScale(NamedTuple):
    """A row for each template length, and a column for each block size."""

    sums: Matrix  # of the sample entropies over the offsets
    matched: Matrix  # offsets at which some templates match, so that there is an entropy
    tried: Matrix  # those, and the offsets at which templates match but none goes on matching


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
def entropies_by_scale(x: Series, first: int, last: int, longest: int, tolerance: float) -> ByScale:
    """Sample entropy of block means, for templates up to `longest` and blocks of `first` to `last` samples.

    Blocks of s samples can start at s offsets, of which those with at least 20 blocks count.
    Wu et al., Entropy 15:1069, 2013. Time grows as n^2 / 64.
    """
    sums = np.zeros((longest + 1, last + 1 - first))
    matched, tried = np.zeros(sums.shape), np.zeros(sums.shape)
    for scale in range(first, last + 1):
        for offset in range(min(scale, len(x) - _FEWEST_BLOCKS * scale + 1)):
            pairs = matching_pairs(block_means(x[offset:], scale), longest, tolerance)
            for m in range(longest + 1):
                longer, shorter = pairs[2 * m], pairs[2 * m + 1]
                sums[m, scale - first] += np.log(shorter / longer) if longer else 0.0
                matched[m, scale - first] += longer > 0
                tried[m, scale - first] += shorter > 0
    return ByScale(sums, matched, tried)


@operation
def multiscale_entropy(
    by_scale: ByScale, first: int, length: int, unmatched_as_zero: bool
) -> MultiscaleEntropy | None:
    """Multiscale entropy: the sample entropy of the series after averaging it over blocks of samples.

    Each scale has the mean over its offsets. One without a match has no entropy and is left out, or, as in
    hctsa, counts as 0, which biases the mean towards regularity. That 0 is never reported by itself.
    Costa, Goldberger and Peng, Phys Rev E 71:021906, 2005.
    """
    if not 0 <= length < len(by_scale.sums):
        return None
    matched = by_scale.matched[length]
    curve = np.empty(len(matched))
    scales, entropies = np.empty(len(curve)), np.empty(len(curve))
    known, changes, total_change = 0, 0, 0.0
    for k in range(len(curve)):
        entropy = by_scale.sums[length, k] / (by_scale.tried[length, k] if unmatched_as_zero else matched[k])
        curve[k] = entropy if matched[k] else np.nan
        if not np.isnan(entropy):
            if known and scales[known - 1] == first + k - 1:
                changes, total_change = changes + 1, total_change + entropy - entropies[known - 1]
            scales[known], entropies[known] = first + k, entropy
            known += 1
    if known == 0:
        return None
    scales, entropies = scales[:known], entropies[:known]
    least, greatest = extremes(entropies)
    at_least = int(scales[position_of(entropies, least)])
    return MultiscaleEntropy(
        sampen=curve,
        maxSampEn=greatest,
        maxScale=scales[position_of(entropies, greatest)],
        minSampEn=curve[at_least - first],
        minScale=at_least,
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

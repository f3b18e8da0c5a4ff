"""Nonlinear noise reduction by averaging similar stretches (Schreiber, Phys. Rev. E 47:2401, 1993)."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, Share, operation

from ..primitives.autocorrelation import autocorrelation_at
from ..primitives.embedding import delay_coordinates
from ..primitives.neighbours import Norm, point_distances
from ..primitives.statistics import dot, mean, pearson_correlation, squared_deviations, total, variance


class Denoised(NamedTuple):
    series: Series
    neighbours: Series  # of the stretch that ends at each sample, itself included; 1 where none ends


class Denoising(NamedTuple):
    rmsCorrection: NonNegative  # root mean square change
    fracVarRemoved: float  # share of the variance that is removed
    corrOrigDenoised: Correlation  # correlation of the series before and after
    ac1Change: float  # change in the autocorrelation at lag 1
    meanNeighbors: NonNegative  # mean number of stretches averaged
    fracNoCorrection: Share  # share of stretches that resemble no other


@operation
def denoising_radius(x: Series, deviations: float) -> float:
    """So many SDs, dividing by n."""
    return deviations * np.sqrt(squared_deviations(x, mean(x)) / len(x))


@operation(min_length=200, max_length=10_000)
def denoise(x: Series, length: int, radius: float, passes: int) -> Denoised:
    """Replace each stretch of `length` samples by the mean of those that stay within a radius of it.

    A sample becomes the mean of its values in the stretches that hold it. Time grows as n^2.
    """
    n, neighbours = len(x), np.ones(len(x))
    for _ in range(passes):
        stretches, sums = delay_coordinates(x, 1, length), np.zeros(n)
        count = stretches.shape[1]
        for start in range(count):
            near = point_distances(stretches, start, stretches, Norm.MAXIMUM)
            for other in range(count):
                near[other] = near[other] <= radius
            neighbours[start + length - 1] = found = total(near)
            for place in range(length):
                sums[start + place] += dot(near, stretches[place]) / found
        for i in range(n):
            sums[i] /= min(i + 1, n - i, length, count)
        x = sums
    return Denoised(x, neighbours)


@operation
def describe_denoising(x: Series, denoised: Denoised) -> Denoising:
    """What averaging similar stretches of the series does to it."""
    squares, alone = 0.0, 0
    for i in range(len(x)):
        squares += (x[i] - denoised.series[i]) ** 2
        alone += denoised.neighbours[i] == 1
    return Denoising(
        rmsCorrection=np.sqrt(squares / len(x)),
        fracVarRemoved=1 - variance(denoised.series) / variance(x),
        corrOrigDenoised=pearson_correlation(x, denoised.series),
        ac1Change=autocorrelation_at(denoised.series, 1) - autocorrelation_at(x, 1),
        meanNeighbors=mean(denoised.neighbours),
        fracNoCorrection=alone / len(x),
    )


@operation
def change_by_denoising(after: float, before: float) -> float:
    """A measure of the denoised series, less that of the original."""
    return after - before

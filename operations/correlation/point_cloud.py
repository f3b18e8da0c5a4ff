"""The joint distribution of delayed samples: is it Gaussian, and is it the same backwards?"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Matrix, NonNegative, Series, Share, operation, sort_in_place

from ..primitives.embedding import delay_coordinates
from ..primitives.probability import chi_square_cdf, kolmogorov_distance
from ..primitives.regression import least_squares
from ..primitives.statistics import dot
from ..primitives.transforms import centred

_MOST_POINTS_FOR_SKEWNESS = 10_000
# The share of a coordinate's variance that the others must leave unexplained.
_LEAST_OWN_VARIANCE = 2e-10
_FEWEST_POINTS_FOR_DIVERGENCE = 50


class NonGaussianity(NamedTuple):
    mardiaSkew: float  # multivariate skewness, 0 if Gaussian
    mardiaKurt: NonNegative  # multivariate kurtosis, d (d + 2) if Gaussian in d dimensions
    mahalKSstat: Share  # Kolmogorov-Smirnov distance of the squared Mahalanobis radii from chi-square


class Divergence(NamedTuple):
    raw: float  # the estimate, in nats
    abs: NonNegative  # its magnitude


@operation
def _whitened(points: Matrix) -> Matrix:
    """The points with zero mean and unit covariance; NaN if they lie in a subspace."""
    white, n = np.empty(points.shape), points.shape[1]
    for axis in range(len(points)):
        deviations = centred(points[axis])
        own = least_squares(white[:axis], deviations).residuals
        energy = dot(own, own)
        scale = np.sqrt(n / energy) if energy > _LEAST_OWN_VARIANCE * dot(deviations, deviations) else np.nan
        for t in range(n):
            white[axis, t] = scale * own[t]
    return white


@operation
def _inner_products(points: Matrix, lag: int) -> Series:
    products = np.zeros(points.shape[1] - lag)
    for axis in range(len(points)):
        for t in range(len(products)):
            products[t] += points[axis, t] * points[axis, t + lag]
    return products


@operation(reorder=True)
def _mardia_skewness(white: Matrix) -> float:
    """The mean cubed inner product of two points that are not adjacent in time.

    Summed over all pairs, the cubes equal the squared third moments, which need no loop over pairs.
    """
    dimension, n = len(white), min(white.shape[1], _MOST_POINTS_FOR_SKEWNESS)
    cubes = 0.0
    for triple in range(dimension**3):
        a, b, c = (
            white[triple % dimension],
            white[triple // dimension % dimension],
            white[triple // dimension**2],
        )
        moment = 0.0
        for t in range(n):
            moment += a[t] * b[t] * c[t]
        cubes += moment * moment
    for lag in range(2):
        for product in _inner_products(white, lag)[: n - lag]:
            cubes -= (1 + lag) * product**3
    return cubes / ((n - 1) * (n - 2))


@operation
def joint_non_gaussianity(z: Series, lag: int, dimension: int) -> NonGaussianity | None:
    """How far equally spaced samples are from being jointly Gaussian.

    Mardia, Biometrika 57:519, 1970. The skewness uses at most the first 10,000 points.
    """
    points = delay_coordinates(z, lag, dimension)
    if points.shape[1] < max(30, 10 * dimension * (dimension + 2)):
        return None
    white = _whitened(points)
    squares = sort_in_place(_inner_products(white, 0))
    expected = np.empty(len(squares))
    for i in range(len(squares)):
        expected[i] = chi_square_cdf(squares[i], dimension)
    kurtosis = dot(squares, squares) / len(squares)
    return NonGaussianity(_mardia_skewness(white), kurtosis, kolmogorov_distance(expected))


@operation
def _third_nearest(points: Matrix, query: int, reverse: bool) -> float:
    """The squared distance from a point, or its mirror image, to the third nearest not adjacent in time."""
    dimension, n = points.shape
    squares = np.zeros(n)
    for axis in range(dimension):
        centre = points[dimension - 1 - axis if reverse else axis, query]
        for t in range(n):
            squares[t] += (points[axis, t] - centre) ** 2
    for t in range(max(query - 1, 0), min(query + 2, n)):
        squares[t] = np.inf
    first = second = third = np.inf
    for square in squares:
        if square < third:
            first, second, third = min(first, square), min(second, max(first, square)), max(second, square)
    return third


@operation(max_length=20_000)
def reversal_divergence(z: Series, lag: int, dimension: int) -> Divergence | None:
    """The Kullback-Leibler divergence between runs of equally spaced samples and the same runs backwards.

    d mean(ln(s / r)) + ln(n / (n - 1)), where r and s are the distances from a run to its third neighbour
    among the forward and the backward runs. Runs with a distance of zero are left out, and must be at most
    half. Cost grows as n^2. Wang, Kulkarni and Verdu, IEEE Trans. Inf. Theory 55:2392, 2009.
    """
    points = delay_coordinates(z, lag, dimension)
    n, usable, logarithms = points.shape[1], 0, 0.0
    if n < _FEWEST_POINTS_FOR_DIVERGENCE:
        return None
    for query in range(n):
        forward = _third_nearest(points, query, False)
        backward = _third_nearest(points, query, True) if forward > 0 else 0.0
        if backward > 0:
            usable += 1
            logarithms += np.log(backward / forward) / 2
    if 2 * usable < n:
        return None
    divergence = dimension * logarithms / usable + np.log(n / (n - 1))
    return Divergence(divergence, abs(divergence))

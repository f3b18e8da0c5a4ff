"""A statistic in each of several windows, and how it varies among them."""

import numpy as np

from hcts.kernels import Matrix, Series, Share, operation

from ..distribution.density_shape import describe_density
from ..distribution.entropies import smoothed_entropy
from ..distribution.law_fitting import fit_normal
from ..distribution.laws import law_cdf
from ..distribution.shape import standardised_moment
from ..primitives.autocorrelation import autocorrelation_at
from ..primitives.density import smoothed_density
from ..primitives.fourier import fourier_transform
from ..primitives.order import sort
from ..primitives.ordinal import evenness, normalised_permutation_entropy
from ..primitives.probability import kolmogorov_distance
from ..primitives.segments import each_segment, sliding_windows
from ..primitives.statistics import total
from ..primitives.transforms import centred, copy, standardise

_FEWEST_FOR_LILLIEFORS = 4


@operation
def overlapping_segments(x: Series, count: int, moves: int) -> Matrix | None:
    """Windows of a `count`-th of the series, each `moves` of which advance by one window's width."""
    width = len(x) // count
    return sliding_windows(x, width, max(width // moves, 1)) if width else None


@operation
def _lag_one(x: Series) -> float:
    return autocorrelation_at(x, 1)


@operation
def _lagged_skew(x: Series) -> float:
    scores, products = standardise(x), 0.0
    for i in range(len(x) - 1):
        products += scores[i] * scores[i + 1] ** 2
    return products / (len(x) - 1)


@operation
def _third_moment(x: Series) -> float:
    return standardised_moment(x, 3)


@operation
def _value_entropy(x: Series) -> float:
    entropy = smoothed_entropy(sort(x))
    return np.nan if entropy is None else entropy


@operation
def _order_entropy(x: Series) -> float:
    return normalised_permutation_entropy(x, 3, 1)


@operation
def _distance_from_normal(x: Series) -> float:
    ordered = sort(x)
    if len(ordered) < _FEWEST_FOR_LILLIEFORS or ordered[0] == ordered[-1]:
        return np.nan
    return kolmogorov_distance(law_cdf(fit_normal(ordered), ordered))


@operation
def _power_evenness(x: Series) -> float:
    bins = fourier_transform(centred(x), len(x))
    power = np.empty(len(bins))
    for k in range(len(bins)):
        power[k] = bins[k].real ** 2 + bins[k].imag ** 2
    whole = total(power)
    for k in range(len(bins)):
        power[k] /= whole
    return evenness(power) if whole > 0 else np.nan


@operation
def segment_autocorrelations(segments: Matrix) -> Series:
    """Each segment's autocorrelation at lag 1."""
    return each_segment(_lag_one, segments)


@operation
def segment_lagged_skews(segments: Matrix) -> Series:
    """The mean of z[t] z[t + 1]^2 in each segment, standardised by itself."""
    return each_segment(_lagged_skew, segments)


@operation
def segment_third_moments(segments: Matrix) -> Series:
    """Each segment's standardised third moment."""
    return each_segment(_third_moment, segments)


@operation
def segment_value_entropies(segments: Matrix) -> Series:
    """The entropy of each segment's smoothed density."""
    return each_segment(_value_entropy, segments)


@operation
def segment_order_entropies(segments: Matrix) -> Series:
    """Each segment's normalised permutation entropy, of order 3."""
    return each_segment(_order_entropy, segments)


@operation
def segment_normal_distances(segments: Matrix) -> Series:
    """Each segment's greatest distance from its own normal law (Lilliefors, JASA 62:399, 1967)."""
    return each_segment(_distance_from_normal, segments)


@operation
def segment_spectral_entropies(segments: Matrix) -> Series:
    """The entropy of each segment's power spectrum, as a share of the greatest possible."""
    return each_segment(_power_evenness, segments)


@operation
def entropy_across(values: Series) -> float:
    """The differential entropy of a statistic's smoothed distribution, leaving out undefined values."""
    ordered = sort(values)
    return describe_density(smoothed_density(ordered), 0.0).entropy if len(ordered) else np.nan


@operation
def disorder_across(values: Series) -> Share:
    """The permutation entropy of a statistic's course. An undefined value ranks above all others."""
    ranked = copy(values)
    for i in range(len(ranked)):
        if np.isnan(ranked[i]):
            ranked[i] = np.inf
    return _order_entropy(ranked) if len(sort(values)) else np.nan

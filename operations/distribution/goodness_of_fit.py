"""Tests of whether the values could come from a law. A parameter called `ordered` takes sorted values."""

import numpy as np

from hcts.kernels import Series, Share, operation

from ..primitives.histogram import equal_edges
from ..primitives.order import count_up_to
from ..primitives.probability import chi_square_tail, kolmogorov_distance, kolmogorov_tail
from ..primitives.statistics import shape_moments
from .critical_values import Statistic, tabulated_p_value
from .laws import Family, Law, law_cdf

_LEAST_EXPECTED = 5


@operation(min_length=2)
def chi_square_test(ordered: Series, law: Law, bins: int) -> Share:
    """The p-value of Pearson's chi-square test: small if the histogram does not follow the fitted law.

    Equal bins include their right edges, and the outer ones are open. While one of the two outermost bins at
    either end expects fewer than 5 values, the end that expects less is merged inwards.
    """
    n, cuts = len(ordered), equal_edges(ordered, bins)[1:-1]
    shares, expected, observed = law_cdf(law, cuts), np.empty(len(cuts) + 1), np.empty(len(cuts) + 1)
    share_before, count_before = 0.0, 0
    for i in range(len(cuts) + 1):
        share, count = (shares[i], count_up_to(ordered, cuts[i], True)) if i < len(cuts) else (1.0, n)
        expected[i], observed[i] = n * (share - share_before), count - count_before
        share_before, count_before = share, count

    first, last = 0, len(cuts)
    while first < last - 1 and (
        min(expected[first], expected[first + 1], expected[last - 1], expected[last]) < _LEAST_EXPECTED
    ):
        if expected[first] < expected[last]:
            outer, inner, first = first, first + 1, first + 1
        else:
            outer, inner, last = last, last - 1, last - 1
        expected[inner] += expected[outer]
        observed[inner] += observed[outer]

    statistic = 0.0
    for i in range(first, last + 1):
        statistic += (observed[i] - expected[i]) ** 2 / expected[i]
    fitted = 1 if law.family == Family.EXPONENTIAL or law.family == Family.RAYLEIGH else 2
    degrees = last - first - fitted
    return chi_square_tail(statistic, degrees) if degrees > 0 else np.nan


@operation(min_length=2)
def kolmogorov_test(ordered: Series, law: Law) -> Share:
    """The p-value of the Kolmogorov-Smirnov test: small if the values do not follow the law.

    It is too large if the law was fitted to the same values.
    """
    return kolmogorov_tail(kolmogorov_distance(law_cdf(law, ordered)), len(ordered))


@operation(min_length=4)
def lilliefors_test(ordered: Series, law: Law, statistic: Statistic) -> Share:
    """The p-value, from 0.001 to 0.5, of Lilliefors's test: small if the values do not follow the fitted law.

    The Kolmogorov-Smirnov distance, judged with allowance for the fit. Lilliefors, JASA 62:399, 1967.
    """
    scaled = np.sqrt(len(ordered)) * kolmogorov_distance(law_cdf(law, ordered))
    return tabulated_p_value(statistic, scaled, len(ordered))


@operation(min_length=4)
def jarque_bera_test(x: Series) -> Share:
    """The p-value, from 0.001 to 0.5, of the Jarque-Bera test: small if the shape is not Gaussian.

    n (skewness^2 + (kurtosis - 3)^2 / 4) / 6. Jarque and Bera, Int Stat Rev 55:163, 1987.
    """
    skewness, kurtosis = shape_moments(x)
    return tabulated_p_value(
        Statistic.JARQUE_BERA, len(x) * (skewness**2 + (kurtosis - 3) ** 2 / 4) / 6, len(x)
    )

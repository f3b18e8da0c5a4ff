"""Tests of whether values are centred on zero. On z-scores, they test for symmetry about the mean."""

import numpy as np

from hcts.kernels import Series, Share, operation
from hcts.kernels.special import incomplete_beta

from ..primitives.order import midranks
from ..primitives.probability import normal_two_sided
from ..primitives.statistics import dot, mean
from ..primitives.transforms import absolute

# From so many values that are not zero, the normal approximations apply.
_MANY_SIGNS, _MANY_RANKS = 100, 16


@operation
def z_test(x: Series) -> Share:
    """The p-value of the z-test that values of unit variance have a mean of zero; always 1 on z-scores."""
    return normal_two_sided(mean(x) * np.sqrt(len(x)))


@operation
def sign_test(x: Series) -> Share:
    """The p-value of the sign test: small if far more z-scores lie on one side of zero than on the other."""
    above = below = 0
    for i in range(len(x)):
        above, below = above + (x[i] > 0), below + (x[i] < 0)
    if above == below:
        return 1.0
    if above + below >= _MANY_SIGNS:
        return normal_two_sided((abs(above - below) - 1) / np.sqrt(above + below))
    return min(2 * incomplete_beta(max(above, below), min(above, below) + 1, 0.5), 1.0)


@operation(min_length=_MANY_RANKS)
def signed_rank_test(x: Series) -> Share:
    """The p-value of Wilcoxon's signed-rank test: small if the z-scores are not symmetric about zero.

    Zeros are dropped; the sum of signed midranks is taken as Gaussian. Wilcoxon, Biometrics 1:80, 1945.
    """
    ranks, zeros = midranks(absolute(x)), 0
    for i in range(len(x)):
        zeros += x[i] == 0
    signed_sum = 0.0
    for i in range(len(x)):
        ranks[i] = np.sign(x[i]) * (ranks[i] - zeros)
        signed_sum += ranks[i]
    return (
        normal_two_sided(signed_sum / np.sqrt(dot(ranks, ranks))) if len(x) - zeros >= _MANY_RANKS else np.nan
    )

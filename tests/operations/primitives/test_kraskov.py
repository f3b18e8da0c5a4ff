import numpy as np
import pytest
from scipy.special import digamma
from scipy.stats import zscore

from hcts.operations.primitives.kraskov import kraskov_information, kraskov_joint_information


def distances(x):
    return np.abs(np.subtract.outer(zscore(x), zscore(x))) + np.diag(np.full(len(x), np.inf))


@pytest.mark.parametrize("n", [5, 16, 17, 200])
def test_the_blocked_search_matches_all_pairs(n):
    a, b, c = np.random.default_rng(n).standard_t(2, (3, n)).cumsum(axis=0)
    in_a, in_c = distances(a), distances(c)
    radii = np.sort(np.maximum(in_a, in_c))[:, [3]]
    marginal = sum(digamma((side < radii).sum(axis=1) + 1).mean() for side in (in_a, in_c))
    assert kraskov_information(a, c) == pytest.approx(digamma(4) + digamma(n) - marginal)

    in_sources = np.maximum(in_a, distances(b))
    nearest = np.argsort(np.maximum(in_sources, in_c))[:, :4]
    marginal = sum(
        digamma((side <= np.take_along_axis(side, nearest, 1).max(axis=1, keepdims=True)).sum(axis=1)).mean()
        for side in (in_sources, in_c)
    )
    assert kraskov_joint_information(a, b, c) == pytest.approx(digamma(4) - 1 / 4 + digamma(n) - marginal)

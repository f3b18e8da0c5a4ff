from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm, rankdata

from hcts.operations.primitives.rank_tests import ansari_bradley_test
from hcts.operations.primitives.significance import runs_test


@pytest.mark.parametrize("sizes", [(40, 40), (31, 50), (1, 9)])
@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_ansari_bradley_with_and_without_ties(sizes, decimals):
    rng = np.random.default_rng(decimals)
    first, second = (np.sort(rng.normal(0, 1 + k, size).round(decimals)) for k, size in enumerate(sizes))
    pooled = np.r_[first, second]
    ranks, n = rankdata(pooled, "ordinal"), len(pooled)
    scores = np.array([np.minimum(ranks, n + 1 - ranks)[pooled == value].mean() for value in pooled])
    statistic = scores[: len(first)].sum()
    z = (statistic - len(first) * scores.mean()) / np.sqrt(np.prod(sizes) * scores.var() / (n - 1))
    assert tuple(ansari_bradley_test(first, second)) == pytest.approx((2 * norm.sf(abs(z)), statistic, z))


@pytest.mark.parametrize(("n", "ones"), [(2, 1), (9, 1), (10, 5), (11, 4), (12, 9)])
def test_the_runs_test_against_every_shuffle(n, ones):
    shuffles = [np.isin(np.arange(n), places) * 1.0 for places in combinations(range(n), ones)]
    counts = Counter(np.count_nonzero(np.diff(shuffle)) for shuffle in shuffles)
    for shuffle in shuffles:
        changes = np.count_nonzero(np.diff(shuffle))
        tails = [sum(count for k, count in counts.items() if sign * (k - changes) >= 0) for sign in (1, -1)]
        assert runs_test(shuffle) == pytest.approx(min(2 * min(tails) / len(shuffles), 1))

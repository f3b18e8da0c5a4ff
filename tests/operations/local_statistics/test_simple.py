import numpy as np
import pytest
from scipy.stats import linregress

import hcts


def test_simple_statistics_match_numpy_and_scipy():
    x = 140 + np.random.default_rng(0).normal(size=300).cumsum()
    line = linregress(np.arange(300), x)
    expected = {
        "trend_slope": line.slope,
        "trend_correlation": line.rvalue,
        "mean_crossings": np.count_nonzero(np.diff(x > x.mean())),
        "root_mean_square_step": np.sqrt(np.mean(np.diff(x) ** 2)),
    }
    assert hcts.compute(x[None], list(expected)).iloc[0].to_dict() == pytest.approx(expected)

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import resample_poly

from hcts.operations.primitives.resampling import resample, resampling_filter


@pytest.mark.parametrize(("up", "down"), [(1, 2), (1, 7), (1, 150), (2, 1), (3, 2), (10, 1)])
def test_resampling_equals_scipys(up, down):
    x = np.random.default_rng(0).normal(size=101)
    assert_allclose(
        resample(x, up, down, resampling_filter(up, down)), resample_poly(x, up, down), atol=1e-13
    )

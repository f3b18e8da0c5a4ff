import numpy as np
import pytest
from scipy import stats

from hcts.operations.primitives.normal_stream import normal_numbers


def test_the_stream_starts_as_matlabs():
    assert normal_numbers(3) == pytest.approx([0.5377, 1.8339, -2.2588], abs=5e-5)


def test_it_is_normal_into_the_tail():
    numbers = normal_numbers(400_000)
    assert stats.kstest(numbers, "norm").pvalue > 0.01
    assert (
        stats.binomtest(int(np.sum(abs(numbers) > 3.7)), len(numbers), 2 * stats.norm.sf(3.7)).pvalue > 0.01
    )
    assert np.array_equal(normal_numbers(1000), numbers[:1000])

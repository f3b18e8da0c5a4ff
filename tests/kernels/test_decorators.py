import pickle
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hcts.errors import HctsError
from hcts.kernels import Series, kernel, operation, popcount, sort_in_place, trailing_zeros
from hcts.operations.primitives.statistics import mean


class Side(IntEnum):
    LOW = 0
    HIGH = 1


class Mixed(NamedTuple):
    level: float
    count: int
    values: Series
    high: bool


@operation
def scaled_mean(x: Series, factor: float = 2.0) -> float | None:
    return None if factor < 0 else factor * mean(x)


@operation
def mixed(x: Series, side: Side) -> Mixed | None:
    level = scaled_mean(x[1:], factor=-1) if len(x) > 3 else scaled_mean(x[1:])
    if level is None:
        return None
    return Mixed(level, 1, x, True) if side == Side.HIGH else Mixed(0, count=2, values=np.ones(1), high=False)


@kernel
def applied(function, x):
    return function(x)


@kernel
def mean_and_bits(x, word):
    return applied(mean, x), popcount(word), trailing_zeros(word)


def test_operations_call_each_other_with_defaults_choices_and_none():
    high, low = mixed([1, 2, 3], Side.HIGH), mixed([1, 2, 3], Side.LOW)
    assert (high.level, high.count, list(high.values), high.high) == (5.0, 1, [1, 2, 3], True)
    assert (low.level, low.count, list(low.values), low.high) == (0.0, 2, [1], False)
    assert mixed([1, 2, 3, 4], Side.HIGH) is None


def test_kernels_take_functions_and_count_bits():
    assert mean_and_bits(np.array([1.0, 2.0]), np.uint64(0b101100)) == (1.5, 3, 2)


def test_an_operation_cannot_write_to_its_input():
    @operation
    def scribble(x: Series) -> float:
        x[0] = 0
        return 0.0

    with pytest.raises(HctsError, match="cannot compile scribble"):
        scribble.load()


def test_a_built_in_operation_is_pickled_by_name():
    assert pickle.loads(pickle.dumps(mean)) is mean


@given(arrays(float, st.integers(0, 200)))
def test_compiled_code_sorts_as_numpy_does(x):
    np.testing.assert_array_equal(sort_in_place(x.copy()), np.sort(x))


def test_a_strided_array_is_not_sorted_as_if_contiguous():
    with pytest.raises(ValueError, match="contiguous"):
        sort_in_place(np.arange(6.0)[::2])

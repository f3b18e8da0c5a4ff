"""The segment lengths, in ascending order, at which fluctuations are measured."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, Series, operation

from ..primitives.statistics import round_half_away
from ..primitives.transforms import evenly_spaced


class Scales(NamedTuple):
    lengths: Integers
    logarithms: Series


@operation
def _distinct(candidates: Series) -> Scales:
    lengths, logarithms, count = np.empty(len(candidates), np.int64), np.empty(len(candidates)), 0
    for i in range(len(candidates)):
        length = round_half_away(candidates[i])
        if length > (lengths[count - 1] if count else 0):
            lengths[count], logarithms[count] = length, np.log(float(length))
            count += 1
    return Scales(lengths[:count], logarithms[:count])


@operation
def linear_scales(first: int, last: int, count: int) -> Scales:
    """Evenly spaced lengths, rounded and without repeats."""
    return _distinct(evenly_spaced(first, last, count))


@operation
def every_scale(n: int, first: int) -> Scales:
    """Every length from `first` to n / 2."""
    return linear_scales(first, n // 2, n // 2 - first + 1)


@operation
def logarithmic_scales(n: int, first: int, parts: int, count: int) -> Scales:
    """Up to `count` lengths from `first` to n / `parts`, evenly spaced in their logarithms and rounded."""
    last = max(n // parts, 1)
    candidates = evenly_spaced(np.log(float(first)), np.log(float(last)), count if last >= first else 0)
    for i in range(len(candidates)):
        candidates[i] = np.exp(candidates[i])
    return _distinct(candidates)


@operation
def growing_scales(n: int, first: int, parts: int, factor: float) -> Scales:
    """`first` times the powers of a factor, up to n / `parts` and rounded down."""
    candidates = np.empty(max(int(np.floor(np.log(n / parts / first) / np.log(factor))) + 1, 0))
    for i in range(len(candidates)):
        candidates[i] = np.floor(first * factor ** float(i))
    return _distinct(candidates)


@operation
def halving_scales(n: int, least: float, nearest: bool) -> Scales:
    """n, n / 2, n / 4 and so on while at least `least`, rounded to the nearest length or else down."""
    count = 0
    while n >= least * (1 << count):
        count += 1
    candidates = np.empty(count)
    for i in range(count):
        length = n / (1 << (count - 1 - i))
        candidates[i] = length if nearest else np.floor(length)
    return _distinct(candidates)

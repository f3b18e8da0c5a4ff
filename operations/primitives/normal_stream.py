"""Seeded normal numbers that repeat MATLAB's `randn`."""

import math

import numpy as np

from hcts.kernels import Integers, Series, Writable, kernel, operation

from .random_streams import random_words

_LAYERS, _TAIL_START = 256, 3.6541528853610088


@operation
def normal_numbers(count: int, seed: int = 0) -> Series:
    """Standard normal numbers, by the ziggurat method (Marsaglia and Tsang, J. Stat. Softw. 5:8, 2000)."""
    numbers = np.empty(max(count, 0))
    # A number takes 2.04 words on average, so the first supply all but always lasts.
    supply = 5 * len(numbers) // 2 + 64
    while fill_with_normals(numbers, random_words(supply, seed)) < 0:
        supply *= 2
    return numbers


@operation
def _ziggurat() -> tuple[Series, Series]:
    """The half-widths of layers of equal area under exp(-x^2 / 2), from the top, and its heights there."""
    widths, heights = np.zeros(_LAYERS + 1), np.ones(_LAYERS + 1)
    widths[-2], heights[-2] = _TAIL_START, math.exp(-(_TAIL_START**2) / 2)
    area = widths[-2] * heights[-2] + math.sqrt(math.pi / 2) * math.erfc(_TAIL_START / math.sqrt(2))
    widths[-1] = area / heights[-2]
    for layer in range(_LAYERS - 2, 0, -1):
        heights[layer] = heights[layer + 1] + area / widths[layer + 1]
        widths[layer] = math.sqrt(-2 * math.log(heights[layer]))
    return widths, heights


@kernel
def uniform_at(words: Integers, at: int) -> float:
    return ((words[at] >> 5) * 2.0**26 + (words[at + 1] >> 6)) / 2.0**53


@operation
def fill_with_normals(numbers: Writable[Series], words: Integers) -> int:
    """Turn `random_words` into normal numbers. Returns how many words that took, or -1 if they ran out."""
    widths, heights = _ziggurat()
    filled = at = 0
    while filled < len(numbers) and at + 4 <= len(words):
        layer = words[at + 1] >> 24
        across = ((words[at] >> 3) * 2.0**24 + (words[at + 1] & 0xFFFFFF)) / 2.0**52 - 1
        value = across * widths[layer + 1]
        at += 2
        accepted = abs(value) <= widths[layer]
        if not accepted and layer < _LAYERS - 1:
            height = heights[layer + 1] + uniform_at(words, at) * (heights[layer] - heights[layer + 1])
            accepted = height < math.exp(-value * value / 2)
            at += 2
        while not accepted and layer == _LAYERS - 1 and at + 4 <= len(words):
            excess = -math.log(uniform_at(words, at)) / _TAIL_START
            accepted = -2 * math.log(uniform_at(words, at + 2)) > excess * excess
            value = math.copysign(_TAIL_START + excess, value)
            at += 4
        numbers[filled] = value
        filled += accepted
    return at if filled == len(numbers) else -1

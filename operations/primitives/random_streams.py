"""Seeded random numbers that repeat MATLAB's, so that hctsa's randomised features can be matched.

These take no samples. Called from the catalog, as in `random_permutation(n)`, they run once per length.
"""

import numpy as np

from hcts.kernels import Integers, Series, operation

from .order import sorting_order

# MATLAB's seed 0 stands for the Mersenne Twister's customary seed.
DEFAULT_SEED = 5489
_STATE_WORDS, _MIDDLE_WORD = 624, 397


@operation
def random_words(count: int, seed: int = 0) -> Integers:
    """32-bit outputs of MT19937 (Matsumoto and Nishimura, ACM TOMACS 8:3, 1998).

    numba's own generator would do, but it is shared with the user's code and cannot be restarted locally.
    """
    words = np.empty(_STATE_WORDS + max(count, 0), np.int64)
    words[0] = seed or DEFAULT_SEED
    for i in range(1, _STATE_WORDS):
        words[i] = (1812433253 * (words[i - 1] ^ (words[i - 1] >> 30)) + i) & 0xFFFFFFFF
    for i in range(count):
        joined = (words[i] & 0x80000000) | (words[i + 1] & 0x7FFFFFFF)
        words[i + _STATE_WORDS] = words[i + _MIDDLE_WORD] ^ (joined >> 1) ^ (0x9908B0DF * (joined & 1))
    tempered = words[_STATE_WORDS:]
    for i in range(count):
        word = tempered[i] ^ (tempered[i] >> 11)
        word ^= (word << 7) & 0x9D2C5680
        word ^= (word << 15) & 0xEFC60000
        tempered[i] = word ^ (word >> 18)
    return tempered


@operation
def uniform_numbers(count: int, seed: int = 0) -> Series:
    """Uniform numbers in [0, 1) with 53 random bits each."""
    words, numbers = random_words(2 * count, seed), np.empty(max(count, 0))
    for i in range(count):
        numbers[i] = ((words[2 * i] >> 5) * 2.0**26 + (words[2 * i + 1] >> 6)) / 2.0**53
    return numbers


@operation
def random_permutation(count: int, seed: int = 0) -> Integers:
    """The indices below `count` in random order: the order that sorts so many uniform numbers."""
    return sorting_order(uniform_numbers(count, seed))

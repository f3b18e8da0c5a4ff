"""Surrogates: random series, one to a row, that keep a series' spectrum, its values, or both.

Theiler et al., Physica D 58:77, 1992. The random numbers take no samples, so they are drawn once per length.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import (
    Complexes,
    IntegerMatrix,
    Integers,
    Matrix,
    Series,
    Writable,
    operation,
    sort_in_place,
)

from ..primitives.fourier import fourier_transform, inverse_fourier_transform
from ..primitives.normal_stream import fill_with_normals, uniform_at
from ..primitives.order import sort, sorting_order
from ..primitives.random_streams import random_words, uniform_numbers
from ..primitives.transforms import absolute, copy

SURROGATES = 100
LONGEST = 10_000
_MOST_REFINEMENTS, _STALLED = 100, 1e-5


class Draws(NamedTuple):
    normals: Matrix  # for each surrogate, normal numbers in ascending order
    turns: Matrix  # for each surrogate, the cosine and sine of each free Fourier bin's phase


@operation
def random_draws(length: int, gaussian: bool) -> Draws | None:
    """Random phases for each surrogate, and if asked Gaussian noise, drawn alternately from one stream."""
    if not 1 <= length <= LONGEST:
        return None
    free = (length - 1) // 2
    normals, turns = np.empty((SURROGATES, length * gaussian)), np.empty((SURROGATES, 2 * free))
    # A phase takes two words, and a normal number 2.04 on average.
    words, at = random_words(SURROGATES * (2 * free + gaussian * (3 * length + 4))), 0
    for row in range(SURROGATES):
        if gaussian:
            at += fill_with_normals(normals[row], words[at:])
            sort_in_place(normals[row])
        for k in range(free):
            angle = 2 * np.pi * uniform_at(words, at + 2 * k)
            turns[row, 2 * k], turns[row, 2 * k + 1] = np.cos(angle), np.sin(angle)
        at += 2 * free
    return Draws(normals, turns)


@operation
def sorting_orders(numbers: Series, length: int, count: int) -> Writable[IntegerMatrix]:
    """A random permutation from each of `count` successive runs of uniform numbers."""
    orders = np.empty((count, length), np.int64)
    for row in range(count):
        order = sorting_order(numbers[row * length :][:length])
        for i in range(length):
            orders[row, i] = order[i]
    return orders


@operation
def random_orders(length: int) -> IntegerMatrix | None:
    """A random permutation for each surrogate."""
    if not 1 <= length <= LONGEST:
        return None
    return sorting_orders(uniform_numbers(SURROGATES * length), length, SURROGATES)


@operation
def _magnitudes(bins: Complexes) -> Series:
    magnitudes = np.empty(len(bins))
    for k in range(len(bins)):
        magnitudes[k] = np.sqrt(bins[k].real * bins[k].real + bins[k].imag * bins[k].imag)
    return magnitudes


@operation
def _with_phases(bins: Complexes, turns: Series, length: int) -> Series:
    """The series with these bins' magnitudes and new phases. The bins that must be real stay as they are."""
    turned, magnitudes = np.empty(len(bins), np.complex128), _magnitudes(bins)
    turned[0], turned[-1] = bins[0], bins[-1]
    for k in range(len(turns) // 2):
        turned[k + 1] = complex(magnitudes[k + 1] * turns[2 * k], magnitudes[k + 1] * turns[2 * k + 1])
    return inverse_fourier_transform(turned, length)


@operation
def _arrange(ordered: Series, order: Integers, result: Writable[Series]) -> Series:
    """Lay out sorted values so that `order` sorts them."""
    for rank in range(len(ordered)):
        result[np.uint64(order[rank])] = ordered[rank]
    return result


@operation(min_length=4, max_length=LONGEST)
def phase_surrogates(x: Series, draws: Draws) -> Matrix:
    """Series with the same spectrum and random phases: what a linear Gaussian process would give."""
    bins, surrogates = fourier_transform(x, len(x)), np.empty((SURROGATES, len(x)))
    for row in range(SURROGATES):
        surrogate = _with_phases(bins, draws.turns[row], len(x))
        for t in range(len(x)):
            surrogates[row, t] = surrogate[t]
    return surrogates


@operation(min_length=4, max_length=LONGEST)
def adjusted_surrogates(x: Series, draws: Draws) -> Matrix:
    """Series with the same values and nearly the same spectrum (amplitude-adjusted Fourier surrogates).

    Gaussian noise is put in the order of x, its phases are randomised, and x is put in the order of that.
    """
    n, order, ordered = len(x), sorting_order(x), sort(x)
    surrogates = np.empty((SURROGATES, n))
    for row in range(SURROGATES):
        bins = fourier_transform(_arrange(draws.normals[row], order, surrogates[row]), n)
        _arrange(ordered, sorting_order(_with_phases(bins, draws.turns[row], n)), surrogates[row])
    return surrogates


@operation(min_length=4, max_length=LONGEST)
def shuffled_surrogates(x: Series, orders: IntegerMatrix) -> Writable[Matrix]:
    """Series with the same values in random orders."""
    surrogates = np.empty(orders.shape)
    for row in range(len(orders)):
        for t in range(orders.shape[1]):
            surrogates[row, t] = x[np.uint64(orders[row, t])]
    return surrogates


@operation
def _spectrum_mismatch(found: Series, wanted: Series, length: int) -> float:
    """The mean absolute difference of two sets of magnitudes, over positive and negative frequencies."""
    mismatch = 0.0
    for k in range(len(found)):
        mismatch += abs(found[k] - wanted[k]) * (1 if k == 0 or 2 * k == length else 2)
    return mismatch / length


@operation(min_length=4, max_length=LONGEST)
def refined_surrogates(x: Series, orders: IntegerMatrix) -> Matrix:
    """Shuffles that are given the spectrum and the values of x in turn, until they stop changing (IAAFT).

    The round that came nearest to the spectrum is kept. Schreiber and Schmitz, Phys. Rev. Lett. 77:635, 1996.
    As in hctsa, a round whose Nyquist bin is negative ranks by magnitude instead, which amounts to a restart.
    """
    n, ordered, surrogates = len(x), sort(x), shuffled_surrogates(x, orders)
    wanted, trial = _magnitudes(fourier_transform(x, n)), copy(x)
    for row in range(len(surrogates)):
        bins, least, previous = fourier_transform(surrogates[row], n), np.inf, np.inf
        found = _magnitudes(bins)
        for _ in range(_MOST_REFINEMENTS):
            for k in range(len(bins)):
                bins[k] = bins[k] * (wanted[k] / found[k]) if found[k] > 0 else wanted[k]
            shaped = inverse_fourier_transform(bins, n)
            order = sorting_order(absolute(shaped) if n % 2 == 0 and bins[-1].real < 0 else shaped)
            bins = fourier_transform(_arrange(ordered, order, trial), n)
            found = _magnitudes(bins)
            mismatch = _spectrum_mismatch(found, wanted, n)
            if mismatch < least:
                least = mismatch
                _arrange(ordered, order, surrogates[row])
            if not abs(mismatch - previous) > _STALLED:
                break
            previous = mismatch
    return surrogates

"""Quadratic coupling: whether the phases at two frequencies add up to the phase at their sum."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Complexes, Matrix, NonNegative, Series, Share, operation, sort_in_place

from ..primitives.fourier import fourier_transform, inverse_fourier_transform
from ..primitives.order import quantile
from ..primitives.ordinal import evenness
from ..primitives.random_streams import uniform_numbers
from ..primitives.statistics import maximum, mean, skewness, standard_deviation
from .bins import as_shares, fourier_bins, squared_modulus

_FEWEST_SEGMENTS, _LEVEL = 8, 0.05
_TINY = 2.0**-52


class Bicoherence(NamedTuple):
    mean: Share  # mean over pairs of frequencies
    greatest: Share  # greatest value
    deviation: NonNegative  # SD
    skewness: float  # skewness
    entropy: Share  # how evenly it is spread over the pairs
    harmonic: Share  # mean between a frequency and itself
    significant: Share  # share of pairs above the 95th percentile of surrogates
    threshold: NonNegative  # that percentile over its value in theory


@operation
def surrogate_rotations(n: int, count: int) -> Complexes:
    """Seeded points on the unit circle: a phase for each complex bin of each of `count` surrogates."""
    turns = uniform_numbers(count * ((n - 1) // 2))
    rotations = np.empty(len(turns), np.complex128)
    for i in range(len(turns)):
        rotations[i] = complex(np.cos(2 * np.pi * turns[i]), np.sin(2 * np.pi * turns[i]))
    return rotations


@operation
def _segment_bins(x: Series, taper: Series) -> tuple[Matrix, Matrix]:
    """The real and imaginary parts of centred, tapered segments that overlap by half, a row to a segment."""
    length, half = len(taper), len(taper) // 2
    shape = ((len(x) - length) // half + 1, half + 1)
    real, imaginary, tapered = np.empty(shape), np.empty(shape), np.empty(length)
    for row in range(len(real)):
        segment = x[row * half : row * half + length]
        centre = mean(segment)
        for i in range(length):
            tapered[i] = (segment[i] - centre) * taper[i]
        bins = fourier_transform(tapered, length)
        for k in range(half + 1):
            real[row, k], imaginary[row, k] = bins[k].real, bins[k].imag
    return real, imaginary


@operation(reorder=True)
def _bicoherences(real: Matrix, imaginary: Matrix) -> Series:
    """The squared bicoherence of each pair of bins 1 <= i <= j whose sum is a bin, by i and then by j."""
    last = real.shape[1] - 1
    values, count = np.empty(last * last // 4), 0
    for i in range(1, last // 2 + 1):
        for j in range(i, last - i + 1):
            triple, pair_power, sum_power = 0j, 0.0, 0.0
            low, high, summed = np.uint64(i), np.uint64(j), np.uint64(i + j)
            for row in range(len(real)):
                pair = complex(real[row, low], imaginary[row, low]) * complex(
                    real[row, high], imaginary[row, high]
                )
                mirrored = complex(real[row, summed], -imaginary[row, summed])
                triple += pair * mirrored
                pair_power += squared_modulus(pair)
                sum_power += squared_modulus(mirrored)
            values[count] = squared_modulus(triple) / (pair_power * sum_power + _TINY)
            count += 1
    return values


@operation
def _surrogate_values(x: Series, taper: Series, rotations: Complexes, pairs: int) -> Series:
    """The sorted bicoherences of series with the same magnitudes as x and random phases."""
    bins, free = fourier_bins(x), (len(x) - 1) // 2
    magnitudes, values = np.empty(free), np.empty(len(rotations) // free * pairs)
    for k in range(free):
        magnitudes[k] = abs(bins[k + 1])
    for surrogate in range(len(rotations) // free):
        for k in range(free):
            bins[k + 1] = magnitudes[k] * rotations[surrogate * free + k]
        real, imaginary = _segment_bins(inverse_fourier_transform(bins, len(x)), taper)
        found = _bicoherences(real, imaginary)
        for pair in range(pairs):
            values[surrogate * pairs + pair] = found[pair]
    return sort_in_place(values)


@operation(min_length=18)
def bicoherence(z: Series, taper: Series, rotations: Complexes) -> Bicoherence | None:
    """The squared bicoherence: how steadily cycles at two frequencies are locked to one at their sum.

    |sum X(f) X(g) X*(f + g)|^2 / (sum |X(f) X(g)|^2 sum |X(f + g)|^2), over eight segments or more. Kim and
    Powers, IEEE Trans. Plasma Sci. 7:120, 1979.
    """
    last = len(taper) // 2
    if last < 2 or len(z) < len(taper) + (_FEWEST_SEGMENTS - 1) * last:
        return None
    real, imaginary = _segment_bins(z, taper)
    values = _bicoherences(real, imaginary)
    threshold = quantile(_surrogate_values(z, taper, rotations, len(values)), 1 - _LEVEL)
    harmonic, significant = 0.0, 0
    for before in range(last // 2):
        harmonic += values[before * (last - before)]
    for pair in range(len(values)):
        significant += values[pair] > threshold
    return Bicoherence(
        mean=mean(values),
        greatest=maximum(values),
        deviation=standard_deviation(values),
        skewness=skewness(values),
        entropy=evenness(as_shares(values)),
        harmonic=harmonic / (last // 2),
        significant=significant / len(values),
        threshold=threshold * len(real) / -np.log(_LEVEL),
    )

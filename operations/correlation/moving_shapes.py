"""How many nearby samples fall inside a shape that is placed on each sample in turn."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Share, Shares, operation

from ..primitives.histogram import bin_shares
from ..primitives.statistics import maximum, mean, position_of, standard_deviation
from ..primitives.transforms import evenly_spaced


class Catches(NamedTuple):
    max: NonNegative  # the most
    mean: NonNegative  # the mean number
    std: NonNegative  # SD of the number
    mode_fixed: int  # the commonest number
    npatmode: Share  # share of places with the commonest number
    shares: Shares  # share of places with so many


@operation
def samples_in_circle(z: Series, radius: float) -> Series:
    """The number of points (t, z[t]) within a radius of each one that is at least so far from the ends."""
    reach = max(int(radius), 0)
    centres = z[reach : max(len(z) - reach, 0)]
    counts = np.zeros(len(centres))
    for offset in range(-reach, reach + 1):
        others = z[reach + offset :]
        for t in range(len(centres)):
            counts[t] += offset * offset + (others[t] - centres[t]) ** 2 <= radius * radius
    return counts


@operation
def samples_in_rectangle(z: Series, reach: int) -> Series:
    """The number of samples within `reach` of each one in time that are no further from the mean than it."""
    centres = z[max(reach, 0) : max(len(z) - reach, 0)]
    counts = np.zeros(len(centres))
    for offset in range(-reach, reach + 1):
        others = z[reach + offset :]
        for t in range(len(centres)):
            counts[t] += abs(others[t]) <= abs(centres[t])
    return counts


@operation
def describe_catches(counts: Series, most: int) -> Catches:
    """How many samples a shape around each sample catches.

    `most` is at least the greatest count.
    """
    shares = bin_shares(counts, evenly_spaced(0.5, most + 0.5, most + 1))
    commonest = position_of(shares, maximum(shares)) + 1
    return Catches(
        maximum(counts), mean(counts), standard_deviation(counts), commonest, maximum(shares), shares
    )

"""Measures that were designed for intervals between beats, in seconds.

They take any series, as hctsa's do. On a monitor's heart rate they describe its shape, but their values
cannot be compared with published ones.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, NonNegative, Series, Share, operation

from ..primitives.histogram import bin_counts
from ..primitives.statistics import maximum, total, variance
from ..primitives.transforms import differences

_MILLISECONDS = 1000

# Upper edges of the very low, low and high bands, in radians a sample.
_VERY_LOW, _LOW, _HIGH = 0.04, 0.15, 0.4


class Bands(NamedTuple):
    lfhf: NonNegative  # power in the low band over that in the high one
    vlf: NonNegative  # percentage of the power below 0.04 radians a sample
    lf: NonNegative  # percentage of the power from 0.04 to 0.15 radians a sample
    hf: NonNegative  # percentage of the power from 0.15 to 0.4 radians a sample


class Poincare(NamedTuple):
    SD1: NonNegative  # 1,000 times the spread across the diagonal
    SD2: NonNegative  # 1,000 times the spread along the diagonal
    CVI: float  # cardiac vagal index, log10(16 SD1 SD2)


class Variations(NamedTuple):
    pV0: NonNegative  # percentage with no change
    pV1: NonNegative  # percentage with one change
    pV2LV: NonNegative  # percentage with two changes in the same direction
    pV2UV: NonNegative  # percentage with two changes in opposite directions


@operation
def large_step_share(steps: Series, thousandths: float) -> Share:
    """The share of steps that exceed some thousandths of a unit: pNN, if the units are seconds.

    Mietus et al., Heart 88:378, 2002.
    """
    count = 0
    for i in range(len(steps)):
        count += abs(steps[i]) * _MILLISECONDS > thousandths
    return count / len(steps)


@operation(min_length=2)
def variability_bands(power: Series) -> Bands:
    """How the power divides among slow, medium and fast rhythms.

    The edges have the numbers of the Task Force's bands (Eur. Heart J. 17:354, 1996), but are in radians a
    sample, not hertz. `power` runs from 0 to pi.
    """
    per_radian = (len(power) - 1) / np.pi
    first_low, first_high = int(_VERY_LOW * per_radian) + 1, int(_LOW * per_radian) + 1
    low, high = total(power[first_low:first_high]), total(power[first_high : int(_HIGH * per_radian) + 1])
    percent = 100 / total(power)
    return Bands(low / high, percent * total(power[:first_low]), percent * low, percent * high)


@operation
def triangular_index(x: Series, edges: Series) -> NonNegative:
    """The number of samples over the height of their histogram's fullest bin."""
    return len(x) / maximum(bin_counts(x, edges))


@operation(min_length=3)
def poincare_axes(x: Series) -> Poincare:
    """The axes of the cloud of each value against the next.

    SD1^2 = var(steps) / 2 and SD2^2 = 2 var(x) - SD1^2 (Brennan et al., IEEE Trans. Biomed. Eng. 48:1342,
    2001). The vagal index is from Toichi et al., J. Auton. Nerv. Syst. 62:79, 1997.
    """
    across = variance(differences(x)) / 2
    short, long = _MILLISECONDS * np.sqrt(across), _MILLISECONDS * np.sqrt(2 * variance(x) - across)
    return Poincare(short, long, np.log10(16 * short * long))


@operation
def uniform_word_rate(steps: Series, threshold: float, length: int) -> Share:
    """How often several steps in a row are all small or all large (POLVAR).

    Words do not overlap, and the last step is in none. The count is per step. Wessel et al., Phys. Rev. E
    61:733, 2000.
    """
    words = run = 0
    was_large = False
    for i in range(len(steps) - 1):
        large = abs(steps[i]) >= threshold
        run = run * (large == was_large) + 1
        complete = run == length
        words += complete
        run *= not complete
        was_large = large
    return words / len(steps)


@operation(min_length=3)
def level_variations(levels: Integers) -> Variations:
    """How three successive values move among a few levels.

    Porta et al., IEEE Trans. Biomed. Eng. 48:1282, 2001.
    """
    words = len(levels) - 2
    flat = alike = opposed = 0
    for i in range(words):
        first, second = levels[i + 1] - levels[i], levels[i + 2] - levels[i + 1]
        flat += (first == 0) & (second == 0)
        alike += first * second > 0
        opposed += first * second < 0
    percent = 100 / words
    return Variations(
        percent * flat, percent * (words - flat - alike - opposed), percent * alike, percent * opposed
    )

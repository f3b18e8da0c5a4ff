"""Each z-score as a stick that stands on the mean, pointing up or down."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Share, kernel, operation

from ..primitives.density import kernel_density
from ..primitives.order import sort
from ..primitives.statistics import maximum, mean
from ..primitives.transforms import absolute, evenly_spaced

_DENSITY_POINTS = 200


class Side(IntEnum):
    ABOVE = 0  # with the samples that equal the mean
    BELOW = 1
    BOTH = 2  # those above, then those below


class Lopsidedness(NamedTuple):
    symks: NonNegative  # summed gap between their density and its mirror image
    ratmean: float  # mean of the rising ones over mean of the falling ones


class Falls(NamedTuple):
    angles: Series  # from upright, for all but each side's last stick
    propFlat: Share  # share of sticks that fall flat
    propSkip: Share  # share of hits that pass over the next stick
    propCase2: Share  # share of sticks that land on a shorter one's tip


@operation(min_length=2)
def stick_angles(z: Series, side: Side) -> Series:
    """The angle of the line from each stick's tip to that of the next on the same side."""
    angles, count = np.empty(len(z)), 0
    for below in range(side == Side.BELOW, 2 - (side == Side.ABOVE)):
        last = -1
        for t in range(len(z)):
            if (z[t] < 0) == below:
                if last >= 0:
                    angles[count] = np.arctan((z[t] - z[last]) / (t - last))
                    count += 1
                last = t
    return angles[:count]


@operation
def angle_lopsidedness(angles: Series) -> Lopsidedness:
    """Whether the lines between successive samples on one side of the mean rise as steeply as they fall."""
    reach = maximum(absolute(angles))
    density = kernel_density(sort(angles), evenly_spaced(-reach, reach, _DENSITY_POINTS + 1))
    gap = rise = fall = 0.0
    for i in range(_DENSITY_POINTS // 2):
        gap += abs(density[i] - density[_DENSITY_POINTS - i])
    rises = falls = 0
    for angle in angles:
        rise, rises = rise + max(angle, 0.0), rises + (angle > 0)
        fall, falls = fall + min(angle, 0.0), falls + (angle < 0)
    return Lopsidedness(gap, (rise / rises) / (fall / falls))


@kernel
def _topple(z: Series, t: int) -> tuple[float, int, bool]:
    """A stick's angle at rest, which later one stops it (0 for none), and whether by its tip."""
    height, angle, stopper, by_tip, passed = abs(z[t]), np.pi / 2, 0, False, 0
    for distance in range(1, len(z) - t):
        if not distance <= height:
            break
        if (z[t + distance] < 0) == (z[t] < 0):
            other, passed = abs(z[t + distance]), passed + 1
            clears = height * height > other * other + distance * distance
            contact = np.arctan(distance / other) if clears else np.arcsin(distance / height)
            if contact < angle:
                angle, stopper, by_tip = contact, passed, clears
    return angle, stopper, by_tip


@operation(min_length=2)
def falling_sticks(z: Series, side: Side) -> Falls:
    """Each sample, as a stick on the mean, topples forwards until it meets another on its side.

    One SD of height reaches one sample ahead. After Eugene Chon's falling-sticks model, as hctsa has it.
    """
    angles = np.empty(len(z))
    count = sticks = hits = skips = tips = 0
    for below in range(side == Side.BELOW, 2 - (side == Side.ABOVE)):
        earlier = count
        for t in range(len(z)):
            if (z[t] < 0) == below:
                angles[count], stopper, by_tip = _topple(z, t)
                count, sticks = count + 1, sticks + 1
                hits, skips, tips = hits + (stopper > 0), skips + (stopper > 1), tips + by_tip
        count = max(count - 1, earlier)
    return Falls(angles[:count], (sticks - hits) / sticks, skips / hits, tips / sticks)


@operation
def mean_gap(first: Series, second: Series) -> float:
    """The mean of one sample less that of another."""
    return mean(first) - mean(second)

"""The 0-1 test for chaos."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, operation

from ..primitives.order import median, sort
from ..primitives.regression import fit_line
from ..primitives.statistics import mean, pearson_correlation, standard_deviation
from ..primitives.transforms import evenly_spaced

_ANGLES = 20
_SHORTEST = 200


class ZeroOne(NamedTuple):
    K: Correlation  # near 0 for regular dynamics, near 1 for chaos or noise
    Kstd: NonNegative  # its SD over the angles
    D: float  # how fast the walk spreads
    Dstd: NonNegative  # SD of that rate over the angles


@operation(reorder=True)
def _displacements(x: Series, angle: float, lags: int) -> Series:
    """The walk's mean squared displacement at each lag from 1, less the circling that the mean causes."""
    east, north = np.empty(len(x)), np.empty(len(x))
    heading, turn, place = 1 + 0j, complex(np.cos(angle), np.sin(angle)), 0j
    for t in range(len(x)):
        heading *= turn
        place += x[t] * heading
        east[t], north[t] = place.real, place.imag
    displacements, starts, circling = np.empty(lags), len(x) - lags, mean(x) ** 2 / (1 - turn.real)
    for lag in range(1, lags + 1):
        later_east, later_north, squares = east[lag:], north[lag:], 0.0
        for t in range(starts):
            across, up = later_east[t] - east[t], later_north[t] - north[t]
            squares += across * across + up * up
        displacements[lag - 1] = squares / starts - circling * (1 - np.cos(lag * angle))
    return displacements


@operation(min_length=_SHORTEST, max_length=30_000)
def zero_one_test(x: Series) -> ZeroOne | None:
    """Whether a walk that turns steadily, and takes the samples as its steps, stays near or wanders off.

    K and D are the correlation and the slope of its mean squared displacement against lags up to n / 10,
    as medians over 20 turning angles. Time grows as n^2.
    Gottwald and Melbourne, SIAM J. Appl. Dyn. Syst. 8:129, 2009.
    """
    if len(x) < _SHORTEST:
        return None
    angles, lags = (
        evenly_spaced(np.pi / 5, 4 * np.pi / 5, _ANGLES),
        evenly_spaced(1, len(x) // 10, len(x) // 10),
    )
    growth, rates = np.empty(_ANGLES), np.empty(_ANGLES)
    for k in range(_ANGLES):
        displacements = _displacements(x, angles[k], len(lags))
        growth[k], rates[k] = pearson_correlation(lags, displacements), fit_line(lags, displacements).slope
    return ZeroOne(
        median(sort(growth)), standard_deviation(growth), median(sort(rates)), standard_deviation(rates)
    )

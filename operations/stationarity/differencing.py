"""What repeated differencing does to the spread of a series."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.curve_fitting import fit_curve
from ..primitives.curves import Curve
from ..primitives.statistics import mean, minimum, position_of, squared_deviations
from ..primitives.transforms import copy, evenly_spaced


class Growth(NamedTuple):
    a: float  # factor of the curve a exp(b order)
    b: float  # its rate
    r2: float  # share of the variance that it explains
    rmse: NonNegative  # its root mean square error
    minOrder: int  # the order with the least SD
    minOrderInterp: NonNegative  # that order, refined by a parabola
    minRatio: NonNegative  # the least SD over that of the first order
    overDiffRatio: NonNegative  # the SD of the last order over the least
    isInterior: int  # 1 if the least is at neither end


@operation(min_length=2)
def difference_deviations(x: Series, highest: int) -> Series:
    """The SD of the series after differencing it several times.

    Element k is for k differences, from 0 to `highest` or as far as any samples are left. Higher orders
    weigh the fastest changes ever more heavily.
    """
    current, following, deviations = copy(x), np.empty(len(x)), np.empty(min(highest + 1, len(x)))
    level = mean(x)
    for order in range(len(deviations)):
        count = len(x) - order
        deviations[order] = np.sqrt(squared_deviations(current[:count], level) / max(count - 1, 1))
        later = current[1:count]
        for i in range(np.uint64(len(later))):
            following[i] = later[i] - current[i]
        level = (current[count - 1] - current[0]) / (count - 1)
        current, following = following, current
    return deviations


@operation
def over_first(values: Series) -> Series:
    """Each value as a multiple of the first."""
    ratios = np.empty(len(values))
    for i in range(len(values)):
        ratios[i] = values[i] / values[0]
    return ratios


@operation
def deviation_growth(deviations: Series, highest: int) -> Growth | None:
    """How the SD changes as the series is differenced again and again, from once to `highest` times."""
    spreads = deviations[1 : highest + 1]
    least = minimum(spreads)
    if len(spreads) < highest or not np.isfinite(least):
        return None
    rate = np.sign(spreads[-1] - spreads[0]) / 2
    fit = fit_curve(Curve.EXPONENTIAL, evenly_spaced(1, highest, highest), spreads, 1.0, rate, 0.0)
    place, shift = position_of(spreads, least), 0.0
    interior = 0 < place < highest - 1
    if interior:
        before, after = spreads[place - 1] - least, spreads[place + 1] - least
        shift = (before - after) / (2 * (before + after))
    return Growth(
        a=fit.a,
        b=fit.b,
        r2=fit.r2,
        rmse=fit.rmse,
        minOrder=place + 1,
        minOrderInterp=place + 1 + shift,
        minRatio=least / spreads[0],
        overDiffRatio=spreads[-1] / least,
        isInterior=int(interior),
    )

"""How the matrix of transitions changes as the values are cut into more and more symbols."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.curve_fitting import CurveFit, fit_curve
from ..primitives.curves import Curve
from ..primitives.order import sort
from ..primitives.statistics import maximum, mean, variance
from ..primitives.symbols import quantile_symbols
from ..primitives.transforms import evenly_spaced
from .transitions import transition_matrix, transition_modes, transition_statistics


class AlphabetCurves(NamedTuple):
    """Statistics of the matrix, named as in `Transitions` and `TransitionModes`, by size of alphabet."""

    sizes: Series
    meandiag: Series
    maxdiag: Series
    ondiag: Series
    symdiff: Series
    sumdiagcov: Series
    stdeig: Series
    maxeig: Series
    mineig: Series


class AlphabetTrends(NamedTuple):
    trflin5_adjr2: float  # how straight the trace falls, while above a fifth of its first value
    trflin10adjr2: float  # how straight the trace falls, while above a tenth of its first value
    symd_a: float  # slope of the asymmetry
    symd_risept: NonNegative  # the place in the list of sizes at which the asymmetry changes most clearly
    trcov_jump: float  # change in the trace of the covariance from two symbols to three


@operation
def capped_lag(lag: int, length: int, parts: int) -> int:
    """A lag, or a part of the length if that is less."""
    return min(lag, length // parts)


@operation(min_length=2)
def alphabet_curves(x: Series, largest: int) -> AlphabetCurves | None:
    """For alphabets of 2 to `largest` equally common symbols. Time grows as largest^4, beside the length."""
    if largest < 3:
        return None
    ordered, curves = sort(x), np.empty((8, largest - 1))
    for column in range(largest - 1):
        symbols = quantile_symbols(x, ordered, column + 2)
        matrix = transition_matrix(symbols, column + 2)
        found, modes = transition_statistics(symbols, matrix), transition_modes(matrix)
        diagonal = mean(found.diagonal), maximum(found.diagonal), found.ondiag
        others = found.symdiff, found.sumdiagcov, modes.stdeig, modes.maxeig, modes.mineig
        for row, value in enumerate(diagonal + others):
            curves[row, column] = value
    sizes = evenly_spaced(2, largest, largest - 1)
    return AlphabetCurves(
        sizes, curves[0], curves[1], curves[2], curves[3], curves[4], curves[5], curves[6], curves[7]
    )


@operation(min_length=3)
def decay_after_jump(sizes: Series, values: Series) -> CurveFit:
    """An exponential through the values, without the first if the second is higher."""
    skipped = int(values[1] > values[0])
    return fit_curve(Curve.EXPONENTIAL, sizes[skipped:], values[skipped:], 1.0, -0.5, 0.0)


@operation
def _straightness_above(sizes: Series, values: Series, floor: float) -> float:
    kept, count = np.empty((2, len(sizes))), 0
    for k in range(len(sizes)):
        kept[0, count], kept[1, count] = sizes[k], values[k]
        count += values[k] > floor
    return (
        fit_curve(Curve.LINE, kept[0, :count], kept[1, :count], -0.05, 1.0, 0.0).adjr2
        if count > 2
        else np.nan
    )


@operation
def _clearest_change(values: Series) -> float:
    """The place, from 1, with the largest t statistic between the values before and after it."""
    place, largest = np.nan, 0.0
    for k in range(2, len(values) - 1):
        before, after = values[:k], values[k + 1 :]
        error = np.sqrt(variance(before) / len(before) + variance(after) / (len(after) + 1))
        contrast = abs(mean(before) - mean(after)) / error
        if contrast > largest:
            place, largest = k + 1.0, contrast
    return place


@operation
def alphabet_trends(curves: AlphabetCurves) -> AlphabetTrends:
    """How the matrix of transitions between levels changes as the levels get finer."""
    sizes, trace = curves.sizes, curves.ondiag
    return AlphabetTrends(
        trflin5_adjr2=_straightness_above(sizes, trace, trace[0] / 5),
        trflin10adjr2=_straightness_above(sizes, trace, trace[0] / 10),
        symd_a=fit_curve(Curve.LINE, sizes, curves.symdiff, 0.1, 0.0, 0.0).a,
        symd_risept=_clearest_change(curves.symdiff),
        trcov_jump=curves.sumdiagcov[1] - curves.sumdiagcov[0],
    )

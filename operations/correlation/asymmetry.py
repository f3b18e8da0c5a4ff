"""Whether a series behaves alike above and below its mean, and forwards and backwards in time."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, Share, operation

from ..primitives.autocorrelation import autocorrelation_at
from ..primitives.curve_shape import strict_turns
from ..primitives.embedding import lagged_pair
from ..primitives.statistics import dot, mean, pearson_correlation, standard_deviation, total
from ..primitives.transforms import absolute, differences, evenly_spaced
from .magnitudes import magnitude_power

_FEWEST_LAGS = 5


class Leverage(NamedTuple):
    diff1: float  # at lag 1
    sumdiff: float  # summed over the lags
    meandiff: float  # mean over the lags
    meanabsdiff: NonNegative  # mean magnitude
    rmsdiff: NonNegative  # root mean square
    centroiddiff: NonNegative  # mean lag, weighted by magnitude
    ac1diff: Correlation  # autocorrelation from lag to lag
    nminima: int  # number of local minima
    nmaxima: int  # number of local maxima
    pextrema: Share  # share of lags with a minimum or maximum
    firstsignchangediff: int  # last lag before its sign changes
    corrfwdbwd: Correlation  # correlation of its two terms over the lags
    maxLag: int  # number of lags


class Regime(NamedTuple):
    share: Share  # share of all steps
    volatility: NonNegative  # SD of the steps
    persistence: Correlation  # correlation of their two ends


class Contrast(NamedTuple):
    volatility: float  # difference in the SD of the steps, over that of all steps
    persistence: float  # difference in the correlation of their two ends


@operation
def leverage_reach(n: int, decorrelation: int) -> int:
    """Twice the decorrelation time, but at least 10 lags and at most a quarter of the length."""
    return min(n // 4, max(10, 2 * decorrelation))


@operation(min_length=_FEWEST_LAGS + 1)
def leverage_profile(z: Series, lags: int) -> Leverage | None:
    """How much better a value foretells later variance than variance foretells a later value.

    mean(z[t] z[t + lag]^2) - mean(z[t]^2 z[t + lag]), which is zero if time is reversible. Cost grows as n
    times the lags. Bouchaud, Matacz and Potters, Phys. Rev. Lett. 87:228701, 2001.
    """
    if not _FEWEST_LAGS <= lags < len(z):
        return None
    squares, forward, backward, gap = magnitude_power(z, 2), np.empty(lags), np.empty(lags), np.empty(lags)
    same_sign = lags
    for i in range(lags):
        forward[i] = dot(z, squares[i + 1 :]) / (len(z) - i - 1)
        backward[i] = dot(squares, z[i + 1 :]) / (len(z) - i - 1)
        gap[i] = forward[i] - backward[i]
        if np.sign(gap[i]) != np.sign(gap[0]):
            same_sign = min(same_sign, i)
    sizes, minima, maxima = absolute(gap), strict_turns(gap, False).places, strict_turns(gap, True).places
    return Leverage(
        diff1=gap[0],
        sumdiff=total(gap),
        meandiff=mean(gap),
        meanabsdiff=mean(sizes),
        rmsdiff=np.sqrt(dot(gap, gap) / lags),
        centroiddiff=dot(evenly_spaced(1, lags, lags), sizes) / total(sizes),
        ac1diff=autocorrelation_at(gap, 1),
        nminima=len(minima),
        nmaxima=len(maxima),
        pextrema=(len(minima) + len(maxima)) / lags,
        firstsignchangediff=same_sign,
        corrfwdbwd=pearson_correlation(forward, backward),
        maxLag=lags,
    )


@operation(min_length=3)
def regime_steps(z: Series, above: bool, crossings: bool) -> Regime:
    """The steps that start on one side of the mean; with `crossings`, only those that end on the other."""
    now, following = lagged_pair(z, 1)
    starts, ends, steps, count = np.empty(len(now)), np.empty(len(now)), np.empty(len(now)), 0
    for t in range(len(now)):
        starts[count], ends[count], steps[count] = now[t], following[t], following[t] - now[t]
        count += (now[t] >= 0) == above and not (crossings and (following[t] >= 0) == above)
    volatility = standard_deviation(steps[:count]) if count > 1 else np.nan
    return Regime(count / len(now), volatility, pearson_correlation(starts[:count], ends[:count]))


@operation(min_length=3)
def compare_regimes(z: Series, above: Regime, below: Regime) -> Contrast:
    """The steps that start above the mean, against those that start below it."""
    volatility = (above.volatility - below.volatility) / standard_deviation(differences(z))
    return Contrast(volatility, above.persistence - below.persistence)

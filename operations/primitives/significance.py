"""Tests of whether a series is in random order."""

import math

import numpy as np

from hcts.kernels import Series, Share, kernel, operation

from .autocorrelation import autocorrelations
from .probability import chi_square_tail
from .statistics import mean

_NEGLIGIBLE = 1e-17


@kernel
def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)


@operation
def _runs_p_value(runs: int, above: int, below: int) -> float:
    """Twice the smaller tail of the number of runs, when values of two kinds are shuffled.

    With w = C(above - 1, k - 1) C(below - 1, k - 1), 2 w shuffles have 2k runs and w (n - 2k) / k have
    2k + 1. The tail away from the expected number is summed until its terms no longer count.
    """
    n, k = above + below, runs // 2
    w = np.exp(_log_choose(above - 1, k - 1) + _log_choose(below - 1, k - 1) - _log_choose(n, above))
    too_few = runs <= 1 + 2 * above * below / n
    tail = observed = w * (n - 2 * k) / k if runs % 2 else 2 * w
    if too_few == (runs % 2 == 1):
        tail += 2 * w if too_few else w * (n - 2 * k) / k
    while w > _NEGLIGIBLE * tail and (k > 1 if too_few else k < min(above, below)):
        if too_few:
            k -= 1
            w *= k * k / ((above - k) * (below - k))
        else:
            w *= (above - k) * (below - k) / (k * k)
            k += 1
        tail += w * (n / k)
    return min(2 * tail, 2 * (1 - tail + observed), 1.0)


@operation
def _without(x: Series, value: float) -> Series:
    kept, count = np.empty(len(x)), 0
    for i in range(len(x)):
        kept[count] = x[i]
        count += x[i] != value
    return kept[:count]


@operation(min_length=2)
def runs_test(x: Series) -> Share:
    """The p-value of the runs test: small if the series crosses its mean too seldom or too often for chance.

    Exact and two-sided; values equal to the mean are dropped. Wald and Wolfowitz, Ann Math Stat 11:147, 1940.
    """
    centre = mean(x)
    if not np.isfinite(centre):
        return np.nan
    above = below = 0
    for i in range(len(x)):
        above += x[i] > centre
        below += x[i] < centre
    kept = x if above + below == len(x) else _without(x, centre)
    following, runs = kept[1:], 1
    for i in range(len(following)):
        runs += (following[i] > centre) != (kept[i] > centre)
    return _runs_p_value(runs, above, below) if above and below else 1.0


@operation(min_length=2)
def ljung_box_test(x: Series, lags: int) -> Share:
    """The p-value of the Ljung-Box test: small if the series is autocorrelated at short lags.

    Q = n (n + 2) sum r(k)^2 / (n - k) is held against chi-square. Ljung and Box, Biometrika 65:297, 1978.
    """
    n, correlations, statistic = len(x), autocorrelations(x, lags), 0.0
    for lag in range(1, len(correlations)):
        statistic += n * (n + 2) * correlations[lag] * correlations[lag] / (n - lag)
    return chi_square_tail(statistic, len(correlations) - 1) if len(correlations) > 1 else np.nan

"""Tests of whether a series is in random order."""

import math

import numpy as np

from hcts.kernels import Series, Share, operation

from .autocorrelation import autocorrelations
from .probability import chi_square_tail
from .statistics import mean


@operation
def _runs_p_value(runs: int, above: int, below: int) -> float:
    """Twice the smaller tail of the number of runs, when values of two kinds are shuffled."""
    # Shuffles with k runs of each kind number 2 C(above - 1, k - 1) C(below - 1, k - 1).
    log_ways = math.lgamma(above + 1.0) + math.lgamma(below + 1.0) - math.lgamma(above + below + 1.0)
    at_most = at_least = 0.0
    for k in range(1, min(above, below) + 1):
        even, odd = 2 * np.exp(log_ways), np.exp(log_ways) * (above + below - 2 * k) / k
        at_most += even * (2 * k <= runs) + odd * (2 * k + 1 <= runs)
        at_least += even * (2 * k >= runs) + odd * (2 * k + 1 >= runs)
        log_ways += np.log((above - k) * (below - k) / (k * k))
    return min(2 * min(at_most, at_least), 1.0)


@operation(min_length=2)
def runs_test(x: Series) -> Share:
    """The p-value of the runs test: small if the series crosses its mean too seldom or too often for chance.

    Exact and two-sided; values equal to the mean are dropped. Wald and Wolfowitz, Ann Math Stat 11:147, 1940.
    """
    centre = mean(x)
    if not np.isfinite(centre):
        return np.nan
    runs = above = below = previous = 0
    for i in range(len(x)):
        side = int(x[i] > centre) - int(x[i] < centre)
        if side:
            runs += side != previous
            above, below, previous = above + (side > 0), below + (side < 0), side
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

"""What a model or a forecast leaves unexplained."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, Correlations, NonNegative, Series, Share, operation

from .autocorrelation import autocorrelations, autocorrelations_to_zero
from .autoregression import choose_order, lagged_products
from .curve_shape import zero_crossing
from .order import sort
from .probability import kolmogorov_distance, normal_cdf
from .segments import segment_deviations, segment_means
from .statistics import maximum, mean, quadratic_mean, standard_deviation
from .transforms import absolute, standardise

_LAST_LAG = 25
# White noise keeps 99% of its autocorrelations within this many standard errors of zero.
_BAND = 2.6
_SEGMENTS = 5
_HIGHEST_ORDER = 10


class Residuals(NamedTuple):
    meane: float  # mean error
    meanabs: NonNegative  # mean absolute error
    stde: NonNegative  # SD of the errors
    maxonstd: NonNegative  # largest error, in SDs
    ac1: Correlation  # autocorrelation of the errors at lag 1
    ac2: Correlation  # autocorrelation of the errors at lag 2
    ac3: Correlation  # autocorrelation of the errors at lag 3
    propbth: Share  # share of lags 1 to 25 at which the errors' autocorrelation could be chance
    taurat: NonNegative  # decorrelation time of the errors over that of the series
    sws: NonNegative  # how much the errors' SD differs between fifths of the window
    swm: NonNegative  # how much the errors' mean differs between fifths of the window
    correlations: Correlations  # at lags 0 to 25


class Whiteness(NamedTuple):
    ftbth: int  # first lag at which the errors' autocorrelation could be chance; 26 if none up to 25
    normksstat: Share  # Kolmogorov-Smirnov distance of the errors from a normal distribution
    popt: float  # best order of an autoregressive model of the errors
    minsbc: float  # Schwarz criterion of that model


@operation
def root_mean_square_error(errors: Series) -> NonNegative:
    """The root mean square of the errors."""
    return quadratic_mean(errors)


@operation(min_length=_SEGMENTS)
def analyse_residuals(errors: Series, series_time: float) -> Residuals | None:
    """The size, the autocorrelation and the steadiness of a model's errors.

    `series_time` is the `zero_crossing_time` of the series that was modelled.
    """
    n = len(errors)
    if n < _SEGMENTS:
        return None
    magnitudes, spread = absolute(errors), standard_deviation(errors)
    early = autocorrelations_to_zero(errors, _LAST_LAG)
    correlations = early[: _LAST_LAG + 1]
    band, within = _BAND / np.sqrt(n), 0
    for lag in range(1, len(correlations)):
        within += abs(correlations[lag]) < band
    width = n // _SEGMENTS
    segments = errors[: n - n % width].reshape((n // width, width))
    return Residuals(
        meane=mean(errors),
        meanabs=mean(magnitudes),
        stde=spread,
        maxonstd=maximum(magnitudes) / spread,
        ac1=correlations[1],
        ac2=correlations[2],
        ac3=correlations[3],
        propbth=within / _LAST_LAG if spread > 0 else np.nan,
        taurat=zero_crossing(early) / series_time,
        sws=standard_deviation(segment_deviations(segments)) / spread,
        swm=standard_deviation(segment_means(segments)) / spread,
        correlations=correlations,
    )


@operation(min_length=_SEGMENTS)
def residual_whiteness(errors: Series) -> Whiteness | None:
    """How far a model's errors are from Gaussian white noise."""
    if not standard_deviation(errors) > 0:
        return None
    scores = standardise(errors)
    correlations, first_within = autocorrelations(scores, _LAST_LAG), _LAST_LAG + 1
    for lag in range(len(correlations) - 1, 0, -1):
        if abs(correlations[lag]) < _BAND / np.sqrt(len(errors)):
            first_within = lag
    expected = sort(scores)
    for i in range(len(expected)):
        expected[i] = normal_cdf(expected[i])
    distance = kolmogorov_distance(expected)
    model = choose_order(scores, lagged_products(scores, _HIGHEST_ORDER))
    if model is None:
        return Whiteness(first_within, distance, np.nan, np.nan)
    return Whiteness(first_within, distance, float(model.order), model.minsbc)

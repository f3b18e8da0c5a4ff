"""Stationarity by cross-prediction: how well each segment of a series forecasts each other one.

Schreiber, Phys. Rev. Lett. 78:843, 1997.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Matrix, NonNegative, Series, operation

from ..primitives.eigenvalues import eigenvalues, real_parts
from ..primitives.embedding import delay_coordinates
from ..primitives.neighbours import Norm, point_distances
from ..primitives.order import interquartile_range, median, sort
from ..primitives.statistics import extremes, mean, squared_deviations, standard_deviation
from ..primitives.tisean import unit_interval, widening_radii

_DIMENSION, _NEIGHBOURS = 3, 30


class Spread(NamedTuple):
    mean: float  # mean
    median: float  # median
    min: float  # least
    max: float  # greatest
    iqr: NonNegative  # interquartile range
    std: NonNegative  # SD
    range: NonNegative  # range


class ErrorTable(NamedTuple):
    trace: NonNegative  # sum of the errors of each segment on itself
    minlower: NonNegative  # least error in forecasting an earlier segment
    minupper: NonNegative  # least error in forecasting a later segment
    minimageig: float  # least imaginary part of the table's eigenvalues
    errors: Series  # all errors
    offdiag: Series  # the errors between different segments
    eig: Series  # real parts of the table's eigenvalues
    mean: Series  # the mean error in forecasting each segment
    median: Series  # the median error in forecasting each segment
    range: Series  # the range of the errors in forecasting each segment
    std: Series  # the SD of the errors in forecasting each segment


@operation(reorder=True)
def _within(distances: Series, radius: float, successors: Series) -> tuple[int, float]:
    """The number of points within a radius, and the sum of their successors."""
    count, summed = 0, 0.0
    for j in range(len(distances)):
        count += distances[j] <= radius
        summed += successors[j] * (distances[j] <= radius)
    return count, summed


@operation
def _forecast_error(target: Series, library: Series, radii: Series) -> float:
    """The root mean square error of forecasts by the mean successor of the neighbours in `library`."""
    queries, known = (
        delay_coordinates(target[:-1], 1, _DIMENSION),
        delay_coordinates(library[:-1], 1, _DIMENSION),
    )
    successors, squares, rung = library[_DIMENSION:], 0.0, len(radii) - 1
    for t in range(queries.shape[1]):
        distances = point_distances(queries, t, known, Norm.MAXIMUM)
        # These points hold the answer if the segments are the same; all pairs are treated alike.
        for j in range(t, min(t + _DIMENSION, len(distances))):
            distances[j] = np.inf
        # Successive points need similar radii, so the search goes on from the last one.
        while rung > 0 and _within(distances, radii[rung - 1], successors)[0] >= _NEIGHBOURS:
            rung -= 1
        count, summed = _within(distances, radii[rung], successors)
        while count < _NEIGHBOURS and rung < len(radii) - 1:
            rung += 1
            count, summed = _within(distances, radii[rung], successors)
        squares += (summed / count - target[t + _DIMENSION]) ** 2
    return np.sqrt(squares / queries.shape[1])


@operation(max_length=20_000)
def cross_prediction_errors(x: Series, segments: int) -> Matrix | None:
    """The error in forecasting each segment (row) from each (column), over the SD of the former.

    The forecast from three samples is the mean successor of the library's points within the first of some
    widening radii that holds 30. Undefined if a segment is constant. Time grows as n^2.
    """
    length = (len(x) - _DIMENSION + 1) // segments
    if length < _NEIGHBOURS + 2 * _DIMENSION:
        return None
    unit, radii, errors = unit_interval(x), widening_radii(1e-3, 1.2, 1.0), np.empty((segments, segments))
    for row in range(segments):
        target = unit[row * length : (row + 1) * length + _DIMENSION - 1]
        spread = np.sqrt(squared_deviations(target[:length], mean(target[:length])) / length)
        if not spread > 0:
            return None
        for column in range(segments):
            library = unit[column * length : (column + 1) * length]
            errors[row, column] = _forecast_error(target, library, radii) / spread
    return errors


@operation
def spread_of_errors(errors: Series) -> Spread:
    """The level and spread of the errors with which segments of the series forecast each other."""
    ordered, (least, greatest) = sort(errors), extremes(errors)
    spreads = interquartile_range(ordered), standard_deviation(errors)
    return Spread(mean(errors), median(ordered), least, greatest, spreads[0], spreads[1], greatest - least)


@operation
def error_table(errors: Matrix) -> ErrorTable:
    """How well segments of the series forecast themselves and each other."""
    size, values = len(errors), eigenvalues(errors)
    trace, backward, forward, least_imaginary = 0.0, np.inf, np.inf, 0.0
    between, rows, count = np.empty(size * size), np.empty((4, size)), 0
    for row in range(size):
        trace += errors[row, row]
        least_imaginary = min(least_imaginary, values[row].imag)
        found = spread_of_errors(errors[row])
        rows[0, row], rows[1, row], rows[2, row], rows[3, row] = (
            found.mean,
            found.median,
            found.range,
            found.std,
        )
        for column in range(size):
            if column != row and errors[row, column] > 0:
                between[count] = errors[row, column]
                backward = min(backward, between[count]) if column > row else backward
                forward = min(forward, between[count]) if column < row else forward
                count += 1
    return ErrorTable(
        trace=trace,
        minlower=backward,
        minupper=forward,
        minimageig=least_imaginary,
        errors=errors.copy().ravel(),
        offdiag=between[:count],
        eig=real_parts(values),
        mean=rows[0],
        median=rows[1],
        range=rows[2],
        std=rows[3],
    )

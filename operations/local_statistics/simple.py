"""Everyday statistics of a series' course, in the signal's own units."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, operation


class Course(NamedTuple):
    trend_slope: float  # slope of the least-squares line over time, per sample
    trend_correlation: Correlation  # Pearson's correlation of the values with time
    mean_crossings: int  # steps from strictly one side of the mean to strictly the other
    root_mean_square_step: NonNegative  # root mean square of the steps between samples (RMSSD)


@operation(min_length=2, reorder=True)
def trend_and_steps(x: Series, mean: float) -> Course:
    """How the series drifts, and how it moves from sample to sample."""
    n, following, middle = len(x), x[1:], (len(x) - 1) / 2
    squares, products = (x[-1] - mean) ** 2, middle * (x[-1] - mean)
    step_squares, crossings = 0.0, 0
    for t in range(len(following)):
        here, after = x[t] - mean, following[t] - mean
        squares += here * here
        products += (t - middle) * here
        step_squares += (after - here) * (after - here)
        crossings += here * after < 0
    time_squares = n * (n * n - 1.0) / 12
    ratio = products / np.sqrt(time_squares * squares)
    correlation = np.sign(ratio) if abs(ratio) > 1 else ratio
    return Course(products / time_squares, correlation, crossings, np.sqrt(step_squares / (n - 1)))

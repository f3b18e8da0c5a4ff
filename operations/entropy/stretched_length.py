"""Complexity as the length of the series' graph."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation


class StretchedLength(NamedTuple):
    CE1: NonNegative  # root mean square step
    CE2: NonNegative  # mean length of the line between two samples
    minCE1: NonNegative  # root mean square step of the sorted values
    minCE2: NonNegative  # mean length of the line between two sorted values
    CE1_norm: NonNegative  # root mean square step, over that of the sorted values
    CE2_norm: NonNegative  # length of the graph, over that of the sorted values


@operation(reorder=True)
def _step_sizes(x: Series) -> tuple[float, float]:
    following, squares, length = x[1:], 0.0, 0.0
    for i in range(len(following)):
        square = (following[i] - x[i]) * (following[i] - x[i])
        squares += square
        length += np.sqrt(1 + square)
    return np.sqrt(squares / len(following)), length / len(following)


@operation(min_length=2)
def stretched_length(x: Series, ordered: Series) -> StretchedLength:
    """How long the series' graph would be if it were pulled straight. Sorting the values makes it shortest.

    Batista et al., Data Min Knowl Discov 28:634, 2014.
    """
    step, length = _step_sizes(x)
    least_step, least_length = _step_sizes(ordered)
    return StretchedLength(step, length, least_step, least_length, step / least_step, length / least_length)

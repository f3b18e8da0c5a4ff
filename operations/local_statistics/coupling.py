"""Whether the local spread of a series follows its local level."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, Matrix, NonNegative, Series, Share, operation, sort_in_place

from ..distribution.spread import value_range
from ..primitives.mutual_information import gaussian_information
from ..primitives.order import interquartile_range, median
from ..primitives.segments import each_segment, sliding_windows
from ..primitives.statistics import pearson_correlation


class Coupling(NamedTuple):
    R: Correlation  # their correlation
    absR: Share  # its magnitude
    density: NonNegative  # frames per unit area of the box that they span
    mi: NonNegative  # their mutual information, if Gaussian


@operation
def short_frames(x: Series, share: float, overlap: float) -> Matrix | None:
    """Frames that each hold a share of the series, and overlap by a share of their width.

    Zeros stand in for the first frame's overlap, so x should be z-scored.
    """
    width = int(np.ceil(len(x) * share))
    lead = int(width * overlap)
    if width < 2:
        return None
    padded = np.zeros(lead + len(x))
    for i in range(len(x)):
        padded[lead + i] = x[i]
    return sliding_windows(padded, width, width - lead)


@operation
def root_magnitudes(x: Series) -> Series:
    """The square roots of the absolute values."""
    roots = np.empty(len(x))
    for i in range(len(x)):
        roots[i] = np.sqrt(abs(x[i]))
    return roots


@operation
def sorted_segments(segments: Matrix) -> Matrix:
    """Each segment in ascending order."""
    ordered = segments.copy()
    for row in range(len(ordered)):
        sort_in_place(ordered[row])
    return ordered


@operation
def segment_medians(ordered: Matrix) -> Series:
    """The median of each sorted segment."""
    return each_segment(median, ordered)


@operation
def segment_interquartile_ranges(ordered: Matrix) -> Series:
    """The interquartile range of each sorted segment."""
    return each_segment(interquartile_range, ordered)


@operation(min_length=2)
def level_spread_coupling(levels: Series, spreads: Series) -> Coupling:
    """How the spread of short frames is related to their level."""
    correlation = pearson_correlation(levels, spreads)
    area = value_range(levels) * value_range(spreads)
    return Coupling(correlation, abs(correlation), len(levels) / area, gaussian_information(levels, spreads))

"""Histograms with equal bins over the range, and what catch22 reads from them."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Integers, NonNegative, Series, operation
from hcts.kernels.special import exp_in_place

from ..primitives.histogram import bin_centres, equal_edges
from ..primitives.mutual_information import CountedInformation, equal_width_symbols, symbol_information
from ..primitives.order import interquartile_range, sort
from ..primitives.statistics import extremes, mean, standard_deviation
from ..primitives.symbols import code_counts
from ..primitives.transforms import evenly_spaced

_NUDGE = 1e-6  # of a bin's width
_ROUNDING = 1e-12
_LEAST_SPREAD = 0.001


class Binned(NamedTuple):
    symbols: Integers  # each value's bin
    edges: Series


@operation
def nudged_bins(x: Series, bins: int) -> Binned:
    """Equal bins, lowered by a hair so that a value on an edge is in the upper bin however it rounds."""
    least, greatest = extremes(x)
    nudge = _NUDGE * (greatest - least) / bins
    edges = evenly_spaced(least - nudge, greatest - nudge, bins + 1)
    edges[bins] = greatest + nudge
    return Binned(equal_width_symbols(x, least - nudge, greatest - nudge, bins), edges)


@operation
def plain_bins(x: Series, bins: int) -> Binned:
    """Equal bins, found by dividing by their width: rounding decides the bin of a value on an edge."""
    edges, symbols = equal_edges(x, bins), np.empty(len(x), np.int64)
    least, width = edges[0], (edges[-1] - edges[0]) / bins
    for i in range(len(x)):
        symbols[i] = max(min(int((x[i] - least) / width), bins - 1), 0)
    return Binned(symbols, edges)


@operation
def padded_symbols(x: Series, bins: int, margin: float) -> Integers:
    """Each value's bin, of equal bins that reach a margin beyond the range on both sides."""
    least, greatest = extremes(x)
    return equal_width_symbols(x, least - margin, greatest + margin, bins)


@operation
def fullest_centre(binned: Binned) -> float:
    """The commonest z-score: the centre of the fullest bin, or the mean centre if several are."""
    centres = bin_centres(binned.edges)
    counts, most, ties, summed = code_counts(binned.symbols, len(centres)), 0, 0, 0.0
    for i in range(len(counts)):
        most = max(most, counts[i])
    for i in range(len(counts)):
        ties += counts[i] == most
        summed += centres[i] * (counts[i] == most)
    return summed / ties


@operation
def lagged_symbol_information(
    symbols: Integers, lag: int, kinds: int, logarithms: Series
) -> CountedInformation:
    """What a sample's bin tells of the bin of a later one, in nats."""
    return symbol_information(symbols, symbols[lag:], kinds, logarithms)


@operation(min_length=2)
def plane_steps(steps: Series, lag: int) -> Series:
    """The distances between successive points (x[t], x[t + lag]), with the lag at most a tenth of n."""
    later = steps[min(lag, (len(steps) + 1) // 10) :]
    distances = np.empty(len(later))
    for t in range(len(later)):
        distances[t] = np.sqrt(steps[t] * steps[t] + later[t] * later[t])
    return distances


@operation
def _exponential_gap(binned: Binned, scale: float, per_width: bool) -> float:
    edges, density = binned.edges, bin_centres(binned.edges)
    counts, gap = code_counts(binned.symbols, len(density)), 0.0
    for i in range(len(density)):
        density[i] /= -scale
    exp_in_place(density)
    for i in range(len(density)):
        width = edges[i + 1] - edges[i] if per_width else 1.0
        gap += abs(counts[i] / (len(binned.symbols) * width) - density[i] / scale)
    return gap / len(density)


@operation
def exponential_misfit(distances: Series) -> NonNegative:
    """How far the steps of the series' path in a plane are from having exponentially distributed lengths.

    The mean absolute difference between their histogram's density and the exponential of the same mean.
    The bins are as many as Sturges's or Freedman and Diaconis's rule gives, whichever is more, up to n.
    """
    n, ordered = len(distances), sort(distances)
    span, middle = ordered[-1] - ordered[0], interquartile_range(ordered)
    if not span > _ROUNDING * ordered[-1]:
        return np.nan
    bins = np.ceil(np.log2(n) + 1)
    if middle > _ROUNDING * ordered[-1]:
        bins = max(bins, np.ceil(span / (2 * middle * n ** (-1 / 3))))
    return _exponential_gap(nudged_bins(distances, int(min(bins, n))), mean(distances), True)


@operation
def exponential_share_misfit(distances: Series) -> NonNegative:
    """How far the shares of step lengths in the series' path in a plane are from an exponential density.

    The mean absolute difference over bins by Scott's rule; 0 if the lengths have an SD under 0.001.
    """
    (least, greatest), spread = extremes(distances), standard_deviation(distances)
    if not spread >= _LEAST_SPREAD:
        return 0.0
    bins = int(np.ceil((greatest - least) / (3.5 * spread / len(distances) ** (1 / 3))))
    return _exponential_gap(plain_bins(distances, bins), mean(distances), False)

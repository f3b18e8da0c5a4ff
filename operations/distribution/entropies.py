"""Entropies of the values, whatever their order. A parameter called `ordered` takes sorted values."""

import numpy as np

from hcts.kernels import Series, Share, operation

from ..primitives.density import kernel_density
from ..primitives.histogram import bin_shares
from ..primitives.order import count_up_to, quantile, tally
from ..primitives.statistics import shannon_entropy, total
from ..primitives.transforms import copy, evenly_spaced


@operation
def distinct_share(ordered: Series) -> Share:
    """The number of distinct values per sample."""
    return len(tally(ordered)[0]) / len(ordered)


@operation
def histogram_entropy(x: Series, edges: Series) -> float:
    """The differential entropy of a histogram of the values, in nats.

    -sum p ln(p / width), plus Miller and Madow's correction (occupied bins - 1) / 2n.
    """
    shares, entropy, occupied = bin_shares(x, edges), 0.0, 0
    for i in range(len(shares)):
        if shares[i] > 0:
            entropy -= shares[i] * np.log(shares[i] / (edges[i + 1] - edges[i]))
            occupied += 1
    return entropy + (occupied - 1) / (2 * len(x))


@operation
def smoothed_entropy(ordered: Series) -> float | None:
    """The differential entropy of the smoothed density, in nats.

    It is summed at 200 points, which reach a tenth of their span past the quantiles at 0.001 and 0.999.
    """
    low, high = quantile(ordered, 0.001), quantile(ordered, 0.999)
    if not low < high:
        return None
    points = evenly_spaced(low - 0.1 * (high - low), high + 0.1 * (high - low), 200)
    heights = kernel_density(ordered, points)
    mass = total(heights)
    return shannon_entropy(heights) / mass + np.log(mass * (points[1] - points[0]))


@operation
def without_tails(ordered: Series, share: float) -> Series:
    """The values from a low quantile to the matching high one, both included."""
    first = count_up_to(ordered, quantile(ordered, share), False)
    return copy(ordered[first : count_up_to(ordered, quantile(ordered, 1 - share), True)])


@operation
def entropy_lost(whole: float, part: float) -> float:
    """The entropy of all the values minus that of a part."""
    return whole - part

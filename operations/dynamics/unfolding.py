"""How the share of false nearest neighbours falls as the embedding dimension grows."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, NonNegative, Series, Share, operation

from ..primitives.statistics import maximum, mean, minimum, standard_deviation
from ..primitives.transforms import absolute, differences


class Unfolding(NamedTuple):
    minpfnn: Share  # least share of false neighbours
    meanpfnn: Share  # their mean share
    stdpfnn: NonNegative  # SD of their share
    maxnHood2: NonNegative  # greatest typical distance to the nearest neighbour
    meannHood2: NonNegative  # mean of that distance
    max1stepchange: Share  # greatest change of the share from one dimension to the next
    mdrop: float  # mean change of the share
    pdrop: Correlation  # falls less rises of the share, over all steps


@operation
def describe_unfolding(shares: Series, sizes: Series) -> Unfolding:
    """How often near neighbours part at the next sample, over embedding dimensions 1 to 10."""
    steps, net_falls = differences(shares), 0.0
    for step in steps:
        net_falls -= np.sign(step)
    return Unfolding(
        minpfnn=minimum(shares),
        meanpfnn=mean(shares),
        stdpfnn=standard_deviation(shares),
        maxnHood2=maximum(sizes),
        meannHood2=mean(sizes),
        max1stepchange=maximum(absolute(steps)),
        mdrop=mean(steps),
        pdrop=net_falls / len(steps),
    )

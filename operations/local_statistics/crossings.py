"""How often a series crosses a level or turns."""

from typing import NamedTuple

from hcts.kernels import NonNegative, Series, Share, operation

from ..primitives.curve_shape import sign_changes
from ..primitives.regression import detrend


class Crossings(NamedTuple):
    zcross: Share  # crossings of the mean, per sample
    pmcross: NonNegative  # crossings of one SD above the mean, over those of one SD below it
    zsczcross: NonNegative  # crossings of the trend line over those of the mean
    maxima: Share  # strict peaks, per step
    minima: Share  # strict troughs, per step


@operation(min_length=3)
def crossings_and_turns(z: Series) -> Crossings:
    """How often the z-scored series crosses a level, and how often it turns."""
    peaks = troughs = 0
    for i in range(len(z) - 2):
        peaks += (z[i] < z[i + 1]) & (z[i + 1] > z[i + 2])
        troughs += (z[i] > z[i + 1]) & (z[i + 1] < z[i + 2])
    of_mean = sign_changes(z, 0.0)
    return Crossings(
        zcross=of_mean / len(z),
        pmcross=sign_changes(z, 1.0) / sign_changes(z, -1.0),
        zsczcross=sign_changes(detrend(z), 0.0) / of_mean,
        maxima=peaks / (len(z) - 1),
        minima=troughs / (len(z) - 1),
    )

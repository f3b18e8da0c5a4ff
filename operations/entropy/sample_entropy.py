"""Sample entropy across template lengths and time scales."""

from typing import Annotated, NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.statistics import standard_deviation
from ..primitives.templates import sample_entropies


class SampleEntropies(NamedTuple):
    sampen: Annotated[Series, (0.0, np.inf)]  # for templates of as many samples as the name ends in
    quadratic: Series  # plus the logarithm of twice the tolerance, for templates of as many samples as the name ends in
    meanchsampen: float  # mean change when the template grows by one sample


@operation(min_length=2, max_length=300_000)
def sample_entropy_profile(x: Series, longest: int, tolerance: float) -> SampleEntropies:
    """Sample entropy: how rarely two stretches that match go on matching for one more sample.

    See `sample_entropies`. Adding ln(2 tolerance) turns the chance of a match into a density, so that values at
    different tolerances compare. Lake, IEEE Trans Biomed Eng 53:21, 2006.
    """
    entropies = sample_entropies(x, longest, tolerance)
    quadratic = np.empty(len(entropies))
    for m in range(len(entropies)):
        quadratic[m] = entropies[m] + np.log(2 * tolerance)
    change = (entropies[-1] - entropies[0]) / longest if longest > 0 else np.nan
    return SampleEntropies(sampen=entropies, quadratic=quadratic, meanchsampen=change)


@operation(min_length=2)
def share_of_spread(x: Series, share: float) -> NonNegative:
    """A multiple of the standard deviation."""
    return share * standard_deviation(x)

"""What is derived from the sample entropies at several template lengths."""

import numpy as np

from hcts.kernels import Series, operation

from ..primitives.statistics import standard_deviation


@operation
def quadratic_entropies(entropies: Series, x: Series, tolerance: float) -> Series:
    """Quadratic sample entropy, for templates of as many samples as the name ends in.

    It is sample entropy plus ln(2 r), with r the `tolerance` times the SD of x. This turns the chance of a
    match into a density, so that values at different tolerances compare.
    Lake, IEEE Trans Biomed Eng 53:21, 2006.
    """
    quadratic, width = np.empty(len(entropies)), 2 * tolerance * standard_deviation(x)
    for m in range(len(entropies)):
        quadratic[m] = entropies[m] + np.log(width)
    return quadratic


@operation(min_length=2)
def mean_entropy_change(entropies: Series) -> float:
    """The mean change in sample entropy when its templates grow by one sample."""
    return (entropies[-1] - entropies[0]) / (len(entropies) - 1)

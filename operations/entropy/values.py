"""Entropies of the values and of their squares, whatever their order."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.order import tally
from ..primitives.statistics import mean


class EnergyEntropy(NamedTuple):
    shannon: float  # mean of -e ln e
    log: float  # mean of ln e
    sure: NonNegative  # Stein's risk, for a threshold at the mean
    norm: NonNegative  # mean of e


@operation
def value_entropy(ordered: Series) -> NonNegative:
    """The Shannon entropy of the distinct values, in bits."""
    counts, result = tally(ordered)[1], 0.0
    for k in range(len(counts)):
        if counts[k] > 1:
            result += counts[k] * np.log2(counts[k])
    return max(np.log2(len(ordered)) - result / len(ordered), 0.0) if len(counts) > 1 else 0.0


@operation
def energy_entropy(ordered: Series) -> EnergyEntropy:
    """Additive entropies of the energy e, the square of each value.

    Zeros add nothing to the logarithmic ones. For a threshold t, Stein's risk is the share of samples with
    e > t^2, plus the mean of min(e, t^2). Coifman and Wickerhauser, IEEE Trans Inf Theory 38:713, 1992.
    """
    values, counts = tally(ordered)
    ceiling = mean(ordered) * mean(ordered)
    shannon = logarithmic = risk = power = 0.0
    for k in range(len(values)):
        share, energy = counts[k] / len(ordered), values[k] * values[k]
        logarithm = np.log(energy) if energy > 0 else 0.0
        shannon -= share * energy * logarithm
        logarithmic += share * logarithm
        risk += share * (min(energy, ceiling) + (energy > ceiling))
        power += share * energy
    return EnergyEntropy(shannon=shannon, log=logarithmic, sure=risk, norm=power)

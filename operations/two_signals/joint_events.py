"""Bradycardias that come with desaturations."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Share, operation

from ..neonatal.episodes import spells_below

# Seconds that may lie between the two; an oximeter averages, so its fall can come late.
_REACH = 30.0


class JointEvents(NamedTuple):
    time: Share  # share of the time, with both measured, in which both are low
    per_hour: NonNegative  # bradycardias with a desaturation within 30 s, for each hour with both measured
    share: Share  # share of bradycardias that have a desaturation within 30 s
    delay: float  # mean seconds from the start of such a bradycardia to that of its desaturation


@operation
def bradycardia_desaturations(
    rate: Series, saturation: Series, low_rate: float, low_saturation: float, period: float
) -> JointEvents:
    """Episodes of low heart rate that overlap, or lie within 30 s of, an episode of low SpO2.

    Episodes are as in `episode_summary`. A bradycardia is paired with the first desaturation in reach.
    """
    measured = both_low = 0
    for t in range(len(rate)):
        measured += (rate[t] == rate[t]) & (saturation[t] == saturation[t])
        both_low += (rate[t] < low_rate) & (saturation[t] < low_saturation)

    bradycardias = spells_below(rate, low_rate, period)
    desaturations = spells_below(saturation, low_saturation, period)
    paired = nearest = delay = 0
    for event in range(len(bradycardias)):
        start, end = bradycardias[event, 0], bradycardias[event, 1]
        while nearest < len(desaturations) and (start - desaturations[nearest, 1]) * period > _REACH:
            nearest += 1
        if nearest < len(desaturations) and (desaturations[nearest, 0] - end) * period <= _REACH:
            paired, delay = paired + 1, delay + desaturations[nearest, 0] - start
    hours = measured * period / 3600
    share = paired / len(bradycardias) if len(bradycardias) else np.nan
    return JointEvents(both_low / measured, paired / hours, share, delay * period / paired)

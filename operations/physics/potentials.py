"""A particle with friction in a landscape of wells, pushed by the series."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Share, operation

from ..primitives.autocorrelation import autocorrelation_at
from ..primitives.curve_shape import crossing_share, zero_crossing_time
from ..primitives.order import median, sort
from ..primitives.statistics import mean, standard_deviation

_ESCAPED = 1e10


class Landscape(IntEnum):
    DOUBLE_WELL = 0  # the force is width^2 x - x^3, with wells at -width and width
    SINE = 1  # the force is sin(x / width) / width


class Particle(NamedTuple):
    mean: float  # its mean position
    median: float  # its median position
    std: NonNegative  # SD of its position
    range: NonNegative  # range of its position
    proppos: Share  # share of the time that its position is positive
    pcross: Share  # share of its steps that cross zero
    pcrossup: Share  # share of its steps that cross the bottom of the upper well
    pcrossdown: Share  # share of its steps that cross the bottom of the lower well
    ac1: Share  # magnitude of its autocorrelation at lag 1
    ac10: Share  # magnitude of its autocorrelation at lag 10
    ac50: Share  # magnitude of its autocorrelation at lag 50
    tau: NonNegative  # the lag at which its autocorrelation crosses zero
    finaldev: NonNegative  # its final distance from zero


@operation(min_length=3)
def driven_particle(
    x: Series, landscape: Landscape, width: float, friction: float, step: float
) -> Particle | None:
    """How a simulated particle moves between wells when the series pushes it.

    It starts at rest at 0. Each sample acts for the time `step`, which first changes the speed and then the
    position. Undefined if the particle flies off.
    """
    path, position, speed, positive = np.zeros(len(x)), 0.0, 0.0, 0
    for t in range(len(x) - 1):
        if landscape == Landscape.SINE:
            force = np.sin(position / width) / width
        else:
            force = width * width * position - position * position * position
        acceleration = force + x[t] - friction * speed
        path[t + 1] = position = position + speed * step + acceleration * (step * step)
        speed += acceleration * step
        positive += position > 0
    if not abs(position) <= _ESCAPED:
        return None
    ordered = sort(path)
    return Particle(
        mean=mean(path),
        median=median(ordered),
        std=standard_deviation(path),
        range=ordered[-1] - ordered[0],
        proppos=positive / len(x),
        pcross=crossing_share(path, 0.0),
        pcrossup=crossing_share(path, width),
        pcrossdown=crossing_share(path, -width),
        ac1=abs(autocorrelation_at(path, 1)),
        ac10=abs(autocorrelation_at(path, 10)),
        ac50=abs(autocorrelation_at(path, 50)),
        tau=zero_crossing_time(path),
        finaldev=abs(position),
    )

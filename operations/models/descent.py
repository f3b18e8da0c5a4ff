"""Tuning a Gaussian process by conjugate gradients.

The directions are Polak and Ribiere's, and each line search meets the strong Wolfe conditions by cubic
interpolation (Nocedal and Wright, Numerical Optimization, 2006, sections 3.5 and 5.2). hctsa stops after 50
evaluations, often short of the optimum, so its numbers depend on the path. Hence the constants are those
that it uses, from Rasmussen and Nickisch's GPML toolbox (J Mach Learn Res 11:3011, 2010).
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Series, kernel, operation

from ..primitives.statistics import dot
from ..primitives.transforms import copy
from .covariances import Covariance, starting_parameters
from .evidence import Samples, cost_and_gradient

_EVALUATIONS, _EVALUATIONS_PER_LINE = 50, 20
_ENOUGH_FALL, _FLAT_ENOUGH = 0.05, 0.1
_MARGIN, _MOST_EXTENSION, _MOST_GROWTH = 0.1, 3.0, 10.0
_SETTLED = 1e-5

# A place on the line of search: its distance from the start, and the cost and its slope there.
Probe = tuple[float, float, float]


class Point(NamedTuple):
    parameters: Series
    cost: float
    gradient: Series


@operation
def _moved(start: Series, step: float, direction: Series) -> Series:
    moved = copy(start)
    for j in range(len(moved)):
        moved[j] += step * direction[j]
    return moved


@kernel
def _cubic_minimum(near: Probe, far: Probe) -> float:
    """Where the cubic with the costs and slopes of two probes is least; NaN if nowhere."""
    width = far[0] - near[0]
    bend = near[2] + far[2] - 3 * (far[1] - near[1]) / width
    root = np.sqrt(bend * bend - near[2] * far[2])
    return far[0] - width * (far[2] + root - bend) / (far[2] - near[2] + 2 * root)


@kernel
def _step_between(near: Probe, far: Probe, overshot: bool) -> float:
    """The next step within a bracket. A parabola is safer if the far end is higher than the start."""
    width = far[0] - near[0]
    parabola = near[0] - near[2] * width * width / (2 * (far[1] - near[1] - near[2] * width))
    step = parabola if overshot else _cubic_minimum(near, far)
    if not np.isfinite(step):
        return near[0] + width / 2
    return max(min(step, far[0] - _MARGIN * width), near[0] + _MARGIN * width)


@operation
def _search_line(
    samples: Samples, kind: Covariance, start: Point, direction: Series, step: float, budget: int
) -> tuple[Point, float, int]:
    """An acceptable point, its step and the evaluations used; failing that, the best point seen and NaN."""
    slope = dot(start.gradient, direction)
    near = far = (0.0, start.cost, slope)
    best, bracketed = start, False
    for used in range(1, budget + 1):
        parameters = _moved(start.parameters, step, direction)
        cost, gradient = cost_and_gradient(samples, kind, parameters)
        point, probe = Point(parameters, cost, gradient), (step, cost, dot(gradient, direction))
        if not np.isfinite(cost + probe[2]):
            if bracketed:
                return best, np.nan, used
            step /= 2
            continue
        too_high = cost > start.cost + _ENOUGH_FALL * step * slope
        if not too_high and abs(probe[2]) < -_FLAT_ENOUGH * slope:
            return point, step, used
        best = point if cost < best.cost else best
        if too_high or probe[2] > 0:
            far, bracketed = probe, True
        elif bracketed:
            near = probe
        if bracketed:
            step = _step_between(near, far, far[1] > start.cost)
        else:
            guess, furthest = _cubic_minimum(near, probe), _MOST_EXTENSION * step
            step = max(guess, (1 + _MARGIN) * step) if 0 <= guess < furthest else furthest
    return best, np.nan, budget


@operation
def tune_process(samples: Samples, kind: Covariance) -> Point:
    """The parameters under which the samples are likeliest, as far as 50 evaluations find them."""
    parameters = starting_parameters(kind, samples.times)
    cost, gradient = cost_and_gradient(samples, kind, parameters)
    point, left, failures = Point(parameters, cost, gradient), _EVALUATIONS - 1, 0
    zeros = direction = np.zeros(len(parameters))
    step, memory, last_slope = np.nan, 0.0, 0.0
    while left > 0 and failures < 2:
        gradient, steepness = point.gradient, dot(point.gradient, point.gradient)
        if not steepness > _SETTLED * _SETTLED:
            break
        downhill = _moved(zeros, -1.0, gradient)
        direction = _moved(downhill, memory, direction)
        if dot(gradient, direction) > 0:
            direction = downhill
        slope = dot(gradient, direction)
        step = 1 / (1 - slope) if np.isnan(step) else step * min(last_slope / slope, _MOST_GROWTH)
        point, step, used = _search_line(
            samples, kind, point, direction, step, min(left, _EVALUATIONS_PER_LINE)
        )
        left, last_slope, failures = left - used, slope, failures + 1 if np.isnan(step) else 0
        memory = (
            0.0
            if failures
            else (dot(point.gradient, point.gradient) - dot(gradient, point.gradient)) / steepness
        )
    return point

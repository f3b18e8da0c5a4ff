"""The distance to a critical point, judged in a way that does not depend on the strength of the noise."""

from hcts.kernels import Series, operation

from ..primitives.order import count_up_to, median, sort
from ..primitives.statistics import standard_deviation
from ..primitives.transforms import differences


@operation(min_length=3)
def rescaled_auto_density(x: Series, lag: int) -> float:
    """The rescaled auto-density, which rises as a noisy system nears a Hopf bifurcation.

    The SD of the steps, times 1 / SD of the upper half of the values minus 1 / SD of the lower half.
    Harris, Gollo and Fulcher, Phys Rev X 14:031021, 2024.
    """
    ordered = sort(x[: max(len(x) - lag, 0)])
    split = count_up_to(ordered, median(ordered), False)
    upper, lower = standard_deviation(ordered[split:]), standard_deviation(ordered[:split])
    return standard_deviation(differences(x, lag)) * (1 / upper - 1 / lower)

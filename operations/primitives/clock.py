"""Times in seconds, as slots of the grid."""

from hcts.kernels import kernel

# Allows for periods such as 0.1 s, which floats cannot hold exactly.
_ROUNDING = 1e-9


@kernel
def slots_within(seconds: float, period: float) -> int:
    """How many whole periods fit into a time."""
    return int(seconds / period + _ROUNDING)


@kernel
def exact_slots(seconds: float, period: float) -> int | None:
    """The signed number of periods in a time; None unless it is whole, since no samples lie so far apart."""
    slots = round(seconds / period)
    return slots if abs(slots - seconds / period) <= _ROUNDING else None

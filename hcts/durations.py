"""Lengths of time as users write them: `2s`, `10min`, `7d`."""

import math
import re
from datetime import timedelta

from hcts.errors import HctsError

Duration = str | float | timedelta

MINUTE, HOUR, DAY, WEEK = 60.0, 3600.0, 86400.0, 604800.0
_UNITS = {
    name: seconds
    for names, seconds in [
        ("ms millisecond milliseconds", 0.001),
        ("s sec secs second seconds", 1.0),
        ("m min mins minute minutes", MINUTE),
        ("h hr hrs hour hours", HOUR),
        ("d day days", DAY),
        ("w week weeks", WEEK),
    ]
    for name in names.split()
}


def to_seconds(duration: Duration) -> float:
    """The seconds in a duration, which may be zero. A bare number is seconds."""
    if isinstance(duration, timedelta):
        seconds = duration.total_seconds()
    elif isinstance(duration, str):
        match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([a-z]*)\s*", duration.lower())
        seconds = float(match[1]) * _UNITS.get(match[2] or "s", math.nan) if match else math.nan
    else:
        seconds = float(duration)
    if not 0 <= seconds < math.inf:
        raise HctsError(f"{duration!r} is not a length of time such as 2s, 10min, 6h or 7d.")
    return seconds


def format_duration(seconds: float) -> str:
    """`seconds` in the largest unit that divides it, spelled as `to_seconds` reads it."""
    for name in ("d", "h", "min"):
        if seconds and seconds % _UNITS[name] == 0:
            return f"{seconds / _UNITS[name]:.0f}{name}"
    return f"{seconds:.12g}s"

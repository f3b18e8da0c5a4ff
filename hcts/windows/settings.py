"""The grid and the windows that the user asks for."""

from dataclasses import dataclass, fields
from typing import Any

from hcts.durations import format_duration, to_seconds
from hcts.errors import HctsError, suggestion
from hcts.readers import ReadOptions
from hcts.readers.clock import SECOND

MOST_SLOTS = 10_000_000


@dataclass(frozen=True)
class Windowing:
    """How recordings are cut. Lengths are seconds, and may be given as durations such as `10min`.

    Attributes:
        window: The length of a window.
        step: The time between the starts of windows; by default their length.
        period: The time between slots of the grid.
        origin: A time at which a slot, a window and a day start, counted from the clock's zero.
        sample: `daily` keeps one random window for each patient and day.
        seed: The seed of that choice.
    """

    window: float = 600.0
    step: float = None  # type: ignore[assignment]
    period: float = 2.0
    origin: float = 0.0
    sample: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.step is None:
            object.__setattr__(self, "step", self.window)
        for name in ("window", "step", "period", "origin"):
            object.__setattr__(self, name, to_seconds(getattr(self, name)))
        if self.period < 1e-6:
            raise HctsError("The period must be at least a microsecond.")
        for name in ("window", "step"):
            if getattr(self, name) < self.period:
                raise HctsError(
                    f"The {name} ({format_duration(getattr(self, name))}) is shorter than the period "
                    f"({format_duration(self.period)}); give a longer --{name}."
                )
        if self.length > MOST_SLOTS or max(self.window, self.step, self.origin) > 1e11:
            raise HctsError(f"A window can hold {MOST_SLOTS:,} slots and lie within 3,000 years, at most.")
        if self.sample not in (None, "daily"):
            raise HctsError(f"--sample can only be daily, not {self.sample!r}.")

    @property
    def length(self) -> int:
        """The slots in a window."""
        return -(-round(self.window * SECOND) // round(self.period * SECOND))


def split_settings(**settings: Any) -> tuple[ReadOptions, Windowing]:
    """Keyword arguments, sorted into those for reading and those for windows. None is the default."""
    reading, windowing = ({field.name for field in fields(kind)} for kind in (ReadOptions, Windowing))
    if unknown := sorted(settings.keys() - reading - windowing):
        raise HctsError(f"There is no setting {unknown[0]!r}{suggestion(unknown[0], reading | windowing)}")
    given = {name: value for name, value in settings.items() if value is not None}
    # Only a period that the user chose may stand in for a missing time column.
    if (between_rows := given.get("source_period", given.get("period"))) is not None:
        given["source_period"] = to_seconds(between_rows)
    return (
        ReadOptions(**{name: value for name, value in given.items() if name in reading}),
        Windowing(**{name: value for name, value in given.items() if name in windowing}),
    )

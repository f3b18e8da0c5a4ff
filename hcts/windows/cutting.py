"""A recording's windows, made batch by batch."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hcts.durations import format_duration
from hcts.errors import HctsError
from hcts.readers import Clock, Recording
from hcts.readers.clock import SECOND
from hcts.windows.daily import one_a_day
from hcts.windows.grid import breaks_in, fill, snap
from hcts.windows.settings import Windowing
from hcts.windows.summary import format_period

MOST_WINDOWS = 100_000_000
_SLOWEST = 1.1  # a source's period over the grid's
_FEW_SAMPLES = 20


@dataclass(frozen=True)
class Batch:
    """Windows of one patient. Each dictionary has an entry for every signal.

    Attributes:
        start: Float64 seconds or datetime64[us], as `clock` says; `end` is the first time after the window.
        values: (windows, length) float64, NaN where nothing was measured.
        coverage: The share of slots that hold a sample.
        longest_gap: The longest run of empty slots, in seconds.
    """

    patient: str
    clock: Clock
    start: np.ndarray
    end: np.ndarray
    values: dict[str, np.ndarray]
    coverage: dict[str, np.ndarray]
    longest_gap: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.start)


class Windows:
    """A recording's windows in which some signal fills at least half of the slots. Slice it for a `Batch`.

    `counts` says what was kept and dropped; add it up over patients for `describe_counts`.
    """

    def __init__(self, recording: Recording, windowing: Windowing | None = None):
        self.windowing = windowing = windowing or Windowing()
        self.patient, self.clock = recording.patient, recording.clock
        self._window, self._step, self._period, self._origin = (
            round(seconds * SECOND)
            for seconds in (windowing.window, windowing.step, windowing.period, windowing.origin)
        )
        _refuse_slow_source(recording, windowing.period)
        self.counts = Counter(recording.counts)
        self._grids = {}
        for name, signal in recording.signals.items():
            self._grids[name] = snap(signal.times, signal.values, self._origin, self._period)
            self.counts["thinned"] += len(signal.times) - len(self._grids[name][0])
            if (period := recording.periods[name]) > 0:
                self.counts[f"rate: {name} every {format_period(period)}"] += 1
        self._numbers = self._choose()  # window i starts at origin + numbers[i] * step
        if windowing.sample or self._step > self._window:
            self._keep_only_chosen_samples()

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, which: slice | np.ndarray) -> Batch:
        return self._batch(self._numbers[which])

    @property
    def starts(self) -> np.ndarray:
        """The start of every window, in the recording's kind of time."""
        return self.clock.from_microseconds(self._origin + self._numbers * self._step)

    def bounds(self, signal: str) -> np.ndarray:
        """The start and end, in microseconds, of each window in which `signal` is usable."""
        starts = self._origin + self._numbers[self._is_usable(signal, self._numbers)] * self._step
        return np.column_stack([starts, starts + self._window])

    def batches(self, size: int = 2048, first: int = 0, stop: int | None = None) -> Iterator[Batch]:
        """The windows from `first` to `stop`, at most `size` at a time."""
        numbers = self._numbers[first:stop]
        for begin in range(0, len(numbers), size):
            yield self._batch(numbers[begin : begin + size])

    def at(self, start: Any) -> Batch:
        """The one window that starts at `start`, seconds or a timestamp."""
        if isinstance(start, int | float | np.integer | np.floating):
            time = round(float(start) * SECOND)
        else:
            import pandas as pd

            time = int(pd.Timestamp(start).as_unit("us").asm8.view(np.int64))
        number, remainder = divmod(time - self._origin, self._step)
        if remainder or number not in self._numbers:
            raise HctsError(f"No window of patient {self.patient} starts at {start}.")
        return self._batch(np.array([number]))

    def _slot_ranges(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        start = numbers * self._step
        return -(-start // self._period), -(-(start + self._window) // self._period)

    def _is_usable(self, signal: str, numbers: np.ndarray) -> np.ndarray:
        (first, stop), slots = self._slot_ranges(numbers), self._grids[signal][0]
        return 2 * (slots.searchsorted(stop) - slots.searchsorted(first)) >= stop - first

    def _batch(self, numbers: np.ndarray) -> Batch:
        first, stop = self._slot_ranges(numbers)
        values, coverage, longest_gap = {}, {}, {}
        for name, (slots, samples) in self._grids.items():
            values[name], counts, gaps = fill(slots, samples, first, stop, self.windowing.length)
            coverage[name], longest_gap[name] = counts / (stop - first), gaps * self.windowing.period
        start = self._origin + numbers * self._step
        start, end = (self.clock.from_microseconds(time) for time in (start, start + self._window))
        return Batch(self.patient, self.clock, start, end, values, coverage, longest_gap)

    def _touched_by(self, slots: np.ndarray) -> np.ndarray:
        """The numbers of the windows that hold any of `slots`; gaps longer than a window are jumped."""
        if not len(slots):
            return slots
        breaks = breaks_in(slots, self._window // self._period)
        earliest, latest = slots[np.append(0, breaks + 1)], slots[np.append(breaks, -1)]
        first = (earliest * self._period - self._window) // self._step + 1
        counts = latest * self._period // self._step + 1 - first
        if counts.sum() > MOST_WINDOWS:
            raise HctsError(
                f"Patient {self.patient} has over {MOST_WINDOWS:,} windows; give a longer --step."
            )
        return np.arange(counts.sum()) + np.repeat(first - (np.cumsum(counts) - counts), counts)

    def _choose(self) -> np.ndarray:
        numbers = np.unique(np.concatenate([self._touched_by(slots) for slots, _ in self._grids.values()]))
        usable_signals = np.sum([self._is_usable(signal, numbers) for signal in self._grids], axis=0)
        kept = numbers[usable_signals > 0]
        self.counts["sparse windows"] += len(numbers) - len(kept)
        self.counts["empty windows"] += int(np.ptp(numbers)) + 1 - len(numbers) if len(numbers) else 0
        if self.windowing.sample == "daily" and len(kept):
            starts, signals = kept * self._step, usable_signals[usable_signals > 0]
            kept = kept[one_a_day(self.patient, starts, signals, self.windowing.seed)]
            self.counts["unsampled windows"] += len(starts) - len(kept)
        self.counts["windows"] += len(kept)
        self.counts["patients without windows"] += not len(kept)
        return kept

    def _keep_only_chosen_samples(self) -> None:
        first, stop = self._slot_ranges(self._numbers)
        for name, (slots, samples) in self._grids.items():
            is_used = slots < np.append(np.iinfo(np.int64).min, stop)[first.searchsorted(slots, side="right")]
            self._grids[name] = slots[is_used], samples[is_used]


def _too_slow(recording: Recording, period: float) -> str | None:
    """The slowest signal that is too slow for a grid of `period`. A few stray samples have no rate."""
    sizes = {name: len(signal.times) for name, signal in recording.signals.items()}
    enough = min(_FEW_SAMPLES, max(sizes.values()))
    slow = [
        name
        for name in sizes
        if sizes[name] >= enough and recording.periods[name] > _SLOWEST * period * (1 + 1e-9)
    ]
    return max(slow, key=recording.periods.__getitem__, default=None)


def _refuse_slow_source(recording: Recording, period: float) -> None:
    if (name := _too_slow(recording, period)) is None:
        return
    found = recording.periods[name]
    fitting = format_period(found)
    advice = f"give --period {fitting}"
    if recording.clock is not Clock.LOCAL and found >= 200 and found % 3600 and found % 50 == 0:
        advice += ", or --time-unit ms if the times are milliseconds"
    elif recording.counts["repeated"] > len(recording.signals[name].times):
        advice += ", or save the times in full if they were rounded"
    raise HctsError(
        f"{recording.origin} (patient {recording.patient}): {name} has a sample every "
        f"{fitting}, too slow for a grid of {format_duration(period)}; {advice}."
    )

"""A patient's recording: the samples of all their files, sorted, and without repeats or sentinels."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from hcts.errors import HctsError
from hcts.kernels import kernel
from hcts.readers.clock import NO_TIME, SECOND, Clock, refuse_crowded_hour
from hcts.readers.files import InputFile
from hcts.readers.names import signal_role
from hcts.readers.reader import Failure, Reader, naming
from hcts.readers.signals import Signal, join, require_size
from hcts.readers.spool import PatientRows

# What monitors write for "no value", beside zero and negative numbers.
_RATE_SENTINELS = (999, 9999, 32767, 65535, 8388607)
_SATURATION_SENTINELS = (127, 255, *_RATE_SENTINELS)
_INT16_SENTINEL = -32768


@dataclass(frozen=True)
class Recording:
    """The measured samples of one patient, in order of time, at most one for each time.

    Attributes:
        signals: Every signal asked for; one that the patient lacks has no samples.
        periods: The usual seconds between each signal's samples in the source; NaN if it has too few.
        counts: How many samples were dropped, by cause.
        failures: The patient's files that could not be read.
        origin: The files that were read, for messages.
    """

    patient: str
    clock: Clock
    signals: dict[str, Signal]
    periods: dict[str, float]
    counts: Counter[str] = field(default_factory=Counter)
    failures: tuple[Failure, ...] = ()
    origin: str = "DataFrame"


@dataclass(frozen=True)
class Part:
    """A file, or a patient's share of a table, with its label for each signal that it holds."""

    name: str
    content: Reader | PatientRows
    labels: dict[str, str]
    files: tuple[str, ...]
    size: int

    def read(self) -> dict[str, Signal]:
        signals = self.content.read(list(dict.fromkeys(self.labels.values())))
        return {name: signals[label] for name, label in self.labels.items()}

    def sha256(self) -> str:
        if isinstance(self.content, PatientRows):
            return self.content.sha256()
        return " ".join(InputFile(url).sha256() for url in self.files)

    @property
    def has_own_times(self) -> bool:
        if isinstance(self.content, PatientRows):
            return self.content.timing.row_period is None
        return self.content.has_times


@dataclass(frozen=True)
class PatientSource:
    """Where one patient's recording lies: a small, picklable unit of work that a worker reads for itself."""

    patient: str
    signals: tuple[str, ...]
    parts: tuple[Part, ...]

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(url for part in self.parts for url in part.files)

    @property
    def size(self) -> int:
        """The bytes to be read."""
        return sum(part.size for part in self.parts)

    def digest(self) -> str:
        """A SHA-256 of the patient's input. Names of files, and other patients' rows, do not enter it."""
        return hashlib.sha256(" ".join(sorted(part.sha256() for part in self.parts)).encode()).hexdigest()

    def read(self) -> Recording:
        """Read all that can be read, and raise if that is nothing."""
        pieces: list[dict[str, Signal]] = []
        read, failures = [], []
        for part in self.parts:
            try:
                pieces.append(part.read())
                read.append(part)
            except Exception as error:  # each format's library has its own
                failures.append(Failure.of(part.name, error))
        if not pieces:
            raise HctsError(" ".join(map(str, failures)))
        origin = ", ".join(part.name for part in read[:2]) + " and others" * (len(read) > 2)
        with naming(f"{origin} (patient {self.patient})"):
            _require_times(read)
            return self._merge(pieces, tuple(failures), origin)

    def _merge(
        self, pieces: list[dict[str, Signal]], failures: tuple[Failure, ...], origin: str
    ) -> Recording:
        clock, *others = sorted({signal.clock for piece in pieces for signal in piece.values()})
        if others:
            advice = "; give --timezone" if Clock.SECONDS not in (clock, *others) else ""
            raise HctsError(f"some times are {clock.description} and others {others[0].description}{advice}.")
        signals, periods, counts = {}, {}, Counter[str]()
        for name in self.signals:
            own = [piece[name] for piece in pieces if name in piece]
            require_size(sum(len(signal.times) for signal in own), name)
            signals[name], periods[name] = _clean(name, own, clock, counts)
        return Recording(self.patient, clock, signals, periods, counts, failures, origin)


def _require_times(parts: list[Part]) -> None:
    untimed = Counter(
        name for part in parts if len(parts) > 1 and not part.has_own_times for name in part.labels
    )
    if any(count > 1 for count in untimed.values()):
        raise HctsError("these files have no times, so they cannot be put in order.")


def _is_measured(name: str, values: np.ndarray) -> np.ndarray:
    role = signal_role(name)
    if role is None:
        return np.isfinite(values) & (values != _INT16_SENTINEL)
    is_measured = (values > 0) & (values < np.inf)
    sentinels = _SATURATION_SENTINELS if role == "SpO2" else _RATE_SENTINELS
    if (values >= sentinels[0]).any():
        is_measured &= ~np.isin(values, sentinels)
    return is_measured


def _clean(name: str, pieces: list[Signal], clock: Clock, counts: Counter[str]) -> tuple[Signal, float]:
    """One signal from its pieces, and its period in the source. What is dropped is added to `counts`."""
    ticks = join([piece.times for piece in pieces], np.int64)
    values = join([piece.values for piece in pieces])
    is_measured = _is_measured(name, values)
    counts["sentinels"] += int(np.count_nonzero(np.isfinite(values)) - np.count_nonzero(is_measured))
    in_order = bool((ticks[1:] > ticks[:-1]).all()) and NO_TIME not in ticks[:1]
    if not in_order:
        counts["untimed"] += int(np.count_nonzero(is_measured & (ticks == NO_TIME)))
        is_measured &= ticks != NO_TIME
    times = ticks
    if not is_measured.all():
        times, values = _selected(ticks, values, is_measured)
    distinct_samples = times
    if not in_order:
        ticks = np.sort(ticks[ticks != NO_TIME])
        ticks = ticks[_starts_of_runs(ticks)]
        times, values, distinct_samples = _without_repeats(times, values, counts)
    period = _source_period(ticks, times)
    if clock is Clock.LOCAL and len(times) > 2:
        refuse_crowded_hour(distinct_samples, period)
    if len(pieces) > 1 and not in_order:
        _refuse_rival_files(name, pieces)
    # Arrow hands out read-only arrays, which the compiled grid would take for another type.
    times, values = np.require(times, np.int64, ["C", "W"]), np.require(values, np.float64, ["C", "W"])
    return Signal(times, values, clock), period / SECOND


@kernel
def _selected(times: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The wanted samples, as float64 at once: for a year of them, fresh memory is most of the cost."""
    kept_times, kept_values, count = np.empty(len(times), np.int64), np.empty(len(times)), 0
    for i in range(len(times)):
        kept_times[count], kept_values[count] = times[i], values[i]
        count += wanted[i]
    return kept_times[:count], kept_values[:count]


def _starts_of_runs(ordered: np.ndarray) -> np.ndarray:
    is_start = np.ones(len(ordered), bool)
    is_start[1:] = ordered[1:] != ordered[:-1]
    return is_start


def _without_repeats(times: np.ndarray, values: np.ndarray, counts: Counter[str]) -> tuple[np.ndarray, ...]:
    """Sorted times, each with the lower median of its distinct values; and a time for each of those values.

    The lower median is a measured value, and does not depend on the order or repetition of rows.
    """
    order = np.argsort(times, kind="stable")
    times, values = times[order], values[order]
    is_new_time = _starts_of_runs(times)
    counts["repeated"] += len(times) - int(np.count_nonzero(is_new_time))
    if not (_starts_of_runs(values) & ~is_new_time).any():
        return times[is_new_time], values[is_new_time], times[is_new_time]
    values = values[np.lexsort((values, times))]
    is_distinct = is_new_time | _starts_of_runs(values)
    times, values = times[is_distinct], values[is_distinct]
    first = np.flatnonzero(is_new_time[is_distinct])
    rivals = np.diff(first, append=len(times))
    counts["conflicting"] += int(np.count_nonzero(rivals > 1))
    return times[first], values[first + (rivals - 1) // 2], times


def _refuse_rival_files(name: str, pieces: list[Signal]) -> None:
    """Refuse files that give other values for the same times, as when each counts from its own start."""
    measured = [(p.times[ok], p.values[ok]) for p in pieces if (ok := _is_measured(name, p.values)).any()]
    measured.sort(key=lambda piece: piece[0].min())
    for (times, values), (later_times, later_values) in pairwise(measured):
        if later_times.min() > times.max():
            continue
        _, here, there = np.intersect1d(times, later_times, return_indices=True)
        differing = np.count_nonzero(np.abs(values[here] - later_values[there]) > 0.5)
        if differing > max(30, len(here) // 4):
            raise HctsError(
                f"two files give different {name} for the same {len(here):,} times; if each counts from "
                "its own start, give them one clock, or different patients."
            )


def _sampled_steps(times: np.ndarray) -> np.ndarray:
    """Steps between times: all, or 2,000 spread by the golden ratio so as to beat with no rhythm."""
    if len(times) <= 2000:
        return np.diff(times)
    picks = (np.arange(2000) * 0.6180339887498949 % 1 * (len(times) - 1)).astype(np.intp)
    return times[picks + 1] - times[picks]


def usual_step(times: np.ndarray) -> float:
    """The mean step between sorted times, leaving out gaps and stray short steps."""
    steps = _sampled_steps(times)
    if not len(steps):
        return np.nan
    middle = (len(steps) - 1) // 2
    median = np.partition(steps, middle)[middle]
    return float(steps[(steps >= median / 2) & (steps <= 1.5 * median)].mean())


def _source_period(ticks: np.ndarray, measured: np.ndarray) -> float:
    """The step between rows, or between samples if these skip rows throughout, as a slower signal's do."""
    if not len(measured):
        return np.nan
    period = usual_step(ticks)
    if 100 < len(measured) < len(ticks) * 0.6 and np.mean(_sampled_steps(measured) < 1.5 * period) < 0.05:
        return usual_step(measured)
    return period

"""Run lengths of breathing and of apnea: all that the models need to know of a cohort."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hcts.apnea.intervals import Intervals, intersect, lengths, overlapping_pairs, subtract

# Whole seconds, 4% apart from half a minute on, up to 300 years.
_GRID = np.unique(np.round(1.04 ** np.arange(-20.0, 588.0)))


class Timeline(NamedTuple):
    """One patient's events, their durations, and the time in which events could be seen."""

    events: Intervals
    durations: np.ndarray
    usable: Intervals

    def between(self, start: float, end: float) -> "Timeline":
        return self._replace(usable=intersect(self.usable, np.array([[start, end]])))


class Runs(NamedTuple):
    """Unbroken stays in one condition. A run cut by missing data has an unseen onset or end."""

    length: np.ndarray
    onset_seen: np.ndarray
    end_seen: np.ndarray
    weight: np.ndarray  # how many times each run counts

    @property
    def complete(self) -> np.ndarray:
        return self.onset_seen & self.end_seen

    def in_whole_seconds(self) -> "Runs":
        return self._replace(length=np.maximum(np.round(self.length), 1))

    def distinct(self) -> "Runs":
        """Runs in whole seconds, with those that are alike counted together."""
        codes, which = np.unique(_encode(self.length.astype(int), self), return_inverse=True)
        length, onset_seen, end_seen = _decode(codes)
        return Runs(length.astype(float), onset_seen, end_seen, np.bincount(which, self.weight).astype(float))


def _encode(number: np.ndarray, runs: Runs) -> np.ndarray:
    return 4 * number + 2 * runs.onset_seen + runs.end_seen


def _decode(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return codes // 4, codes & 2 > 0, codes & 1 > 0


class Spells(NamedTuple):
    """A cohort's gaps and apneas, and the patient (by number) of each. No run crosses missing data."""

    gaps: Runs
    apneas: Runs
    gap_patient: np.ndarray
    apnea_patient: np.ndarray
    patients: int


def to_spells(timelines: Sequence[Timeline]) -> Spells:
    """The runs of the patients who have any usable time."""
    observed = [timeline for timeline in timelines if len(timeline.usable)]
    gaps, gap_patient = _join([_gaps(timeline) for timeline in observed])
    apneas, apnea_patient = _join([_apneas(timeline) for timeline in observed])
    return Spells(gaps, apneas, gap_patient, apnea_patient, len(observed))


def _join(parts: list[Runs]) -> tuple[Runs, np.ndarray]:
    owner = np.repeat(np.arange(len(parts)), [len(part.length) for part in parts])
    none = Runs(np.empty(0), np.empty(0, bool), np.empty(0, bool), np.empty(0))
    return Runs(*map(np.concatenate, zip(none, *parts))), owner


def _runs(pieces: Intervals, length: np.ndarray, usable: Intervals) -> Runs:
    stretch = usable[np.searchsorted(usable[:, 0], pieces[:, 0], side="right") - 1]
    return Runs(length, pieces[:, 0] > stretch[:, 0], pieces[:, 1] < stretch[:, 1], np.ones(len(pieces)))


def _gaps(timeline: Timeline) -> Runs:
    pieces = subtract(timeline.usable, timeline.events)
    return _runs(pieces, lengths(pieces), timeline.usable)


def _apneas(timeline: Timeline) -> Runs:
    event, _ = overlapping_pairs(timeline.events, timeline.usable)
    pieces = intersect(timeline.events, timeline.usable)
    share_seen = lengths(pieces) / lengths(timeline.events)[event]
    return _runs(pieces, timeline.durations[event] * share_seen, timeline.usable)


class Histogram:
    """Runs gathered on a fine grid of lengths, so that a fit costs the same for any size of cohort.

    Each run is split between its two nearest grid points in the shares that keep its length, which
    moves a fitted time constant by less than one part in a thousand.
    """

    def __init__(self, runs: Runs) -> None:
        below = np.searchsorted(_GRID, runs.length, side="right") - 1
        upper_share = (runs.length - _GRID[below]) / np.diff(_GRID)[below]
        codes, row = np.unique(np.append(_encode(below, runs), _encode(below + 1, runs)), return_inverse=True)
        column = np.tile(np.arange(len(below)), 2)
        self._shares = sparse.csr_array((np.concatenate([1 - upper_share, upper_share]), (row, column)))
        point, onset_seen, end_seen = _decode(codes)
        self._cells = _GRID[point], onset_seen, end_seen

    def runs(self, weight: np.ndarray) -> Runs:
        """The grid as runs, given how many times each original run counts."""
        return Runs(*self._cells, self._shares @ weight)

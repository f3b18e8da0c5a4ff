"""When patients had sepsis, and which moments are therefore cases, controls or neither."""

import logging
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from hcts.durations import DAY, WEEK, to_seconds
from hcts.errors import HctsError
from hcts.screening.labels import (
    ABSENT,
    AFTER_EVENT,
    CASE,
    CENSORED,
    CONTROL,
    OUTSIDE_SPAN,
    UNLABELLED,
    Labels,
    event_distances,
    followup_ends,
    label_intervals,
)
from hcts.screening.outcomes import OutcomeOptions, read_outcomes
from hcts.sepsis.cultures import episodes_from_cultures
from hcts.sepsis.records import Records
from hcts.tables import TableSource, match_ids, table_name
from hcts.wording import listing

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rule:
    """How moments are labelled. Lengths are seconds, and may be given as durations such as `24h`.

    Attributes:
        horizon: A moment is a case if sepsis follows within this time.
        blackout: Moments this soon after sepsis are left out, and raise no alert.
        minimum_age: Younger moments are left out, and earlier sepsis is not late-onset.
    """

    horizon: float = DAY
    blackout: float = WEEK
    minimum_age: float = 3 * DAY

    def __post_init__(self) -> None:
        for name, duration in vars(self).items():
            object.__setattr__(self, name, to_seconds(duration))
        if self.horizon == 0:
            raise HctsError("The horizon must be longer than zero.")


@dataclass(frozen=True)
class OutcomeTables:
    """Either ready `events`, or `cultures` with `antibiotics`.

    Attributes:
        events: `patient` and `time` of each episode; an empty time for a patient without any.
        cultures: `patient`, `time` and `positive` of each blood culture.
        antibiotics: `patient`, `start` and `end` of each course.
        exclude: `patient`, `start` and `end` of stretches, such as other illnesses, that are no controls.
        absent_are_controls: Patients whom `events` lacks had no sepsis. Otherwise they are left out.
    """

    events: TableSource | None = None
    cultures: TableSource | None = None
    antibiotics: TableSource | None = None
    exclude: TableSource | None = None
    absent_are_controls: bool = False

    def __post_init__(self) -> None:
        given = tuple(table is not None for table in (self.events, self.cultures, self.antibiotics))
        if given not in [(True, False, False), (False, True, True)]:
            raise HctsError("Give either --events, or both --cultures and --antibiotics.")

    @property
    def sources(self) -> list[TableSource | None]:
        return [self.events, self.cultures, self.antibiotics, self.exclude]


@dataclass(frozen=True)
class Episodes:
    """A cohort's sepsis. Patients are positions in `records.ids`, and -1 for those without recordings.

    Attributes:
        table: `patient` (the id), `number` (the position), `time`, and the source's other columns.
        known: Whether each patient's outcome is known.
        followup: `number`, `start` and `end` of the stretches in which it is, if they are limited.
        excluded: Likewise, the stretches that are no controls.
    """

    records: Records = field(repr=False)
    rule: Rule
    table: pd.DataFrame
    known: np.ndarray
    followup: pd.DataFrame | None = None
    excluded: pd.DataFrame | None = None

    def label(self, patient: np.ndarray, time: np.ndarray) -> Labels:
        """A case lies in (sepsis - horizon, sepsis]. The blackout wins where the two overlap."""
        until, since = event_distances(
            patient, time, self.table["number"], self.table["time"], inclusive=True
        )
        state = np.where(until < self.rule.horizon, CASE, CONTROL).astype(np.int8)
        if (spans := self.excluded) is not None:
            number, start, end = spans.T.to_numpy()
            inside = label_intervals(patient, time, time, number, start, end, np.full(len(spans), True))
            state[(inside.state == CASE) & (state == CONTROL)] = UNLABELLED
        if (spans := self.followup) is not None:
            state[followup_ends(patient, time, *spans.T.to_numpy()) < time] = CENSORED
        state[since <= self.rule.blackout] = AFTER_EVENT
        if self.rule.minimum_age:
            state[~(time - self.records.births()[patient] >= self.rule.minimum_age)] = OUTSIDE_SPAN
        state[~self.known[patient]] = ABSENT
        return Labels(state, until)

    def countable(self) -> pd.DataFrame:
        """The episodes that a model could be asked to detect: not too young, nor in another's blackout."""
        table = self.table.sort_values(["patient", "time"])
        table = table[~(table.groupby("patient")["time"].diff() <= self.rule.blackout)]
        if self.rule.minimum_age:
            age = table["time"] - self.records.births(pd.Index(table["patient"]))
            table = table[~(age < self.rule.minimum_age)]
        return table


def read_episodes(records: Records, tables: OutcomeTables, rule: Rule) -> Episodes:
    known, followup, excluded = np.full(len(records.ids), True), None, None
    if tables.events is None:
        assert tables.cultures is not None and tables.antibiotics is not None
        table = episodes_from_cultures(records, tables.cultures, tables.antibiotics, rule.minimum_age)
    else:
        table, limits = _ready_events(records, tables.events)
        followup = (
            _numbered_spans(records, limits) if limits[["start", "end"]].notna().any(axis=None) else None
        )
        if not tables.absent_are_controls:
            known = records.ids.isin(limits["patient"])
    if table.empty:
        source = next(source for source in tables.sources if source is not None)
        raise HctsError(f"{table_name(source)} has no episode of sepsis.")
    table = table.assign(number=records.ids.get_indexer(table["patient"]))
    if tables.exclude is not None:
        excluded = _numbered_spans(records, records.read(tables.exclude, "start", "end"))
    if rule.minimum_age and (unborn := np.isnan(records.births())).any():
        log.warning("Left out, since their time of birth is unknown: %s.", listing(records.ids[unborn], 10))
    if not known.all():
        log.warning(
            "Left out, since the table of events lacks them (--absent-are-controls keeps them): %s.",
            listing(records.ids[~known], 10),
        )
    return Episodes(records, rule, table, known, followup, excluded)


def _ready_events(records: Records, source: TableSource) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that are events, and for every row its patient and any limits of follow-up."""
    options: dict[str, Any] = {"horizon": DAY, **records.time_options}
    outcomes = read_outcomes(source, OutcomeOptions(**options))
    patient = match_ids(outcomes.patients, records.ids)
    time, start, end = (
        outcomes.times(role, records.clock) for role in ("time", "followup_start", "followup_end")
    )
    events = outcomes.table.assign(patient=patient, time=time).dropna(subset="time")
    limits = pd.DataFrame({"patient": patient, "start": start, "end": end})
    return events.drop_duplicates(["patient", "time"]), limits


def _numbered_spans(records: Records, spans: pd.DataFrame) -> pd.DataFrame:
    return spans.assign(number=records.ids.get_indexer(spans["patient"]))[["number", "start", "end"]]

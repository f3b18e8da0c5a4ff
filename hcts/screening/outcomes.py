"""Outcome tables: event times, labels per patient, or labelled intervals."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hcts.durations import Duration, to_seconds
from hcts.errors import HctsError
from hcts.readers import Clock
from hcts.screening.labels import UNLABELLED, Labels, followup_ends, label_events, label_intervals
from hcts.tables import TableSource, find_column, match_ids, parse_times, read_table, table_name, truth_values
from hcts.wording import listing, spell_duration

Kind = Literal["events", "patients", "intervals"]

_COMPARISON = re.compile(r"\s*([<>]=?)\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*")
_OPERATORS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


@dataclass(frozen=True)
class OutcomeOptions:
    """How to read an outcome table. Columns that are not named are found by their usual names.

    Attributes:
        horizon: For event times: a window is a case if an event follows its end within this time.
        blackout: Windows within this time after an event are left out. By default that is all later
            windows if no patient has two events, and otherwise only the window that holds the event.
        positive: Which labels are cases: a value such as `died`, or a comparison such as `<=7.05`.
        absent_are_controls: Count the patients whom the table lacks as controls, not as unknown.
    """

    horizon: Duration | None = None
    blackout: Duration | None = None
    positive: str | None = None
    absent_are_controls: bool = False
    patient_column: str | None = None
    time_column: str | None = None
    label_column: str | None = None
    start_column: str | None = None
    end_column: str | None = None
    followup_end_column: str | None = None
    time_unit: str | None = None
    timezone: str | None = None
    date_order: str | None = None


@dataclass(frozen=True)
class Outcomes:
    """A table whose kind is known. `columns` gives its column for each role, such as `patient` or `time`."""

    table: pd.DataFrame
    kind: Kind
    columns: dict[str, Any]
    options: OutcomeOptions

    @property
    def name(self) -> str:
        return table_name(self.table)

    @property
    def patients(self) -> pd.Series:
        return self.table[self.columns["patient"]]

    @property
    def horizon(self) -> float:
        return to_seconds(self.options.horizon or 0)

    def matched(self, known: pd.Index) -> Self:
        """The same outcomes, with ids spelled as those that are `known`."""
        table = self.table.copy()
        table[self.columns["patient"]] = match_ids(self.patients, known)
        return replace(self, table=table)

    def blackout(self, clock: Clock | None) -> float:
        """After an event that no patient has twice, such as death, nobody is at risk of it any longer."""
        if self.options.blackout is not None:
            return to_seconds(self.options.blackout)
        events = pd.DataFrame({"patient": self.patients, "time": self.times("time", clock)}).dropna()
        return 0.0 if events.drop_duplicates()["patient"].duplicated().any() else np.inf

    def times(self, role: str, clock: Clock | None) -> np.ndarray:
        column = self.columns.get(role)
        if column is None or self.table[column].isna().all():
            return np.full(len(self.table), np.nan)
        options = self.options
        return parse_times(
            self.table[column], clock, options.time_unit, options.timezone, options.date_order
        ).seconds

    def label(self, patient: ArrayLike, start: np.ndarray, end: np.ndarray, clock: Clock | None) -> Labels:
        """The labels of windows, whose times are seconds on `clock`."""
        if self.kind == "events":
            events = self.times("time", clock)
            if np.isnan(events).all():
                raise HctsError(f"{self.name} has no events: column {self.columns['time']} is empty.")
            stretches = self.times("followup_start", clock), self.times("followup_end", clock)
            followed = followup_ends(patient, start, self.patients, *stretches)
            return label_events(
                patient, start, end, self.patients, events, self.horizon, self.blackout(clock), followed
            )

        labels = binary_labels(self.table[self.columns["label"]], self.options.positive)
        if self.kind == "patients":
            by_patient = per_patient(labels, self.patients)
            return Labels.without_events(by_patient.reindex(patient).fillna(UNLABELLED).to_numpy())

        opens, closes = self.times("start", clock), self.times("end", clock)
        known = labels.notna().to_numpy() & ~(np.isnan(opens) & np.isnan(closes))
        if (wrong := known & ~(closes >= opens)).any():
            raise HctsError(
                f"{self.name} has an interval that lacks a start or an end, or ends before it starts, "
                f"for patient {self.patients[wrong].iloc[0]}."
            )
        return label_intervals(
            patient, start, end, self.patients[known], opens[known], closes[known], labels[known]
        )

    def describe(self, what: str) -> str:
        """What a case is, in words, for an outcome called `what`."""
        if self.kind == "events":
            return f"{what} within {spell_duration(self.horizon)}"
        return what

    @property
    def default_name(self) -> str:
        if self.kind == "events":
            return "the event"
        column, positive = str(self.columns["label"]), self.options.positive
        if positive is not None:
            comparison = _COMPARISON.fullmatch(str(positive))
            return " ".join([column, *(comparison.groups() if comparison else ("=", str(positive)))])
        return column if self.options.label_column else "the outcome"


def read_outcomes(
    source: TableSource, options: OutcomeOptions, text: tuple[str | None, ...] = ()
) -> Outcomes:
    """Read a table and find its kind. The columns named in `text` are kept as text."""
    table = read_table(source, text=[options.patient_column, *text])

    def column(role: str, required: bool = False) -> Any:
        return find_column(table, role, getattr(options, f"{role}_column", None), required)

    columns = {"patient": column("patient", True)}
    if table.empty:
        raise HctsError(f"{table_name(table)} has no rows.")
    if table[columns["patient"]].isna().any():
        raise HctsError(f"{table_name(table)} has a row without a patient.")
    kind = _kind_of(table, options, column)
    required, optional = {
        "events": (["time"], ["followup_start", "followup_end"]),
        "patients": (["label"], []),
        "intervals": (["start", "end", "label"], []),
    }[kind]
    columns |= {role: column(role, True) for role in required} | {role: column(role) for role in optional}
    if kind == "events" and (label := column("label")) is not None:
        # A survival table gives everybody a time, and says in another column who had the event.
        flags = binary_labels(table[label], options.positive)
        censored = (flags != 1) & table[columns["time"]].notna()
        if censored.any() and options.label_column is None:
            raise HctsError(
                f"{table_name(table)} has times on rows whose {label} is not positive; empty those cells, "
                f"or give --label-column {label} if they are the ends of follow-up."
            )
        if columns["followup_end"] is None and censored.any():
            columns["followup_end"] = "end of follow-up"
            table["end of follow-up"] = table[columns["time"]].where(flags == 0)
        table[columns["time"]] = table[columns["time"]].where(flags == 1)
        table, columns["label"] = table[flags.notna() | ~censored], label
    return Outcomes(table, kind, columns, options)


def _kind_of(table: pd.DataFrame, options: OutcomeOptions, column: Callable[[str], Any]) -> Kind:
    name = table_name(table)
    if options.horizon is not None:
        if to_seconds(options.horizon) == 0:
            raise HctsError("The horizon must be longer than zero.")
        if column("time") is None and column("label") is not None:
            raise HctsError(
                f"{name} has labels and no time column, so --horizon does not apply; leave it out."
            )
        return "events"
    if column("label") is None or options.time_column:
        if column("time") is not None:
            raise HctsError(
                f"{name} has event times, so give --horizon, such as 7d: how far ahead to predict."
            )
        raise HctsError(
            f"{name} has neither a time nor a label column among {listing(map(str, table.columns))}; "
            "name one with --time-column or --label-column."
        )
    if options.blackout is not None:
        raise HctsError("--blackout applies only to event times, with --horizon.")
    return "patients" if column("start") is None and column("end") is None else "intervals"


def binary_labels(column: pd.Series, positive: str | None = None) -> pd.Series:
    """1 for a case, 0 for a control and NaN for an empty cell."""
    where = f"Column {column.name} of {table_name(column)}"
    text = column.dropna().map(_spelling)
    text = text[text != ""]
    comparison = _COMPARISON.fullmatch(str(positive))
    if comparison:
        numbers = pd.to_numeric(text, errors="coerce")
        if numbers.isna().any():
            raise HctsError(f"{where} holds {text[numbers.isna()].iloc[0]!r}, which is not a number.")
        labels = _OPERATORS[comparison[1]](numbers, float(comparison[2]))
    elif positive is not None:
        labels = text == _spelling(positive)
        if not labels.any():
            raise HctsError(f"{where} holds {listing(text.unique(), 6)}, and never {positive}.")
    else:
        labels = truth_values(text)
        if labels.isna().any():
            raise HctsError(
                f"{where} holds {listing(text.unique(), 6)} instead of 0 and 1; "
                "say which are cases with --positive, as a value or as a comparison such as '>0'."
            )
    return labels.astype(float).reindex(column.index).rename(column.name)


def _spelling(value: object) -> str:
    return re.sub(r"^(-?\d+)\.0+$", r"\1", str(value).strip().lower())


def per_patient(column: pd.Series, patient: pd.Series) -> pd.Series:
    """Each patient's one value in a column that may repeat it, or leave it empty, on other rows."""
    grouped = column.groupby(patient.to_numpy())
    if (differs := grouped.nunique() > 1).any():
        raise HctsError(
            f"{table_name(patient)} gives patient {differs.idxmax()} different values of {column.name}."
        )
    return grouped.first()

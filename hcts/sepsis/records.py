"""A cohort's windows, with whatever is known of each patient."""

import logging
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hcts.errors import HctsError
from hcts.readers import Clock
from hcts.screening.covariates import PatientFacts
from hcts.screening.windows import WindowKeys
from hcts.sepsis.hourly import Hours
from hcts.tables import TableSource, find_column, has_column, match_ids, parse_times, read_table, table_name
from hcts.wording import listing

log = logging.getLogger(__name__)

_BIRTH_COLUMNS = ("birth", "birth_time", "birth_date", "date_of_birth", "dob")


class Records:
    """Windows in order of patient, then time.

    Args:
        frame: The windows' keys, coverage and features.
        name: What to call it in a message.
        patients: A table with a row per patient.
        **time_options: How to read the times of other tables: `time_unit`, `timezone`, `date_order`.

    Attributes:
        ids: The patients' ids, sorted.
        patient: Each window's position in `ids`.
        end: The end of each window, in seconds on `clock`.
    """

    def __init__(self, frame: pd.DataFrame, name: str, patients: TableSource | None, **time_options: Any):
        is_typed = "end" in frame and pd.api.types.is_string_dtype(frame.get("patient"))
        keys = WindowKeys.of(frame, name, from_store=is_typed and frame["end"].dtype.kind == "f")
        if keys.clock is None:
            raise HctsError(f"{name} needs the time of each window, in columns start and end.")
        self.name, self.ids, self.clock, self.time_options = name, keys.ids, keys.clock, time_options
        self.frame, self.patient, self.end = frame, keys.patient, keys.end
        if not self._steps_forward():
            order = np.lexsort((keys.end, keys.patient))
            self.frame, self.patient, self.end = frame.iloc[order], keys.patient[order], keys.end[order]
            if not self._steps_forward():
                raise HctsError(f"{name} has two rows for one patient and time.")
        self.frame = self.frame.reset_index(drop=True)
        self.patients_table = None if patients is None else read_table(patients)

    def _steps_forward(self) -> bool:
        turn = np.diff(self.patient)
        return bool(((turn > 0) | ((turn == 0) & (np.diff(self.end) > 0))).all())

    def only(self, patients: np.ndarray) -> "Records":
        """The records of the patients whom this mask picks."""
        return Records(
            self.frame[patients[self.patient]], self.name, self.patients_table, **self.time_options
        )

    @cached_property
    def hours(self) -> Hours:
        return Hours.of(self.patient, self.end)

    @cached_property
    def first_rows(self) -> np.ndarray:
        """The row at which each patient begins, and then the number of rows."""
        return np.searchsorted(self.patient, np.arange(len(self.ids) + 1))

    def column_of(self, *names: str) -> str | None:
        """The first of these names that the table of patients has as a column."""
        if (table := self.patients_table) is None:
            return None
        return next((name for name in names if has_column(table, name)), None)

    def fact(self, name: str, ids: pd.Index | None = None) -> pd.Series:
        """A column of the table of patients, for these ids or else for those with windows."""
        if self.patients_table is None:
            raise HctsError(f"Give a table with each patient's {name} with --patients.")
        facts = PatientFacts(self.ids if ids is None else self.ids.union(ids))
        facts.add(self.patients_table)
        return facts.column(name).reindex(self.ids if ids is None else ids)

    @property
    def knows_births(self) -> bool:
        return self.column_of(*_BIRTH_COLUMNS) is not None

    @property
    def knows_ages(self) -> bool:
        return self.clock is Clock.SECONDS or self.knows_births

    def births(self, ids: pd.Index | None = None) -> np.ndarray:
        """The time of each birth. Elapsed times count from birth, unless the table of patients says else."""
        if not self.knows_ages:
            raise HctsError(
                "The recordings have calendar times, so ages are unknown; give --patients a table with a "
                "column birth, or train with --minimum-age 0."
            )
        if (column := self.column_of(*_BIRTH_COLUMNS)) is None:
            return np.zeros(len(self.ids if ids is None else ids))
        return self.times(self.fact(column, ids))

    def times(self, column: pd.Series) -> np.ndarray:
        """A table's column as seconds on the recordings' clock, NaN where empty."""
        if column.isna().all():
            return np.full(len(column), np.nan)
        return parse_times(column, self.clock, **self.time_options).seconds

    def read(self, source: TableSource, *roles: str) -> pd.DataFrame:
        """A table whose `patient` is matched and whose `roles` are seconds, less rows without any time."""
        table = read_table(source)
        found = {role: find_column(table, role) for role in ("patient", *roles)}
        columns = {role: self.times(table[found[role]]) for role in roles}
        table = table.drop(columns=list(found.values())).assign(patient=table[found["patient"]], **columns)
        table = table.dropna(subset=list(roles), how="all").reset_index(drop=True)
        if (incomplete := table[list(found)].isna().any(axis=1)).any():
            raise HctsError(
                f"{table_name(table)} needs {listing(found)} in every row, but {incomplete.sum():,} lack one."
            )
        if "end" in roles and (backwards := table["end"] < table["start"]).any():
            raise HctsError(
                f"{table_name(table)} has a row that ends before it starts, "
                f"for patient {table['patient'][backwards].iloc[0]}."
            )
        table["patient"] = match_ids(table["patient"], self.ids)
        if len(table) and not table["patient"].isin(self.ids).any():
            log.warning(
                "No patient of %s (%s) is among those with recordings (%s).",
                table_name(table),
                listing(table["patient"].unique(), 3),
                listing(self.ids, 3),
            )
        return table

"""Facts about patients, such as birth weight or hospital, and their coding for a model."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from hcts.errors import HctsError, suggestion
from hcts.screening.outcomes import per_patient
from hcts.tables import TableSource, find_column, has_column, match_ids, read_table, table_name
from hcts.wording import listing

MOST_LEVELS = 20

# For each covariate: None if it is a number, or else its levels, of which the first is the reference.
Coding = dict[str, list[str] | None]


def as_names(names: str | Iterable[str] | None) -> list[str]:
    given = names.split(",") if isinstance(names, str) else names or []
    return list(dict.fromkeys(name.strip() for name in given if name.strip()))


class PatientFacts:
    """Looks columns up in tables that have a value for each patient."""

    def __init__(self, patients: pd.Index) -> None:
        self._patients = patients
        self._tables: list[tuple[pd.DataFrame, pd.Series]] = []

    def add(self, source: TableSource, patient_column: str | None = None, text: str | None = None) -> None:
        table = read_table(source, text=[patient_column, text])
        named = patient_column if has_column(table, patient_column) else None
        ids = match_ids(table[find_column(table, "patient", named)], self._patients)
        if not ids.isin(self._patients).any():
            raise HctsError(
                f"No patient of {table_name(table)} ({listing(ids.dropna().unique(), 3)}) "
                f"is among those with recordings ({listing(self._patients, 3)})."
            )
        self._tables.append((table, ids))

    def has(self, name: str) -> bool:
        return any(has_column(table, name) for table, _ in self._tables)

    def column(self, name: str) -> pd.Series:
        """The values in the order of the patients, from the first table that has this column."""
        for table, ids in self._tables:
            if has_column(table, name):
                return per_patient(table[find_column(table, name, name)], ids).reindex(self._patients)
        known = [str(column) for table, _ in self._tables for column in table.columns]
        names = " or ".join(table_name(table) for table, _ in self._tables)
        raise HctsError(f"There is no column {name} in {names}{suggestion(name, known)}")

    def columns(self, names: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame({name: self.column(name) for name in names}, self._patients)


def choose_coding(covariates: pd.DataFrame) -> Coding:
    coding: Coding = {}
    for name, column in covariates.items():
        if column.isna().all():
            raise HctsError(f"The covariate {name} is empty for every patient.")
        if pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "boolean"):
            coding[name] = None
            continue
        coding[name] = levels = sorted(column.dropna().astype(str).unique())
        words = [level for level in levels if np.isnan(pd.to_numeric(level, errors="coerce"))]
        if len(levels) > MOST_LEVELS or len(words) < len(levels) / 2:
            raise HctsError(
                f"The covariate {name} is neither all numbers nor up to {MOST_LEVELS} categories: "
                f"it holds {listing(words or levels, 3)}."
            )
    return coding


def encode(covariates: pd.DataFrame, coding: Coding) -> pd.DataFrame:
    """Numbers as they are, and a column of 0 and 1 for each level but the first. Empty cells are NaN."""
    terms = {}
    for name, levels in coding.items():
        column = covariates[name]
        if levels is None:
            terms[name] = pd.to_numeric(column, errors="coerce").astype(float)
            understood = terms[name].notna()
        else:
            text = column.astype(str)
            terms |= {
                f"{name} = {level}": (text == level).astype(float).mask(column.isna()) for level in levels[1:]
            }
            understood = text.isin(levels)
        if len(strange := column[column.notna() & ~understood]):
            expected = "numbers" if levels is None else listing(levels)
            raise HctsError(
                f"The covariate {name} holds {strange.iloc[0]!r}, but the model knows only {expected}."
            )
    return pd.DataFrame(terms, covariates.index)

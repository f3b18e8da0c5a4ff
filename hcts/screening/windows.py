"""Whose each row of a feature table is, and when."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from hcts.errors import HctsError
from hcts.readers import Clock
from hcts.tables import parse_times, read_table

_ROUNDING = 1e-6  # seconds


def signals_of(feature: str, signals: Sequence[str]) -> list[str]:
    """The one or two of `signals` from which a column such as `HR_SpO2__xcorr_max` was computed."""
    prefix = feature.partition("__")[0]
    pairs = ([first, second] for first in signals for second in signals if f"{first}_{second}" == prefix)
    return [prefix] if prefix in signals else next(pairs, [])


@dataclass(frozen=True)
class WindowKeys:
    """`patient` numbers the sorted `ids`. Times are seconds on `clock`; without times they count rows."""

    ids: pd.Index
    patient: np.ndarray
    start: np.ndarray
    end: np.ndarray
    clock: Clock | None

    @classmethod
    def of(cls, keys: pd.DataFrame, name: str, from_store: bool) -> Self:
        if "patient" not in keys:
            raise HctsError(f"{name} has no patient column.")
        patients = keys["patient"] if from_store else read_table(keys[["patient"]].assign(row=1))["patient"]
        patient, ids = pd.factorize(patients, sort=True)
        if "start" not in keys:
            start = end = pd.Series(patient).groupby(patient).cumcount().to_numpy(float)
            clock = None
        elif from_store and Clock.of(keys["start"]) is Clock.SECONDS:
            start, end, clock = keys["start"].to_numpy(), keys["end"].to_numpy(), Clock.SECONDS
        else:
            start, clock = parse_times(keys["start"])
            end = parse_times(keys["end"], clock).seconds if "end" in keys else start
        if (patient < 0).any() or np.isnan(start + end).any():
            raise HctsError(f"{name} has a row without a patient or a time.")
        return cls(pd.Index(ids), patient, start, end, clock)

    def since_first(self) -> np.ndarray:
        """The time from the start of the patient's record to the end of each window."""
        return self.end - pd.Series(self.start).groupby(self.patient).transform("min").to_numpy()

    def within(self, first: float | None, last: float | None) -> np.ndarray:
        """Whether each window lies wholly in the `first`, and in the `last`, seconds of its record."""
        inside = np.ones(len(self.patient), bool)
        if first is not None:
            inside &= self.since_first() <= first + _ROUNDING
        if last is not None:
            finish = pd.Series(self.end).groupby(self.patient).transform("max").to_numpy()
            inside &= finish - self.start <= last + _ROUNDING
        return inside

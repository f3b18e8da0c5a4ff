"""What a model looks at, and the simpler models that it is compared with."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hcts.durations import DAY
from hcts.engine import LEAST_COVERAGE
from hcts.screening.covariates import Coding, choose_coding, encode
from hcts.screening.windows import signals_of
from hcts.sepsis.heartbeats import CHARACTERISTICS
from hcts.sepsis.records import Records

# The paper's nine. The SD divides by n - 1, the moment ratios by n, and a Gaussian's kurtosis is 3.
POWS = [
    *(f"HR__{name}" for name in ("standard_deviation", "skewness", "kurtosis")),
    *(f"SpO2__{name}" for name in ("mean", "standard_deviation", "skewness", "kurtosis")),
    *(f"HR_SpO2__xcorr_{name}" for name in ("max", "min")),
]
AGE = "days_of_age"
HRC = "hrc"
MEANINGS = {
    "logistic": "logistic regression on splines, pruned",
    "xgboost": "gradient-boosted trees",
    "forest": "a random forest",
    "network": "a neural network",
    "hr_only": "the predictors of heart rate alone",
    "spo2_only": "the predictors of SpO2 alone",
    "demographics": "demographics and age, without vital signs",
    "with_demographics": "all predictors, with demographics and age",
    "pulse_rate": "the oximeter's pulse rate in place of the ECG's heart rate",
    "hrc": "heart rate characteristics of beat intervals, trained here; not the published index",
}


@dataclass(frozen=True)
class Predictors:
    """Columns of the windows, then facts about the patient, then perhaps the age at the window's end."""

    columns: list[str] = field(default_factory=list)
    covariates: Coding = field(default_factory=dict)
    age: bool = False

    @property
    def names(self) -> list[str]:
        coded = encode(pd.DataFrame(columns=list(self.covariates), dtype=float), self.covariates)
        return [*self.columns, *coded, *[AGE] * self.age]

    @property
    def needs_beats(self) -> bool:
        return not CHARACTERISTICS.keys().isdisjoint(self.columns)

    def absent_from(self, records: Records) -> list[str]:
        """What these predictors need and the records lack."""
        columns = [name for name in self.columns if name not in records.frame]
        facts = [name for name in self.covariates if not records.column_of(name)]
        if self.age and not records.knows_ages:
            facts.append("birth")
        beats = ["--beat-times"] if columns and self.needs_beats else columns
        return [*beats, *(f"{name} in --patients" for name in facts)]

    def matrix(self, records: Records) -> np.ndarray:
        """A float32 row for each window, with NaN for what is missing."""
        columns = [records.frame[name].to_numpy(np.float32) for name in self.columns]
        if self.covariates:
            facts = pd.DataFrame({name: records.fact(name) for name in self.covariates})
            columns += list(encode(facts, self.covariates).to_numpy(np.float32).T[:, records.patient])
        if self.age:
            columns.append((records.end - records.births()[records.patient]) / DAY)
        return np.array(columns, np.float32).T

    def usable(self, records: Records) -> np.ndarray:
        """Whether each window has at least half of every signal that the predictors draw on."""
        frame, usable = records.frame, np.full(len(records.end), True)
        signals = [name.removesuffix("_coverage") for name in frame.filter(regex="_coverage$")]
        needed = {signal for name in self.columns for signal in signals_of(name, signals)}
        for signal in needed:
            usable &= frame[f"{signal}_coverage"].to_numpy() >= LEAST_COVERAGE
        if self.columns and not needed:
            usable = frame[self.columns].notna().any(axis=1).to_numpy()
        return usable


def with_pulse_rate(columns: list[str]) -> list[str]:
    """The same features, of the oximeter's pulse rate in place of the ECG's heart rate."""
    parts = (name.partition("__") for name in columns)
    return [
        "_".join("PR" if signal == "HR" else signal for signal in prefix.split("_")) + mark + feature
        for prefix, mark, feature in parts
    ]


def comparators(main: Predictors, records: Records, demographics: list[str] | None) -> dict[str, Predictors]:
    """Those of the paper's comparators for which there are data, and which differ from the main model."""
    found = {
        f"{signal.lower()}_only": Predictors(
            [name for name in main.columns if name.startswith(f"{signal}__")]
        )
        for signal in ("HR", "SpO2")
    }
    facts = demographics or filter(
        None, [records.column_of("birth_weight"), records.column_of("sex", "male")]
    )
    coding = choose_coding(pd.DataFrame({name: records.fact(name) for name in facts}))
    if coding:
        found["demographics"] = Predictors([], coding, records.knows_ages)
        found["with_demographics"] = Predictors(main.columns, coding, records.knows_ages)
    for name, columns in [("pulse_rate", with_pulse_rate(main.columns)), (HRC, list(CHARACTERISTICS))]:
        if set(columns) <= set(records.frame):
            found[name] = Predictors(columns)
    return {name: other for name, other in found.items() if other.names and other != main}

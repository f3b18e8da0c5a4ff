"""The clinical tables of a simulated cohort. Times are seconds since birth."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hcts.durations import DAY, HOUR, MINUTE, WEEK
from hcts.simulation.infants import Infant
from hcts.simulation.vital_signs import STRETCH, wander

_ORGANISMS = ("CoNS", "Gram-negative", "Gram-positive")
_SCORE_STEP = 15 * MINUTE

Rows = Iterator[tuple[Any, ...]]


def _patients(infant: Infant) -> Rows:
    yield (
        f"site_{infant.site + 1}",
        infant.gestational_age,
        infant.birth_weight,
        int(infant.male),
        infant.apgar5,
        int(infant.ventilated),
    )


def _deaths(infant: Infant) -> Rows:
    yield infant.end if infant.died else None, infant.end


def _died(infant: Infant) -> Rows:
    yield (int(infant.died),)


def _last_week(infant: Infant) -> Rows:
    turn = max(infant.end - WEEK, 0) if infant.died else infant.end
    if turn > 0:
        yield 0, turn, 0
    if infant.died:
        yield turn, infant.end, 1


def _sepsis(infant: Infant) -> Rows:
    yield infant.sepsis, infant.end


def _bradycardias(infant: Infant) -> Rows:
    offsets = infant.bradycardias()
    times = (STRETCH * np.arange(len(offsets)) + offsets)[np.isfinite(offsets)]
    for time in times.tolist() or [None]:
        yield time, infant.end


def _workups(infant: Infant) -> Iterator[tuple[float, str | None, float]]:
    """The time, organism and days of antibiotics of each blood culture. Only one can be sepsis."""
    rng = infant.rng(2)
    if rng.random() < 0.5 and infant.end > HOUR:
        # At birth. A positive would disqualify sepsis in the week after it.
        is_positive = rng.random() < 0.1 and (infant.sepsis is None or infant.sepsis > HOUR + WEEK)
        yield HOUR, "Gram-positive" if is_positive else None, 2
    if infant.sepsis is not None:
        organism = str(rng.choice(_ORGANISMS))
        yield infant.sepsis, organism, 7
        if rng.random() < 0.3 and infant.sepsis + 2 * DAY < infant.end:
            yield infant.sepsis + 2 * DAY, organism, 0  # a repeat within the episode
    scare = MINUTE * round(rng.uniform(0.2, 1) * infant.end / MINUTE)
    if scare > 4.5 * DAY and (infant.sepsis is None or abs(scare - infant.sepsis) > 10 * DAY):
        yield scare, "CoNS" if rng.random() < 0.15 else None, 2  # negative, or a contaminant


def _cultures(infant: Infant) -> Rows:
    for time, organism, _ in sorted(_workups(infant), key=lambda workup: workup[0]):
        yield time, int(organism is not None), organism


def _antibiotics(infant: Infant) -> Rows:
    yield from sorted((time + HOUR, time + HOUR + days * DAY) for time, _, days in _workups(infant) if days)


def _risk_scores(infant: Infant) -> Rows:
    """A fold risk for the week after sepsis. It is drawn for the purpose, not computed from the signals."""
    if infant.sepsis is None:
        return
    rng = infant.rng(3)
    times = np.arange(infant.sepsis, min(infant.sepsis + WEEK, infant.end), _SCORE_STEP)
    recovery = np.exp((infant.sepsis - times) / (2 * DAY))
    severity = infant.effect * (0.5 * recovery + 0.35 * infant.ventilated + 0.3 * infant.died)
    scores = np.exp(severity + 0.5 * wander(rng, times.shape, 0.97)).round(2)
    kept = rng.random(len(times)) > 0.01
    yield from zip(times[kept].tolist(), scores[kept].tolist())


# Each table's rows for one infant, its columns after `patient`, and what it holds.
TABLES = {
    "patients": (
        _patients,
        ["site", "gestational_age", "birth_weight", "male", "apgar5", "ventilated"],
        "site and demographics",
    ),
    "deaths": (_deaths, ["time", "followup_end"], "the time of death, empty for survivors"),
    "died": (_died, ["label"], "death as one label per patient"),
    "last_week": (_last_week, ["start", "end", "label"], "death as intervals: 1 in the last week of life"),
    "sepsis": (_sepsis, ["time", "followup_end"], "the time of late-onset sepsis, empty for none"),
    "bradycardias": (_bradycardias, ["time", "followup_end"], "bradycardias with desaturation"),
    "cultures": (_cultures, ["time", "positive", "organism"], "blood cultures"),
    "antibiotics": (_antibiotics, ["start", "end"], "courses of antibiotics, as prescribed"),
    "risk_scores": (_risk_scores, ["time", "score"], "a risk score for the week after sepsis"),
}


def build_table(name: str, infants: Sequence[Infant]) -> pd.DataFrame:
    """One of `TABLES`, with its times as floats that are NaN where there is none."""
    rows_of, columns, _ = TABLES[name]
    rows = [(infant.patient, *row) for infant in infants for row in rows_of(infant)]
    table = pd.DataFrame(rows, columns=["patient", *columns])
    return table.astype(dict.fromkeys({"time", "start", "end", "followup_end"} & set(columns), float))

"""The labelled windows of a study: features joined to outcomes, with an account of what was left out."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hcts.clustering import FeatureTable
from hcts.durations import Duration, to_seconds
from hcts.errors import HctsError
from hcts.readers.names import role_of, spelled_as
from hcts.resampling import sample_rows
from hcts.screening.covariates import Coding, PatientFacts, as_names, choose_coding, encode
from hcts.screening.folds import unit_codes
from hcts.screening.labels import ABSENT, CASE, CONTROL, LEFT_OUT, NOT_SAMPLED, OUTSIDE_SPAN, Labels
from hcts.screening.nuisances import nuisance_table
from hcts.screening.outcomes import OutcomeOptions, Outcomes, read_outcomes
from hcts.screening.windows import WindowKeys, signals_of
from hcts.simulation import are_simulated
from hcts.tables import TableSource
from hcts.wording import listing, spell_duration

log = logging.getLogger(__name__)

BASELINE_FEATURES = ("mean", "standard_deviation")
_MOST_VALUES, _MOST_WINDOWS = 500_000_000, 1_000_000  # 2 GB of features
_FEWEST_UNITS = 10
_MEAN_OR_SD = re.compile(
    r"(?:[^_]+__|(?:hr|spo2|pr|fhr)[._ ])?(?:mean|standard_deviation|sd|std)", re.IGNORECASE
)
_ROW_NUMBERS = re.compile(
    r"|index|level_0|row|row_?(id|no|number)|Unnamed: \d+|__index_level_\d+__", re.IGNORECASE
)


@dataclass(frozen=True)
class CohortOptions:
    """Which windows to use, and what else is known of the patients.

    Attributes:
        group: A column, such as a subject or a hospital, whose patients stay together in the folds.
        covariates: Columns to add to the model, such as birth weight.
        patients: A table with a row per patient, for the group and covariates if the outcomes lack them.
        baseline: The features of the baseline model; by default each signal's mean and SD.
        first: Use only this much of the start of each record.
        last: Use only this much of the end of each record.
        sample: `daily` uses one random window for each patient and day.
        max_windows: Beyond this many a sample is used; by default, as many as fit in 2 GB.
    """

    group: str | None = None
    covariates: str | Iterable[str] | None = None
    patients: TableSource | None = None
    baseline: str | Iterable[str] | None = None
    first: Duration | None = None
    last: Duration | None = None
    sample: str | None = None
    max_windows: int | None = None

    def __post_init__(self) -> None:
        if self.sample not in (None, "daily"):
            raise HctsError(f"--sample can only be daily, not {self.sample!r}.")
        if self.max_windows is not None and self.max_windows < 100:
            raise HctsError("--max-windows must be at least 100.")

    @property
    def span(self) -> tuple[float | None, float | None]:
        first, last = (None if limit is None else to_seconds(limit) for limit in (self.first, self.last))
        return first, last


@dataclass(frozen=True)
class Cohort:
    """Arrays and frames have one entry for each window in use, whose row in `table` is in `rows`."""

    table: FeatureTable
    outcomes: Outcomes
    features: list[str]
    rows: np.ndarray
    values: np.ndarray
    y: np.ndarray
    lead: np.ndarray  # seconds to the next event
    weight: np.ndarray  # so that each patient counts once, or a sample stands for all windows
    patient: np.ndarray  # numbers from 0, in the order of `ids`
    ids: pd.Index
    group: np.ndarray  # what a fold must not split
    nuisances: pd.DataFrame
    baseline: pd.DataFrame
    covariates: pd.DataFrame
    coding: Coding
    events: int  # the independent cases, or controls if those are fewer
    accounting: pd.DataFrame
    without_outcome: list[str]
    without_windows: list[str]
    notes: list[str]

    @property
    def per_patient(self) -> bool:
        return self.outcomes.kind == "patients"

    @cached_property
    def prefixes(self) -> list[str]:
        """Each feature's signal or pair of signals; empty where its name does not say."""
        signal_of = dict(zip(self.table.features, self.table.signals))
        return [signal_of[name] for name in self.features]

    @property
    def simulated(self) -> bool:
        return are_simulated(self.ids)

    @property
    def unit(self) -> np.ndarray:
        """What is resampled: the group, unless there are too few of them, as with hospitals."""
        return self.group if self.group.max() + 1 >= min(_FEWEST_UNITS, len(self.ids)) else self.patient


def build_cohort(
    table: FeatureTable, source: TableSource, reading: OutcomeOptions, options: CohortOptions, seed: int
) -> Cohort:
    windows = WindowKeys.of(table.keys, table.name, table.store is not None)
    outcomes = read_outcomes(source, reading, text=(options.group,)).matched(windows.ids)
    without_outcome, without_windows = _unmatched(table, windows, outcomes)
    state, lead = _label(table, windows, outcomes, options, seed)
    _require_both_classes(table, outcomes, state)
    notes = _rules(windows, outcomes, options)

    features, labelled = _without_answers(table, outcomes, options, notes), state >= CONTROL
    limit = options.max_windows or min(_MOST_VALUES // len(features), _MOST_WINDOWS)
    rows, weight = _sample(state, windows.patient if outcomes.kind == "patients" else None, limit, seed)
    if len(rows) < labelled.sum():
        _keep_only(state, rows)
        notes.append(
            f"To fit in memory, a random sample of {len(rows):,} of the {labelled.sum():,} labelled windows "
            "was used, weighted to stand for all of them."
        )
    else:
        notes.append(f"All {len(rows):,} labelled windows were read into memory.")

    numbers, patient = np.unique(windows.patient[rows], return_inverse=True)
    ids, y = windows.ids[numbers], state[rows] == CASE
    group, covariates = _patient_facts(table, outcomes, options, ids)
    coding, values = choose_coding(covariates), table.matrix(features, rows)
    return Cohort(
        table=table,
        outcomes=outcomes,
        features=features,
        rows=rows,
        values=values,
        y=y,
        lead=lead[rows],
        weight=weight,
        patient=patient,
        ids=ids,
        group=group[patient],
        nuisances=nuisance_table(table.keys, windows, labelled, rows, values, outcomes.kind == "patients"),
        baseline=_baseline(table, features, rows, options),
        covariates=encode(covariates, coding).iloc[patient].reset_index(drop=True),
        coding=coding,
        events=_count_events(outcomes, patient, y, (windows.end + lead)[rows]),
        accounting=_account(state, windows.patient),
        without_outcome=without_outcome,
        without_windows=without_windows,
        notes=notes,
    )


def _unmatched(table: FeatureTable, windows: WindowKeys, outcomes: Outcomes) -> tuple[list[str], list[str]]:
    listed = pd.Index(outcomes.patients.unique())
    without_outcome, without_windows = windows.ids.difference(listed), listed.difference(windows.ids)
    if len(without_windows) == len(listed):
        raise HctsError(
            f"No patient of {outcomes.name} ({listing(listed, 3)}) matches one of {table.name} "
            f"({listing(windows.ids, 3)})."
        )
    fate = "counted as controls" if outcomes.options.absent_are_controls else "left out"
    if len(without_outcome):
        log.warning("Not in %s, so %s: %s.", outcomes.name, fate, listing(without_outcome, 100))
    if len(without_windows):
        log.warning("In %s but not in %s: %s.", outcomes.name, table.name, listing(without_windows, 100))
    return without_outcome.tolist(), without_windows.tolist()


def _label(
    table: FeatureTable, windows: WindowKeys, outcomes: Outcomes, options: CohortOptions, seed: int
) -> Labels:
    if windows.clock is None and (outcomes.kind != "patients" or options.span != (None, None)):
        raise HctsError(f"{table.name} has no start or time column, so only whole patients can be labelled.")
    patient = pd.Categorical.from_codes(windows.patient, windows.ids)
    state, lead = outcomes.label(patient, windows.start, windows.end, windows.clock)
    absent = ~windows.ids.isin(outcomes.patients)[windows.patient]
    state[absent] = CONTROL if outcomes.options.absent_are_controls else ABSENT
    state[(state >= CONTROL) & ~windows.within(*options.span)] = OUTSIDE_SPAN
    if options.sample:
        _keep_only(state, table.daily_sample(seed))
    return Labels(state, lead)


def _keep_only(state: np.ndarray, sample: np.ndarray) -> None:
    others = state >= CONTROL
    others[sample] = False
    state[others] = NOT_SAMPLED


def _require_both_classes(table: FeatureTable, outcomes: Outcomes, state: np.ndarray) -> None:
    cases, controls = (state == CASE).any(), (state == CONTROL).any()
    if cases and controls:
        return
    if (state == OUTSIDE_SPAN).any() and not (cases or controls):
        cause = "--first or --last is shorter than a window"
    elif not cases and outcomes.kind == "events":
        cause = f"none ends in the {spell_duration(outcomes.horizon)} before an event; check the times' units"
    elif not cases:
        cause = "none has a positive label"
    elif (state == ABSENT).any():
        cause = "all are cases (if the table lists only those, give --absent-are-controls)"
    else:
        reasons = [reason for code, reason in LEFT_OUT.items() if (state == code).any()]
        cause = "all are cases" + (f", or left out ({'; '.join(reasons)})" if reasons else "")
    raise HctsError(f"{outcomes.name} gives the windows of {table.name} only one class: {cause}.")


def _rules(windows: WindowKeys, outcomes: Outcomes, options: CohortOptions) -> list[str]:
    """How the windows were labelled and chosen, in sentences."""
    if outcomes.kind == "events":
        blackout = outcomes.blackout(windows.clock)
        after = "later windows" if np.isinf(blackout) else f"the {spell_duration(blackout)} after it"
        rules = [
            f"A window is a case if an event follows its end within {spell_duration(outcomes.horizon)}.",
            f"The window that holds an event was left out{f', and so were {after}' if blackout else ''}.",
        ]
    elif outcomes.kind == "patients":
        rules = ["Each patient has one label and counts once, with the average score of all their windows."]
    else:
        rules = ["A window takes the label that covers over half of it."]
    for end, limit in zip(("first", "last"), options.span):
        rules += [f"Only the {end} {spell_duration(limit)} of each record were used."] if limit else []
    return rules + ["One random window was used for each patient and day."] * bool(options.sample)


def _without_answers(
    table: FeatureTable, outcomes: Outcomes, options: CohortOptions, notes: list[str]
) -> list[str]:
    """The features, less the columns of a user's table that hold the outcome, the groups or row numbers."""
    if table.store:
        return table.features
    taken = [*outcomes.columns.values(), options.group, *as_names(options.covariates)]
    plain = [name for name in table.features if "__" not in name.strip("_")]
    banned = {name for wanted in filter(None, taken) for name in spelled_as(plain, str(wanted))}
    banned |= {
        n for n in plain if role_of(n) in ("patient", "label", "followup_end") or _ROW_NUMBERS.fullmatch(n)
    }
    if banned:
        notes.append(f"These columns were not taken as features: {listing(sorted(banned))}.")
        log.info(notes[-1])
    if len(banned) == len(table.features):
        raise HctsError(f"{table.name} has no features.")
    return [name for name in table.features if name not in banned]


def _sample(
    state: np.ndarray, patient: np.ndarray | None, limit: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """At most about `limit` labelled rows, and their weights. Rare cases and short records are kept whole."""
    labelled = np.flatnonzero(state >= CONTROL)
    stratum = state if patient is None else patient
    members = list(pd.Series(labelled).groupby(stratum[labelled]).indices.values())
    sizes = np.sort([len(places) for places in members])
    # The size to which the large strata are cut, once the smaller ones have taken what they need.
    fair = (limit - np.cumsum(sizes) + sizes) // np.arange(len(sizes), 0, -1)
    cap = max(1, fair[np.argmax(fair < sizes)]) if len(labelled) > limit else len(labelled)
    generator = np.random.default_rng(seed)
    rows = labelled[np.sort(np.concatenate([sample_rows(places, cap, generator) for places in members]))]
    stands_for = np.bincount(state[labelled])[state[rows]] if patient is None else 1
    return rows, stands_for / np.bincount(stratum[rows])[stratum[rows]]


def _patient_facts(
    table: FeatureTable, outcomes: Outcomes, options: CohortOptions, ids: pd.Index
) -> tuple[np.ndarray, pd.DataFrame]:
    """Each patient's group number, and covariates."""
    names, facts = as_names(options.covariates), PatientFacts(ids)
    wanted = [*names, *filter(None, [options.group])]
    answers = [str(column) for role, column in outcomes.columns.items() if column and role != "patient"]
    for name in names:
        if spelled_as(answers, name):
            raise HctsError(f"{name} defines the outcome, so it cannot be a covariate.")
    if options.patients is not None:
        facts.add(options.patients, outcomes.options.patient_column, options.group)
    if wanted:
        facts.add(outcomes.table, outcomes.columns["patient"])
    if not table.store and not all(map(facts.has, wanted)):
        facts.add(table.origin, text=options.group)
    if options.group is None:
        return np.arange(len(ids)), facts.columns(names)
    groups = facts.column(options.group)
    if groups.isna().any():
        raise HctsError(f"These patients have no {options.group}: {listing(ids[groups.isna()], 10)}.")
    return unit_codes(groups), facts.columns(names)


def _baseline(
    table: FeatureTable, features: list[str], rows: np.ndarray, options: CohortOptions
) -> pd.DataFrame:
    """The mean and SD of the screened signals, computed from a store's inputs if it lacks them."""
    if options.baseline is not None:
        names = table.select(options.baseline)
    elif table.store is None:
        names = list(filter(_MEAN_OR_SD.fullmatch, table.select(None)))
    else:
        used = {signal for name in features for signal in signals_of(name, table.store.signals)}
        signals = [signal for signal in table.store.signals if signal in used]
        names = [f"{signal}__{feature}" for signal in signals for feature in BASELINE_FEATURES]
        if not set(names) <= set(table.store.features):
            from hcts.extraction import recompute

            try:
                return recompute(table.store, names, rows)[names].reset_index(drop=True)
            except HctsError as error:
                log.info("The store lacks the mean and SD, and they could not be computed: %s", error)
                names = []
    return pd.DataFrame(table.matrix(names, rows) if names else None, range(len(rows)), names)


def _count_events(outcomes: Outcomes, patient: np.ndarray, y: np.ndarray, event_time: np.ndarray) -> int:
    if outcomes.kind == "events":
        return len(np.unique(np.column_stack([patient[y], event_time[y].round(3)]), axis=0))
    return min(len(np.unique(patient[y])), len(np.unique(patient[~y])))


def _account(state: np.ndarray, patient: np.ndarray) -> pd.DataFrame:
    names = {CASE: "cases", CONTROL: "controls"} | {
        code: f"left out: {why}" for code, why in LEFT_OUT.items()
    }
    counts = pd.Series(patient).groupby(state).agg(["size", "nunique"]).sort_index(ascending=False)
    return counts.set_axis(["windows", "patients"], axis=1).rename(index=names).reset_index(names="group")

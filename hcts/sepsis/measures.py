"""How well one site's hourly fold risks tell, and foretell, sepsis. Each function gives a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from hcts.durations import HOUR
from hcts.screening.labels import CASE
from hcts.screening.logistic import fit_logistic
from hcts.screening.metrics import PairedAucs, lift
from hcts.sepsis.model import safe_logit
from hcts.sepsis.timeline import Timeline

_HOURS = np.arange(-96, 73)  # from the event
_TESTED = np.arange(-48, 1)
_LAG = 24
_FLAGGED = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
_PERCENTILES = np.concatenate([np.arange(1, 99), [99, 99.5, 99.9]])
_MOST_EXACT = 50
_FEWEST_RESAMPLED = 5  # patients with cases; resampling fewer gives intervals that are far too narrow


def aucs(
    timeline: Timeline,
    scores: Mapping[str, np.ndarray],
    reference: str,
    resamples: int,
    seed: int,
    among: np.ndarray | bool = True,
) -> pd.DataFrame:
    """Each model's AUC and its `gain` over the reference, on the hours that both score."""
    alike: dict[bytes, tuple[np.ndarray, list[str]]] = {}
    for name, score in scores.items():
        hours = timeline.judged(score, scores[reference]) & among
        alike.setdefault(hours.tobytes(), (hours, []))[1].append(name)
    rows: dict[str, tuple[Any, ...]] = {}
    for hours, names in alike.values():
        y, patient = timeline.state[hours] == CASE, timeline.patient[hours]
        estimates: dict[str, Any] = dict.fromkeys(names, (np.nan,) * 6)
        if y.any() and not y.all():
            paired = PairedAucs(
                y, {name: scores[name][hours] for name in [reference, *names]}, patient, resamples, seed
            )
            estimates = {name: (*paired.auc(name), *paired.gain(name, reference)) for name in names}
        if len(np.unique(patient[y])) < _FEWEST_RESAMPLED:
            estimates = {name: np.where([1, 0, 0] * 2, values, np.nan) for name, values in estimates.items()}
        sizes = len(np.unique(patient)), timeline.episodes_among(hours), len(y)
        rows |= {name: (name, *estimates[name], *sizes) for name in names}
    columns = [
        "model",
        "auc",
        "low",
        "high",
        "gain",
        "gain_low",
        "gain_high",
        "patients",
        "episodes",
        "hours",
    ]
    return pd.DataFrame([rows[name] for name in scores], columns=columns)


def calibration_summary(y: np.ndarray, risk: np.ndarray, patient: np.ndarray) -> pd.DataFrame:
    """Observed over expected cases, and the slope on the logit, with intervals by patient."""
    observed, expected = np.bincount(patient, y), np.bincount(patient, risk)
    ratio = observed.sum() / expected.sum()
    spread = np.exp(1.96 * np.linalg.norm(observed - ratio * expected) / observed.sum())
    fit = fit_logistic(safe_logit(risk)[:, None], y, patient)
    slope, margin = fit.coefficients[0], 1.96 * fit.standard_errors[0]
    row = {"ratio": ratio, "ratio_low": ratio / spread, "ratio_high": ratio * spread}
    return pd.DataFrame([row | {"slope": slope, "slope_low": slope - margin, "slope_high": slope + margin}])


def predictiveness(fold_risk: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"percentile": _PERCENTILES, "fold_risk": np.percentile(fold_risk, _PERCENTILES)})


def lifts(y: np.ndarray, fold_risk: np.ndarray) -> pd.DataFrame:
    """What flagging each `share` of the hours, from the highest risk down, achieves."""
    return pd.DataFrame([lift(y, fold_risk, share) for share in _FLAGGED])


def course(timeline: Timeline, score: np.ndarray, events: pd.DataFrame) -> pd.DataFrame:
    """The mean score at each `hour` from the events, with its 95% interval. Each patient counts once.

    `p` is from a two-sided signed-rank test against the same episode 24 hours earlier, `rise` is the median
    change, and `p_adjusted` allows for all the hours tested, by Holm's method.
    """
    around = np.full((len(events), len(_HOURS)), np.nan)
    for row, (patient, time) in enumerate(zip(events["number"], events["time"])):
        own = slice(*np.searchsorted(timeline.patient, [patient, patient + 1]))
        place = np.ceil((timeline.time[own] - time) / HOUR).astype(int) - _HOURS[0]
        inside = (place >= 0) & (place < len(_HOURS))
        around[row, place[inside]] = score[own][inside]
    by_episode, patients = pd.DataFrame(around, columns=_HOURS), events["number"].to_numpy()
    levels = by_episode.groupby(patients).mean()
    rises = (by_episode - by_episode.shift(_LAG, axis=1))[_TESTED].groupby(patients).mean()
    p = pd.Series([_signed_rank(rises[hour].dropna().to_numpy()) for hour in _TESTED], _TESTED, float)
    mean, margin = levels.mean(), 1.96 * levels.sem()
    columns = {"fold_risk": mean, "low": mean - margin, "high": mean + margin, "patients": levels.count()}
    tests = {"rise": rises.median(), "p": p, "p_adjusted": _holm(p)}
    return pd.DataFrame(columns | tests).rename_axis("hour").reset_index()


def _signed_rank(differences: np.ndarray) -> float:
    differences = differences[differences != 0]
    if len(differences) == 0:
        return np.nan
    return float(
        wilcoxon(differences, method="exact" if len(differences) <= _MOST_EXACT else "asymptotic").pvalue
    )


def _holm(p: pd.Series) -> pd.Series:
    ordered = p.dropna().sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1)


def rising_since(course: pd.DataFrame) -> float:
    """How many hours before the event an unbroken, significant rise begins; NaN if there is none."""
    tested = course.dropna(subset="p_adjusted")[::-1]
    unbroken = ((tested["p_adjusted"] < 0.05) & (tested["rise"] > 0)).cummin()
    return float(-tested["hour"][unbroken].min())


def summed_ranks(importance: pd.DataFrame) -> pd.DataFrame:
    """The predictors, most important first, by their rank within each model, summed over models and sites."""
    rank = importance.groupby(["site", "model"])["auc_lost"].rank(ascending=False)
    total = rank.groupby(importance["predictor"], sort=False).sum().sort_values(kind="stable")
    return total.rename("summed_rank").reset_index()

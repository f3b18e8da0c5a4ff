"""Cross-validation by patient on the training site, whose held-out scores fix the later steps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from hcts.durations import HOUR
from hcts.errors import HctsError
from hcts.parallel import Workers
from hcts.screening.folds import assign_folds
from hcts.screening.labels import CASE, CONTROL
from hcts.screening.metrics import auc
from hcts.sepsis.classifier import Classifier, take, thin_controls
from hcts.sepsis.episodes import Episodes
from hcts.sepsis.hourly import trailing_means, usual_spacing
from hcts.sepsis.learners import Rows, Tuning
from hcts.sepsis.model import Recalibration
from hcts.sepsis.predictors import Predictors
from hcts.sepsis.timeline import Timeline, choose_threshold

HRC_SMOOTHING = 12 * HOUR
_SPANS = HOUR * np.arange(1, 13)
_NO_FOLD = -1


class Validated(NamedTuple):
    """A classifier of all the patients, and what follows from the held-out `fold_risk` of each hour."""

    classifier: Classifier
    span: float
    recalibration: Recalibration
    fold_risk: np.ndarray
    auc: float
    smoothing: pd.DataFrame
    importance: pd.DataFrame


class TrainingSite:
    """Labelled windows and hours, in folds that every model shares."""

    def __init__(self, episodes: Episodes, folds: int, seed: int) -> None:
        self.records = records = episodes.records
        self.rule, self.folds, self.timeline = episodes.rule, folds, Timeline.of(episodes)
        self.spacing = usual_spacing(records.patient, records.end)
        state = episodes.label(records.patient, records.end).state
        self.labelled, self.y = state >= CONTROL, state == CASE
        if not self.y.any():
            raise HctsError(
                f"None of {len(episodes.table):,} episodes of sepsis has a window before it; check that the "
                "tables have the recordings' patients and clock, and that --minimum-age suits the cohort."
            )
        patient = records.patient[self.labelled]
        # A patient without a label is in no training rows, so any fold may score them.
        fold_of_patient = np.zeros(len(records.ids), np.int16)
        fold_of_patient[patient] = assign_folds(patient, self.y[self.labelled], folds, seed)
        self.fold = fold_of_patient[records.patient]

    def validate(
        self,
        kind: str,
        predictors: Predictors,
        tuning: Tuning,
        span: float | None,
        pool: Workers,
        advance: Callable[[float], None],
    ) -> Validated:
        """Without a `span` of smoothing, the one with the best AUC is taken."""
        records = self.records
        x, usable = predictors.matrix(records), predictors.usable(records)
        risk, losses = np.full(len(x), np.nan), np.empty((self.folds, x.shape[1]))

        def fit_without(fold: int) -> Classifier:
            rows = np.flatnonzero(usable & self.labelled & (self.fold != fold))
            if self.y[rows].all() or not self.y[rows].any():
                raise HctsError("Too few patients with sepsis have these predictors for every fold to learn.")
            kept, thinning = thin_controls(records.patient[rows], records.end[rows], self.y[rows])
            rows = rows[kept]
            classifier = Classifier.fit(
                kind, Rows(take(x, rows), self.y[rows], records.patient[rows]), thinning, tuning
            )
            if fold != _NO_FOLD:
                held = np.flatnonzero(usable & (self.fold == fold))
                risk[held] = classifier.risk(x, held)
                held = held[self.labelled[held]]
                losses[fold] = classifier.auc_losses(x, held, self.y[held], tuning.seed, 1 / self.folds)
            advance(1)
            return classifier

        for classifier in pool.map(fit_without, [*range(self.folds), _NO_FOLD]):
            final = classifier
        smoothing = self._search(risk)
        if span is None:
            span = HOUR * float(smoothing["hours"][smoothing["auc"].fillna(0).idxmax()])
        smoothed = self._smooth(risk, span)
        judged = self.timeline.judged(smoothed)
        y = self.timeline.state[judged] == CASE
        if y.all() or not y.any():
            raise HctsError("No hour before sepsis has half of the windows to average; shorten --smoothing.")
        recalibration = Recalibration.fit(smoothed[judged], y)
        importance = pd.DataFrame({"predictor": predictors.names, "auc_lost": pd.DataFrame(losses).mean()})
        fold_risk = recalibration.fold_risk(smoothed)
        return Validated(
            final, span, recalibration, fold_risk, auc(y, smoothed[judged]), smoothing, importance
        )

    def threshold(self, fold_risk: np.ndarray, false_alerts: float) -> float:
        return choose_threshold(self.timeline.alert_curve(fold_risk, self.spacing), false_alerts)

    def _smooth(self, risk: np.ndarray, span: float) -> np.ndarray:
        records = self.records
        return trailing_means(records.hours, records.patient, records.end, risk, span, self.spacing)

    def _search(self, risk: np.ndarray) -> pd.DataFrame:
        """The AUC for each span, on the hours that all of them can score."""
        smoothed = [self._smooth(risk, span) for span in _SPANS]
        judged = self.timeline.judged(*smoothed)
        y = self.timeline.state[judged] == CASE
        aucs = [auc(y, scores[judged]) if y.any() else np.nan for scores in smoothed]
        return pd.DataFrame({"hours": _SPANS / HOUR, "auc": aucs})

"""The risk of one window: thinning the controls, preparing the predictors, and undoing the thinning."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hcts.screening.metrics import auc
from hcts.screening.preparation import Preparation
from hcts.sepsis.hourly import Hours
from hcts.sepsis.learners import LEARNERS, Learner, Rows, Tuning

_ROWS_AT_ONCE = 16_384
_PERMUTED_CASES, _PERMUTED_CONTROLS = 2000, 6000


def thin_controls(patient: np.ndarray, end: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """The rows of all cases and of each hour's last control, and how many controls one stands for."""
    controls = np.flatnonzero(~y)
    hourly = controls[Hours.of(patient[controls], end[controls]).last]
    return np.sort(np.concatenate([np.flatnonzero(y), hourly])), len(controls) / max(len(hourly), 1)


@dataclass(frozen=True)
class Classifier:
    """`learner` saw one control in `thinning`, so its odds are that many times too high."""

    preparation: Preparation
    learner: Learner
    thinning: float

    @classmethod
    def fit(cls, kind: str, rows: Rows, thinning: float, tuning: Tuning) -> Self:
        preparation = Preparation.fit(rows.x)
        return cls(
            preparation, LEARNERS[kind].fit(rows._replace(x=preparation.transform(rows.x)), tuning), thinning
        )

    def risk(self, x: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """The risk of these rows of `x`, by default all, at the true prevalence."""
        rows = np.arange(len(x)) if rows is None else rows
        thinned = np.empty(len(rows))
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            block = slice(first, first + _ROWS_AT_ONCE)
            thinned[block] = self.learner.predict(self.preparation.transform(take(x, rows[block])))
        return thinned / (thinned + self.thinning * (1 - thinned))

    def auc_losses(
        self, x: np.ndarray, rows: np.ndarray, y: np.ndarray, seed: int, share: float = 1
    ) -> np.ndarray:
        """The AUC lost by shuffling each predictor among a sample of these `rows`, whose labels are `y`.

        The raw predictor is shuffled, so its spline terms move with it. `share` shrinks the sample.
        """
        generator = np.random.default_rng(seed)
        cases = generator.permutation(rows[y])[: round(share * _PERMUTED_CASES)]
        controls = generator.permutation(rows[~y])[: round(share * _PERMUTED_CONTROLS)]
        if not len(cases) or not len(controls):
            return np.full(x.shape[1], np.nan)
        sample = take(x, np.concatenate([cases, controls]))
        is_case = np.arange(len(sample)) < len(cases)
        # The sample is rich in cases, so the shuffled values come from all the rows.
        donors = take(x, generator.choice(rows, len(sample)))
        whole, losses = auc(is_case, self.risk(sample)), []
        for is_shuffled in np.eye(x.shape[1], dtype=bool):
            losses.append(whole - auc(is_case, self.risk(np.where(is_shuffled, donors, sample))))
        return np.array(losses)

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.learner.kind,
            "thinning": self.thinning,
            "preparation": self.preparation.to_json(),
            "learner": self.learner.to_json(),
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        preparation = Preparation.from_json(fields["preparation"])
        learner = LEARNERS[fields["kind"]].from_json(fields["learner"], len(preparation.fill))
        return cls(preparation, learner, float(fields["thinning"]))


def take(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """These rows, with each column contiguous."""
    return x.T.take(rows, axis=1).T

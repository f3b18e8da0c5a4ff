"""Labelled hours beside the episodes that they lead up to, and what alerts would achieve on them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from hcts.durations import DAY, HOUR
from hcts.screening.labels import CASE, CONTROL
from hcts.sepsis.episodes import Episodes
from hcts.sepsis.hourly import find_alerts

BEDS = 50
_THRESHOLDS = 60


@dataclass(frozen=True)
class Timeline:
    """Hours in order of patient, then time.

    Attributes:
        patient: Each hour's patient, by position among the records' ids.
        time: Its time.
        state: CASE, CONTROL, or negative if it is neither.
        episode: For a case, the row of `episodes` that it leads up to.
        episodes: All that count, whether or not anything was recorded before them.
    """

    patient: np.ndarray
    time: np.ndarray
    state: np.ndarray
    episode: np.ndarray
    episodes: pd.DataFrame

    @classmethod
    def of(cls, episodes: Episodes) -> Self:
        patient, time, _ = episodes.records.hours
        return cls.linking(patient, time, *episodes.label(patient, time), episodes.countable())

    @classmethod
    def linking(
        cls,
        patient: np.ndarray,
        time: np.ndarray,
        state: np.ndarray,
        lead: np.ndarray,
        episodes: pd.DataFrame,
    ) -> Self:
        """Link each case to the one of `episodes` (`number`, `time`) that lies `lead` ahead of it."""
        episodes = episodes.reset_index(drop=True)
        recorded, cases = episodes[episodes["number"] >= 0].drop_duplicates(["number", "time"]), state == CASE
        # To the millisecond, since a time and its lead need not add up exactly.
        keys = pd.MultiIndex.from_arrays([recorded["number"], recorded["time"].round(3)])
        found = keys.get_indexer(pd.MultiIndex.from_arrays([patient[cases], (time + lead)[cases].round(3)]))
        episode = np.full(len(time), -1)
        episode[cases] = np.append(recorded.index, -1)[found]
        return cls(patient, time, state, episode, episodes)

    def only(self, hours: np.ndarray, episodes: np.ndarray | pd.Series) -> Self:
        columns = self.patient, self.time, self.state, self.episode
        patient, time, state, episode = (column[hours] for column in columns)
        return type(self)(patient, time, state, episode, self.episodes[episodes])

    def judged(self, *scores: np.ndarray) -> np.ndarray:
        """Whether each hour is a case or a control, and has all of these scores."""
        return np.logical_and.reduce([self.state >= CONTROL, *(~np.isnan(score) for score in scores)])

    def episodes_among(self, hours: np.ndarray) -> int:
        """How many episodes these hours lead up to."""
        return int(np.count_nonzero(np.unique(self.episode[hours]) >= 0))

    def alert_curve(
        self, score: np.ndarray, spacing: float, thresholds: np.ndarray | None = None
    ) -> pd.DataFrame:
        """For each threshold, from the highest down: alerts a day in a full unit, and the share detected."""
        judged = self.judged(score)
        if thresholds is None:
            thresholds = np.quantile(score[judged], 1 - np.geomspace(2e-4, 0.7, _THRESHOLDS))
        days, with_data = judged.sum() * max(HOUR, spacing) / DAY, self.episodes_among(judged)
        rows = []
        for threshold in np.unique(thresholds)[::-1]:
            alerts = np.flatnonzero(find_alerts(self.patient, self.time, score, judged, threshold, spacing))
            detected = self.episodes_among(alerts)
            shares: list[tuple[Any, float]] = [
                (BEDS * len(alerts), days),
                (detected, with_data),
                (detected, len(self.episodes)),
                (np.count_nonzero(self.state[alerts] == CASE), len(alerts)),
            ]
            rows.append([threshold, *(part / whole if whole else np.nan for part, whole in shares)])
        columns = ["threshold", "alerts_a_day", "detected", "detected_of_all", "true_alerts"]
        return pd.DataFrame(rows, columns=columns, dtype=float)


def choose_threshold(curve: pd.DataFrame, false_alerts: float) -> float:
    """The highest threshold that detects most, of those above the first to raise too many false alerts.

    Far lower ones raise few alerts again, but only because scores stay above them.
    """
    false = curve["alerts_a_day"] * (1 - curve["true_alerts"])
    within = curve[false.cummax() <= false_alerts].fillna(0)
    return float(curve["threshold"][within["detected"].idxmax() if len(within) else 0])

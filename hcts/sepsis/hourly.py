"""From the risks of windows to one an hour, and from those to alerts. Nothing here looks ahead.

Rows are in order of patient, then time. Times are seconds.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from hcts.durations import DAY, HOUR
from hcts.kernels import kernel

LOCK_OUT = DAY
_ROUNDING = 1e-4


class Hours(NamedTuple):
    """The full hours up to which a patient has a window that ended in the hour before."""

    patient: np.ndarray
    time: np.ndarray
    last: np.ndarray  # the row of the latest such window

    @classmethod
    def of(cls, patient: np.ndarray, end: np.ndarray) -> Self:
        time = HOUR * np.ceil((end - _ROUNDING) / HOUR)
        last = np.flatnonzero((np.diff(patient, append=-1) != 0) | (np.diff(time, append=np.inf) != 0))
        return cls(patient[last], time[last], last)


def usual_spacing(patient: np.ndarray, end: np.ndarray) -> float:
    """The median time from one of a patient's windows to the next."""
    steps = np.diff(end)[np.diff(patient) == 0]
    return round(float(np.quantile(steps, 0.5, method="lower")), 3) if len(steps) else HOUR


def _gap(spacing: float) -> float:
    """Rows this far apart have an hour missing between them, which nothing may reach across."""
    return spacing + HOUR - _ROUNDING


def trailing_means(
    hours: Hours, patient: np.ndarray, end: np.ndarray, values: np.ndarray, span: float, spacing: float
) -> np.ndarray:
    """For each hour, the mean of the patient's values in the `span` up to it, back to any gap.

    It is NaN without a value in the last hour, or with under half of those that `spacing` would give.
    """
    least = max(1, math.ceil(span / spacing / 2 - _ROUNDING))
    ends, values, times = (np.array(array, float) for array in (end, values, hours.time))
    return _trailing_means(
        np.array(patient, np.int64), ends, values, hours.last, times, float(span), least, _gap(spacing)
    )


@kernel
def _trailing_means(
    patient: np.ndarray,
    end: np.ndarray,
    values: np.ndarray,
    last: np.ndarray,
    time: np.ndarray,
    span: float,
    least: int,
    gap: float,
) -> np.ndarray:
    means = np.full(len(last), np.nan)
    for hour in range(len(last)):
        total, count, row = 0.0, 0, last[hour]
        earliest, reach = time[hour] - span + _ROUNDING, time[hour] - HOUR + _ROUNDING
        while row >= 0 and patient[row] == patient[last[hour]] and end[row] > max(earliest, reach):
            if not np.isnan(values[row]):
                total, count, reach = total + values[row], count + 1, end[row] - gap
            row -= 1
        if count >= least:
            means[hour] = total / count
    return means


def find_alerts(
    patient: np.ndarray,
    time: np.ndarray,
    score: np.ndarray,
    allowed: np.ndarray,
    threshold: float,
    spacing: float,
) -> np.ndarray:
    """Whether an alert starts at each hour: the score rises to the threshold, and none did in the last day.

    A score that begins high, at the start of a record or after a gap, counts as rising. NaN is no score.
    """
    arrays = (
        np.array(patient, np.int64),
        np.array(time, float),
        np.array(score, float),
        np.array(allowed, bool),
    )
    return _find_alerts(*arrays, float(threshold), _gap(spacing))


@kernel
def _find_alerts(
    patient: np.ndarray,
    time: np.ndarray,
    score: np.ndarray,
    allowed: np.ndarray,
    threshold: float,
    gap: float,
) -> np.ndarray:
    alerts = np.zeros(len(score), np.bool_)
    last_high = last_alert = -np.inf
    for row in range(len(score)):
        if row == 0 or patient[row] != patient[row - 1]:
            last_high = last_alert = -np.inf
        if score[row] >= threshold:
            if allowed[row] and time[row] - last_high >= gap and time[row] - last_alert >= LOCK_OUT:
                alerts[row], last_alert = True, time[row]
            last_high = time[row]
        elif score[row] < threshold:
            last_high = -np.inf
    return alerts

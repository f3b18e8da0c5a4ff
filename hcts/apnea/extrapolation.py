"""The risk of at least one long event, extrapolated from a model."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hcts.apnea.model import BreathingModel, load_model
from hcts.errors import HctsError
from hcts.resampling import percentile_interval

DAYS = (1, 7, 30, 183, 365)
DURATIONS = (20, 30, 60, 90, 128, 180)


def risk(
    model: BreathingModel | str | Path,
    days: ArrayLike = DAYS,
    durations: ArrayLike = DURATIONS,
    *,
    events_per_day: float | None = None,
    as_published: bool = False,
) -> pd.DataFrame:
    """The chance of at least one event of each duration or more, within each number of days.

    With v events expected, of mean duration m and none under s seconds, it is
    1 - exp(-v exp(-(d - s) / (m - s))). The table has `days`, `duration`, `risk`, and the 95% limits
    `low` and `high`, which are NaN for a model without resamples.

    Args:
        model: A model, its JSON file, or `published`.
        days: The lengths of follow-up.
        durations: In seconds.
        events_per_day: A rate to use in place of the model's own.
        as_published: Leave out the shift by s, as the paper does. Small risks then come out about half.
    """
    model = load_model(model)
    shortest = model.shortest_duration
    span, duration = (grid.ravel().astype(float) for grid in np.meshgrid(days, durations, indexing="ij"))
    if not np.all(np.isfinite(span) & (span >= 0)) or not 0 <= (events_per_day or 0) < np.inf:
        raise HctsError("The days, and the events per day, must be numbers from 0 up.")
    if not np.all(duration >= shortest):
        raise HctsError(
            f"This model knows only events of {shortest:g} s or more, so no shorter duration has a risk."
        )
    if model.mean_duration <= shortest:
        raise HctsError(f"The mean duration must be over {shortest:g} s for a risk to be extrapolated.")

    rate, mean = np.vstack([[model.events_per_day, model.mean_duration], model.resamples]).T[:, :, None]
    expected = span * (rate if events_per_day is None else events_per_day)
    share_so_long = np.exp(
        -(duration - (0 if as_published else shortest)) / np.maximum(mean - shortest, 1e-9)
    )
    chance = -np.expm1(-expected * share_so_long)
    low, high = percentile_interval(chance[1:])
    return pd.DataFrame({"days": span, "duration": duration, "risk": chance[0], "low": low, "high": high})

"""Winsorising, imputing and squashing of predictors, learnt from training rows alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit


@dataclass(frozen=True)
class Preparation:
    """Clip each column to [`low`, `high`] and put `fill` for missing values.

    With a `centre` and a `scale`, then squash it to 1 / (1 + exp(-(x - centre) / scale)).
    """

    low: np.ndarray
    high: np.ndarray
    fill: np.ndarray
    centre: np.ndarray | None = None
    scale: np.ndarray | None = None

    @classmethod
    def fit(cls, x: ArrayLike, tail: float = 0.001, squash: bool = False) -> Self:
        """Clip at the quantiles `tail` and 1 - `tail`, fill with the median, and perhaps squash robustly."""
        x = np.asarray(x, float)
        limits = np.zeros((3, x.shape[1]))
        for number, column in enumerate(x.T):
            if len(measured := np.sort(column[np.isfinite(column)])):
                places = np.array([tail, 1 - tail, 0.5]) * (len(measured) - 1)
                limits[:, number] = np.interp(places, np.arange(len(measured)), measured)
        low, high, median = limits
        if not (squash and x.size):
            return cls(low, high, median)
        from hcts.clustering import RobustSigmoid  # brings scikit-learn, which scoring has no need of

        sigmoid = RobustSigmoid().fit(np.where(np.isfinite(x), x.clip(low, high), np.nan))
        varies = np.isfinite(sigmoid.scale_)
        return cls(
            low, high, median, np.where(varies, sigmoid.center_, median), np.where(varies, sigmoid.scale_, 1)
        )

    def transform(self, x: ArrayLike) -> np.ndarray:
        x = np.asarray(x, float)
        x = np.where(np.isfinite(x), x, self.fill).clip(self.low, self.high)
        return x if self.centre is None else expit((x - self.centre) / self.scale)

    def to_json(self) -> dict[str, list[float]]:
        return {name: values.tolist() for name, values in vars(self).items() if values is not None}

    @classmethod
    def from_json(cls, fields: dict[str, list[float]]) -> Self:
        return cls(**{name: np.array(values, float) for name, values in fields.items()})

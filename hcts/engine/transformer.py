"""The engine as a scikit-learn transformer."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from hcts.catalog import Selection, load_catalog
from hcts.durations import Duration
from hcts.engine.arrays import as_windows, compute, hashable, prepare
from hcts.errors import HctsError


class FeatureExtractor(TransformerMixin, BaseEstimator):
    """Turn windows into features, as `hcts.compute` does. It learns nothing from the data.

    `X` has the shape (n_windows, n_samples) or, to add the features of two signals to those of the first,
    (n_windows, 2, n_samples). Undefined features are NaN, so most models need an imputer after this step.

    Args:
        features: Sets, names, keywords or glob patterns. By default `nicu`, and those of `catalog`.
        period: The time between samples.
        catalog: A YAML file of your own operations.
        workers: The number of threads; by default, one for each core.
    """

    def __init__(
        self,
        features: Selection = None,
        *,
        period: Duration = "2s",
        catalog: str | os.PathLike[str] | None = None,
        workers: int | None = None,
    ) -> None:
        self.features = features
        self.period = period
        self.catalog = catalog
        self.workers = workers

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fix the list of features."""
        _, second = _signals(X)
        _, columns, _ = prepare(load_catalog(self.catalog), hashable(self.features), second is not None)
        self.feature_names_ = tuple(columns)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """A row of features for each window."""
        check_is_fitted(self)
        first, second = _signals(X)
        options: dict[str, Any] = {"period": self.period, "catalog": self.catalog, "workers": self.workers}
        values = compute(first, self.feature_names_, second=second, **options).to_numpy()
        # pandas lends its memory read-only, but nothing else holds this array.
        values.flags.writeable = True
        return values

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The name of each column that `transform` gives."""
        check_is_fitted(self)
        return np.array(self.feature_names_, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags


def _signals(X: Any) -> tuple[np.ndarray, np.ndarray | None]:
    if getattr(X, "ndim", None) != 3:
        return as_windows(X), None
    if X.shape[1] not in (1, 2):
        raise HctsError(f"X must hold one signal or two along its second axis, not {X.shape[1]}.")
    return as_windows(X[:, 0]), as_windows(X[:, 1]) if X.shape[1] == 2 else None

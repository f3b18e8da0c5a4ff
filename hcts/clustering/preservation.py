"""How much of the differences between windows a few features keep."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from hcts.clustering.pam import partition
from hcts.clustering.sigmoid import squashed
from hcts.parallel import Workers
from hcts.resampling import sample_rows

_SIZES = (1, 2, 3, 5, 10, 20, 30, 50)
_WINDOWS = 500  # which make 124,750 pairs
_RANDOM_SUBSETS = 20


def distance_preservation(
    values: np.ndarray, distance: np.ndarray, medoids: np.ndarray, seed: int, workers: int | None = None
) -> pd.DataFrame:
    """For these medoids, and for PAM's at other k, how well they stand for all the columns of `values`.

    Returns a row for each `k`. `medoids` is the squared correlation between the Euclidean distances of
    pairs of windows on all columns and on the medoids alone, after the sigmoid. `random`, `random_low`
    and `random_high` are its mean and range for random sets of k columns. `variance_explained` is the
    adjusted R-squared of the linear regression of all columns on the medoids.
    """
    rng, table = np.random.default_rng(seed), squashed(values)
    table -= table.mean(axis=0)
    windows = table[sample_rows(np.arange(len(table)), _WINDOWS, rng)]
    on_all = _standard_distances(windows)

    def preserved(columns: Iterable[int]) -> float:
        return float(on_all @ _standard_distances(windows[:, list(columns)])) ** 2

    def assess(k: int) -> dict[str, float]:
        chosen = medoids if k == len(medoids) else partition(distance, k).medoids
        draws = np.random.default_rng([seed, k])
        random = [preserved(draws.choice(len(distance), k, replace=False)) for _ in range(_RANDOM_SUBSETS)]
        return {
            "k": k,
            "medoids": preserved(chosen),
            "random": float(np.mean(random)),
            "random_low": min(random),
            "random_high": max(random),
            "variance_explained": _variance_explained(table, chosen),
        }

    with Workers(workers) as pool:
        return pd.DataFrame(
            pool.map(assess, sorted({len(medoids), *(k for k in _SIZES if k < len(distance))}))
        )


def _standard_distances(windows: np.ndarray) -> np.ndarray:
    """The distances of all distinct pairs, centred and of unit length; zeros if they are all equal."""
    products = windows @ windows.T
    squares = products.diagonal() + products.diagonal()[:, None] - 2 * products
    distances = np.sqrt(squareform(squares, checks=False).clip(0))
    distances -= distances.mean()
    return distances / (np.linalg.norm(distances) or 1)


def _variance_explained(centred: np.ndarray, predictors: np.ndarray) -> float:
    directions, strengths, _ = np.linalg.svd(centred[:, predictors], full_matrices=False)
    basis = directions[:, strengths > 1e-9 * strengths[0]]
    spare = len(centred) - 1 - basis.shape[1]
    if spare < 1:
        return np.nan
    unexplained = 1 - np.linalg.norm(basis.T @ centred) ** 2 / np.linalg.norm(centred) ** 2
    return float(1 - unexplained * (len(centred) - 1) / spare)

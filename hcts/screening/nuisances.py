"""What a recording gives away without any physiology: its gaps, its timing and its length."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hcts.screening.ranks import centred_ranks, sorted_keys
from hcts.screening.windows import WindowKeys

# A feature whose rank correlation with a nuisance is at least this strong is flagged.
TRACKING = 0.5
_ROWS, _PATIENTS, _ROWS_EACH = 2000, 400, 10


def nuisance_table(
    keys: pd.DataFrame,
    windows: WindowKeys,
    used: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    per_patient: bool,
) -> pd.DataFrame:
    """The nuisances of `rows`, whose features are `values`. `used` marks all windows that have a label."""
    columns = {}
    for name in keys.filter(regex="_(coverage|longest_gap)$"):
        column = keys[name].to_numpy(float)[rows]
        columns[name.replace("_", " ")] = np.log1p(column) if name.endswith("gap") else column
    if not columns:
        columns["share of features missing"] = (
            sum(~np.isfinite(column) for column in values.T) / values.shape[1]
        )
    if windows.clock is not None:
        columns["time since the start"] = np.log1p(windows.since_first()[rows].clip(min=0))
    if per_patient:
        patient = windows.patient[rows]
        columns["number of windows"] = np.log(np.bincount(windows.patient[used])[patient])
        if windows.clock is not None:
            times = pd.DataFrame({"start": windows.start[used], "end": windows.end[used]}).groupby(
                windows.patient[used]
            )
            columns["record length"] = np.log1p(
                (times["end"].max() - times["start"].min()).loc[patient].to_numpy()
            )
    return pd.DataFrame(columns)


def tracked_nuisances(
    values: np.ndarray, nuisances: pd.DataFrame, patient: np.ndarray | None, seed: int
) -> pd.DataFrame:
    """Each feature's strongest rank correlation with a nuisance, on a sample, and which one if it is strong.

    With `patient`, the correlation is that of the patients' mean ranks.
    """
    generator = np.random.default_rng(seed)
    rows = generator.permutation(len(values))
    if patient is None:
        rows = np.sort(rows[:_ROWS])
        group = np.arange(len(rows))
    else:
        early = pd.Series(rows).groupby(patient[rows]).cumcount().to_numpy() < _ROWS_EACH
        chosen = generator.permutation(patient.max() + 1)[:_PATIENTS]
        rows = np.sort(rows[early & np.isin(patient[rows], chosen)])
        group = np.unique(patient[rows], return_inverse=True)[1]
    averaging = csr_array((1 / np.bincount(group)[group], (np.arange(len(rows)), group)))

    def directions(features: np.ndarray) -> np.ndarray:
        ranks = centred_ranks(sorted_keys(features.take(rows, axis=1)))
        return _standardised(ranks if patient is None else ranks @ averaging)

    if patient is None:
        against = directions(nuisances.to_numpy().T).T
    else:
        # From all windows: a sample's mean time would differ by chance between records of one length.
        means = nuisances.rank().groupby(patient).mean().loc[np.unique(patient[rows])]
        against = _standardised(means.fillna(means.mean()).fillna(0).to_numpy().T).T
    blocks = range(0, values.shape[1], 64)
    correlations = np.vstack([directions(values.T[first : first + 64]) @ against for first in blocks])
    nearest = np.abs(correlations).argmax(axis=1)
    strongest = correlations[np.arange(len(nearest)), nearest]
    tracked = np.where(np.abs(strongest) >= TRACKING, nuisances.columns[nearest], "")
    return pd.DataFrame({"tracks_nuisance": tracked, "nuisance_correlation": strongest})


def _standardised(rows: np.ndarray) -> np.ndarray:
    """Rows whose dot products are correlations. A constant one becomes zero."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6)

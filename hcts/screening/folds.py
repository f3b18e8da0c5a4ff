"""Stratified folds that never split a patient."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hcts.errors import HctsError


def unit_codes(unit: ArrayLike) -> np.ndarray:
    """The numbers 0, 1, ... in place of ids, in the ids' order."""
    return pd.factorize(np.asarray(unit), sort=True)[0]


def assign_folds(
    unit: ArrayLike, y: ArrayLike, folds: int = 10, seed: int = 0, units: str = "patients"
) -> np.ndarray:
    """Each row's fold. A unit's rows stay together, and folds get like numbers of cases and of controls.

    `units` is what an error calls them.
    """
    codes, y = unit_codes(unit), np.asarray(y, bool)
    cases, controls = np.bincount(codes, y), np.bincount(codes, ~y)
    if folds < 2:
        raise HctsError(f"Cross-validation needs at least 2 folds, not {folds}.")
    for rows, kind in [(cases, "with"), (controls, "without")]:
        found = np.count_nonzero(rows)
        if found < folds:
            advice = f"; use --folds {found}" if found > 1 else ""
            raise HctsError(
                f"Too few {units} for {folds} folds: each fold needs data {kind} the outcome, "
                f"and only {found} can give it{advice}."
            )

    # Largest first, each to the fold that has least so far, which keeps the folds' event rates alike.
    shuffled = np.random.default_rng(seed).permutation(len(cases))
    order = shuffled[np.lexsort((-controls[shuffled], -cases[shuffled]))]
    fold_cases, fold_controls = np.zeros((2, folds))
    fold_of_unit = np.empty(len(cases), np.int64)
    for index in order:
        fold = fold_of_unit[index] = np.argmin(fold_cases if cases[index] else fold_controls)
        fold_cases[fold] += cases[index]
        fold_controls[fold] += controls[index]
    return fold_of_unit[codes]

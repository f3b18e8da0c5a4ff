"""Scores drawn from a known chain, and the share of intervals that cover its values."""

import numpy as np
import pandas as pd

from hcts.trajectories import analyze, entropy, passage_times

KNOWN = np.array(
    [[0.80, 0.17, 0.025, 0.005], [0.10, 0.78, 0.10, 0.02], [0.02, 0.23, 0.60, 0.15], [0.01, 0.03, 0.12, 0.84]]
)
STATIONARY = np.linalg.matrix_power(KNOWN, 1000)[0]


def draw_scores(seed, patients=140, matrix=KNOWN, first=0):
    """Up to 72 hours for each patient, with one score in twenty missing."""
    rng = np.random.default_rng(seed)
    states = [rng.choice(4, patients, p=STATIONARY)]
    for _ in range(144):
        states.append((rng.random((patients, 1)) > matrix.cumsum(axis=1)[states[-1], :-1]).sum(axis=1))
    slot, patient = np.indices((145, patients))
    kept = (slot <= rng.integers(20, 250, patients)) & ((rng.random(slot.shape) > 0.05) | (slot == 0))
    scores = np.array(states)[kept] + rng.random(kept.sum())
    return pd.DataFrame({"patient": first + patient[kept], "time": 1800 * slot[kept], "score": scores})


def coverage(seeds, patients, resamples):
    """For each kind of value, how often its 95% intervals hold the truth; and how often tests reject."""
    truths = {
        "transitions": KNOWN.ravel(),
        "passage_times": passage_times(KNOWN).ravel() / 2,
        "entropy": np.array(entropy(STATIONARY[:, None] * KNOWN)),
    }
    outcomes = {name: [] for name in [*truths, "checks", "differences"]}
    for seed in range(seeds):
        scores = draw_scores(seed, patients).assign(odd=lambda table: table.patient % 5 == 0)
        result = analyze(scores, strata="odd", resamples=resamples, seed=seed)
        for name, truth in truths.items():
            table = getattr(result.chain, name)()
            outcomes[name].append(((table.low <= truth) & (truth <= table.high))[truth > 0])
        outcomes["checks"].append(result.checks.p < 0.05)
        outcomes["differences"].append(result.differences.p < 0.05)
    return {name: np.mean(found, axis=0) for name, found in outcomes.items()}

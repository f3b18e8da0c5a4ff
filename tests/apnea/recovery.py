"""Whether fits to events simulated from the paper's Table 2 give that table back."""

import numpy as np

from hcts.apnea import fit, load_model, simulate_events

PAPER = load_model("published")
TRUTH = np.append(PAPER.gaps.weights, PAPER.gaps.time_constants)


def covered(seed, patients, days, resamples):
    """For the four weights and four time constants, whether the 95% interval holds the truth."""
    events = simulate_events(PAPER, patients, days, missing=0.5, seed=seed)
    table = fit(events, terms=4, resamples=resamples, seed=seed).overall.table
    table = table[table["quantity"].isin(["weight", "time_constant"])]
    return (table["low"].to_numpy() <= TRUTH) & (table["high"].to_numpy() >= TRUTH)

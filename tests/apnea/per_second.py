"""hmmlearn on one value a second: the reference for the run-length Baum-Welch."""

import numpy as np
from hmmlearn.hmm import CategoricalHMM


def per_second(timelines):
    """A column of 0 (breathing) and 1 (apnea), and the length of each unbroken sequence in it."""
    sequences = []
    for events, _, usable in timelines:
        apneic = np.zeros(int(max(usable.max(), events.max(initial=0))), int)
        for start, end in events.astype(int):
            apneic[start:end] = 1
        sequences += [apneic[start:end] for start, end in usable.astype(int)]
    return np.concatenate(sequences)[:, None], [len(sequence) for sequence in sequences]


def reference_model(transitions, initial, implementation="scaling"):
    """A model whose `fit` makes one step, in the transitions alone."""
    states = len(initial)
    model = CategoricalHMM(
        states, n_iter=1, params="t", init_params="", n_features=2, implementation=implementation
    )
    model.startprob_, model.transmat_ = initial, transitions
    model.emissionprob_ = np.eye(2)[[0] * (states - 1) + [1]]
    return model

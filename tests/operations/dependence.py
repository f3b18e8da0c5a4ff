"""Which features depend on a window's location, scale and length, found by changing each in turn."""

import numpy as np
from scipy.signal import lfilter

import hcts
from hcts.catalog.expressions import FIRST_ON_GRID, MEASURED, call_of
from hcts.simulation import simulated_windows

STANDARDISING = ("zscore", "zscore_with_zero_gaps")


def sees_raw_values(node):
    """False if every path from the window passes through a z-score, which removes location and scale."""
    call = call_of(node)
    if call is None:
        return node in (MEASURED, FIRST_ON_GRID)
    return call.operation.name not in STANDARDISING and any(map(sees_raw_values, call.arguments))


def share_changed(names, change, count, seed):
    """The share of simulated windows in which each feature moves by more than rounding when they `change`."""
    signals = simulated_windows(count // 2, seed=seed, whole=False)
    # Levels on both sides of every clinical threshold, and of zero; noise, so that no values tie.
    noise = np.random.default_rng(seed).normal(size=(2, count, 300))
    first = np.vstack([signals["HR"], signals["SpO2"]]) + noise[0]
    first -= np.resize([0, 0, 12, 50, 90], count)[:, None]
    first[4::5] -= first[4::5].mean(axis=1, keepdims=True) - 0.3
    second = (
        np.vstack([signals["SpO2"], signals["SpO2"][::-1]]) + noise[1] - np.resize([0, 15], count)[:, None]
    )
    before, after = (hcts.compute(x, names, second=second) for x in (first, change(first)))
    return 1 - np.isclose(before, after, rtol=1e-4, atol=1e-7, equal_nan=True).mean(axis=0)


def shift(x):
    return x - 31.7


def stretch(x):
    return x * 0.37


def length_effect(names, count, seed):
    """How far halving the length moves each feature's mean, in SDs among full windows of one process.

    The process is stationary and autoregressive, in whole numbers, at the level and spread of a heart rate.
    """
    noise = np.random.default_rng(seed).normal(size=(2, count, 400))
    first, second = np.round(lfilter([1], [1, -0.8], noise)[:, :, 100:] * [[[3]], [[2]]] + [[[150]], [[90]]])
    full, half = (hcts.compute(first[:, :n], names, second=second[:, :n]) for n in (300, 150))
    moved = (full.mean() - half.mean()).abs()
    return (moved / (full.std() + 1e-9 * full.abs().mean() + 1e-12)).fillna(0).to_numpy()

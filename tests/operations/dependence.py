"""Which features depend on a window's location, scale and length, found by changing each in turn."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.signal import lfilter

import hcts
from hcts.catalog.expressions import FIRST_ON_GRID, MEASURED, call_of
from hcts.simulation import simulated_windows

STANDARDISING = ("zscore", "zscore_with_zero_gaps")


def sees_raw_values(node):
    """False if every path from the window starts with a z-score, which removes location and scale."""
    call = call_of(node)
    if call is None:
        return node in (MEASURED, FIRST_ON_GRID)
    if call.operation.name in STANDARDISING and call_of(call.arguments[0]) is None:
        return False
    return any(map(sees_raw_values, call.arguments))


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
    """How far halving the length moves each feature, in SDs among windows of one process.

    The process is stationary and autoregressive, in whole numbers, at the level and spread of a heart rate.
    Ratios have wild outliers, so the shift is taken from ranks: that of two Gaussians with the same AUC.
    """
    noise = np.random.default_rng(seed).normal(size=(2, count, 400))
    first, second = np.round(lfilter([1], [1, -0.8], noise)[:, :, 100:] * [[[3]], [[2]]] + [[[150]], [[90]]])
    full, half = (hcts.compute(first[:, :n], names, second=second[:, :n]) for n in (300, 150))
    # In float32, values that differ by rounding alone are ties.
    ranks = pd.concat([full, half]).round(9).clip(-1e30, 1e30).astype(np.float32).rank()
    in_full, in_half = full.count(), half.count()
    auc = (ranks[:count].sum() - in_full * (in_full + 1) / 2) / (in_full * in_half)
    often_defined = np.minimum(in_full, in_half) >= count / 10
    return np.where(often_defined, np.sqrt(2) * abs(stats.norm.ppf(auc)), 0)

"""Windows of the kinds that have crashed, hung or fooled other feature libraries."""

import numpy as np

LENGTH = 300
SHORT_LENGTHS = (0, 1, 2, 3, 4, 5, 7, 11, 16, 20, 30, 50, 101)


def awkward_windows() -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    time = np.arange(LENGTH, dtype=float)
    noise = random.normal(size=LENGTH)
    heart_rate = np.round(150 + np.convolve(random.normal(size=LENGTH + 9), np.ones(10), "valid"))
    windows = {
        "whole numbers": heart_rate,
        "noise": noise,
        "constant": np.full(LENGTH, 100.0),
        "constant 97.3": np.full(LENGTH, 97.3),
        "zeros": np.zeros(LENGTH),
        "two values": 99.0 + (noise > 0),
        "alternating": 99.0 + time % 2,
        "mostly saturated": np.minimum(100, np.round(101 + 2 * noise)),
        "one dip": np.where(time == 150, 80.0, 100.0),
        "dip at the start": np.where(time == 0, 99.0, 100.0),
        "dip at the end": np.where(time == LENGTH - 1, 97.2, 97.3),
        "step": np.where(time < 150, 140.0, 160.0),
        "ramp": 140 + time / 15,
        "sine": np.sin(2 * np.pi * time / 20),
        "negative": -heart_rate,
        "offset by 1e9": 1e9 + heart_rate,
        "scaled by 1e9": 1e9 * noise,
        "scaled by 1e-9": 1e-9 * noise,
        "one outlier of 1e9": np.where(time == 77, 1e9, heart_rate),
        "gaps": np.where((time % 7 == 0) | (abs(time - 100) < 40), np.nan, heart_rate),
    }
    for length in SHORT_LENGTHS:
        windows[f"{length} samples"] = noise[:length]
        windows[f"{length} tied samples"] = 99.0 + (time[:length] % 3 == 1)
    return windows

"""The seeded sample of one window for each patient and day."""

import hashlib

import numpy as np

from hcts.readers.clock import DAY


def one_a_day(patient: str, starts: np.ndarray, usable_signals: np.ndarray, seed: int) -> np.ndarray:
    """The position in `starts` of a random window for each day, among those with the most usable signals.

    `starts` are int64 microseconds from the origin. A window's lot is a hash of the seed, the patient and its
    start, so no other day or patient affects it.
    """
    starts = np.ascontiguousarray(starts, np.int64)
    key = hashlib.sha256(f"{seed} {patient}".encode()).digest()
    lots = _mix(_mix(starts.view(np.uint64)) ^ np.uint64(int.from_bytes(key[:8], "little")))
    days = starts // DAY
    order = np.lexsort((lots, -np.asarray(usable_signals, np.int64), days))
    return order[np.unique(days[order], return_index=True)[1]]


def _mix(bits: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64 (Steele, Lea and Flood 2014)."""
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)

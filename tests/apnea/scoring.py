"""Detected against true."""

import numpy as np

from hcts.apnea import Samples, find_beats, trace_breathing
from hcts.simulation.waveforms import ECG_RATE, IMPEDANCE_RATE


def trace_of(waves, notch=True, **options):
    beats = [find_beats(lead, ECG_RATE) for lead in waves.ecg.values()] if notch else []
    return trace_breathing(Samples(waves.impedance, IMPEDANCE_RATE), beats, **options)


def found_and_false(events, pauses):
    """For each true pause, whether an event overlaps it; and for each event, whether it overlaps none."""
    overlap = (events["start"].to_numpy()[:, None] < pauses[:, 1]) & (
        events["end"].to_numpy()[:, None] > pauses[:, 0]
    )
    return overlap.any(axis=0), ~overlap.any(axis=1)


def sensitivity_and_precision(found, true, tolerance=0.05):
    nearest = np.abs(found[:, None] - true).argmin(axis=1)
    matched = len(np.unique(nearest[np.abs(found - true[nearest]) <= tolerance]))
    return matched / len(true), matched / len(found)

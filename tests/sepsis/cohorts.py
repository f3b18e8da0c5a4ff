"""Simulated cohorts as tables of features, without any files."""

import numpy as np
import pandas as pd

import hcts
from hcts.sepsis.records import Records

MOMENTS = ["mean", "standard_deviation", "skewness", "kurtosis"]


def feature_table(cohort, features=MOMENTS):
    """What a store of HR, SpO2 and PR would hold."""
    keys, signals = cohort.windows()
    parts = [keys]
    for name, windows in signals.items():
        parts.append(pd.DataFrame({f"{name}_coverage": np.isfinite(windows).mean(axis=1)}))
        parts.append(hcts.compute(windows, features).add_prefix(f"{name}__").astype(np.float32))
        if name != "SpO2":
            pair = hcts.compute(windows, "xcorr_max,xcorr_min", second=signals["SpO2"])
            parts.append(pair.add_prefix(f"{name}_SpO2__").astype(np.float32))
    return pd.concat(parts, axis=1)


def blank_records(ends, patients=None, **time_options):
    """Records without features, from each patient's ends of windows."""
    frame = pd.concat(pd.DataFrame({"patient": name, "start": end, "end": end}) for name, end in ends.items())
    return Records(frame.reset_index(drop=True), "The table", patients, **time_options)

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def families():
    """1,800 windows with four families of six features. The first of each family has the least noise."""
    rng = np.random.default_rng(0)
    start = np.tile(np.arange(60) * 21600.0, 30)
    table = {
        "patient": np.repeat([f"secret{n:02d}" for n in range(30)], 60),
        "start": start,
        "end": start + 600,
    }
    for family in ("a", "b", "c", "<b>$d$"):
        factor = rng.standard_normal(1800)
        for member in range(6):
            table[f"HR__{family}{member}"] = np.exp(
                factor + (0.3 if member else 0.01) * rng.standard_normal(1800)
            )
    return pd.DataFrame(table)

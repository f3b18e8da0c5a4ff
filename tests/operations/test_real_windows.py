"""No real window makes `nicu` fail, overflow or write to its input."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hcts
from hcts.benchmarking.samples import recorded_pair
from hcts.engine import Missing
from hcts.engine.plan import plans_for

RECORDINGS = {
    "uva-nicu/NICU_*.csv": {},
    "vitaldb-hr/case_10*.csv.gz": {},
    "ctu-uhb/100*.hea": {"signals": "FHR"},
    "osv": {},
    "bidmc/*_Numerics.csv": {"window": "4min"},
    "uw-hypoxemia/1*.csv": {"signals": "SpO2 5,Pulse 5"},
    "apnea-ecg/?01.qrs": {},
}
MOST_WINDOWS = 200


@pytest.mark.parametrize("recordings", RECORDINGS)
def test_nicu_on_real_windows(shared, recordings):
    first, second, period = recorded_pair(str(shared / "data" / recordings), None, RECORDINGS[recordings])
    first, second = first[:MOST_WINDOWS], second[:MOST_WINDOWS]
    given = first.copy()
    for plan in plans_for(hcts.load_catalog().select("nicu")):
        result = plan.run(given, period, second)
        assert result.errors == {}
        assert not np.isinf(result.values).any()
        assert_array_equal(np.isnan(result.values), result.reasons() != Missing.NOT)
        assert np.isfinite(result.values).mean() > 0.3
    assert_array_equal(given, first)

import pytest

import hcts
from tests.store.cohorts import FEATURES, small_parts, write_cohort


@pytest.fixture(scope="package")
def grown(tmp_path_factory):
    """30 windows in four parts. It grew by patients and by features, so its files are not in order."""
    folder = tmp_path_factory.mktemp("grown")
    with small_parts(8):
        hcts.extract(write_cohort(folder / "first", {"b": 13, "d": 9}), folder / "store", "mean")
        return hcts.extract(write_cohort(folder / "later", {"007": 5, "c": 3}), folder / "store", FEATURES)

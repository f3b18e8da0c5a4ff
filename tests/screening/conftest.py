import pytest

import hcts

FEATURES = "mean,standard_deviation,skewness,kurtosis,AC_1,SB_MotifTwo_diff_uu,xcorr_max,xcorr_min"


@pytest.fixture(scope="session")
def nicu(tmp_path_factory):
    """A folder with a simulated `cohort` and its `store`."""
    folder = tmp_path_factory.mktemp("nicu")
    hcts.simulate(folder / "cohort", patients=50, days=16, every="12h", mortality=0.4, effect=2)
    hcts.extract(folder / "cohort/recordings", folder / "store", features=FEATURES)
    return folder

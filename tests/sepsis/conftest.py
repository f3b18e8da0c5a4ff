import pytest

import hcts
from tests.sepsis.cohorts import feature_table


@pytest.fixture(scope="session")
def cohort():
    return hcts.simulate(None, patients=150, days=9, every="1h", sepsis=0.5, mortality=0.1)


@pytest.fixture(scope="session")
def windows(cohort):
    return feature_table(cohort)


@pytest.fixture(scope="session")
def tables(cohort):
    return {"events": cohort.table("sepsis"), "patients": cohort.table("patients")}


@pytest.fixture(scope="session")
def trained(windows, tables):
    """All four models, a little smaller than published, and the comparators."""
    return hcts.sepsis.train(windows, site="site_1", models="all", folds=3, trees=100, epochs=12, **tables)

import pytest

from tests.store.cohorts import small_parts, write_cohort


@pytest.fixture
def parts_of_8():
    with small_parts(8):
        yield


@pytest.fixture
def cohort(tmp_path):
    """30 windows of four patients."""
    return write_cohort(tmp_path / "cohort", {"a": 5, "b": 13, "c": 3, "d": 9})


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"

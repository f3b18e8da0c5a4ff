"""A fraction or NaN is never cut down to the `int` that a user's operation declares."""

import pytest

import hcts

FUNCTIONS = """
from typing import NamedTuple
import numpy as np
from hcts import Series, operation

class Both(NamedTuple):
    level: float
    count: int

@operation
def first_dip(x: Series) -> int:
    return 0 if x[0] < 80 else np.nan

@operation
def swapped(x: Series) -> Both:
    return Both(len(x), x[0])

@operation
def sound(x: Series) -> Both | None:
    return Both(x[0], len(x)) if len(x) > 1 else None

def plain(x: Series) -> int:
    return x[0]
"""


@pytest.fixture
def catalog(tmp_path):
    (tmp_path / "mine.py").write_text(FUNCTIONS)
    calls = "".join(f"  - call: {name}(x)\n" for name in ("first_dip", "swapped", "sound", "plain"))
    (tmp_path / "mine.yaml").write_text(f"operations:\n{calls}")
    return tmp_path / "mine.yaml"


@pytest.mark.parametrize("feature", ["first_dip", "swapped_count"])
def test_compiled_floats_are_refused(catalog, feature):
    with pytest.raises(hcts.HctsError, match="declare float"):
        hcts.compute([1.75, 2], feature, catalog=catalog)


def test_whole_numbers_pass_and_a_plain_fraction_is_missing(catalog):
    table = hcts.compute([[1.75, 2], [3, 2]], "sound_count,plain", catalog=catalog)
    assert table["sound_count"].tolist() == [2, 2]
    assert table["plain"].fillna(-1).tolist() == [-1, 3]


def test_the_python_file_is_not_taken_for_the_catalog(catalog):
    with pytest.raises(hcts.HctsError, match=r"such as mine\.yaml"):
        hcts.load_catalog(catalog.with_suffix(".py"))

import numpy as np
import pandas as pd
import pytest

import hcts
from hcts.engine import Missing
from hcts.store.parts import REASON_NAMES
from tests.store.cohorts import recording, small_parts, write_catalog


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """SpO2 is constant in 3 windows of one patient and absent in 2 of another; `mine` raises if constant."""
    folder = tmp_path_factory.mktemp("missing")
    flat, gappy = recording(1, 3).assign(SpO2=100), recording(2, 5)
    gappy.loc[:599, "SpO2"] = 0
    table = pd.concat(
        [flat.assign(patient="<b>flat"), gappy.assign(patient="gappy"), recording(3).assign(patient="whole")]
    )
    catalog = write_catalog(folder / "mine", "return 1 / int(x.max() - x.min())")
    with small_parts(4):
        return hcts.extract(table, folder / "store", "mean,AC_1,mine", catalog=catalog)


def test_the_codes_on_disk_are_the_engines():
    assert [reason.name.lower() for reason in sorted(Missing)][1:] == list(REASON_NAMES[1:])


def test_each_missing_value_has_its_reason(store):
    result = hcts.quality(store)
    reasons = ["gap", "constant", "error"]
    assert result.by_feature.loc["SpO2__mean", reasons].tolist() == [2, 0, 0]
    assert result.by_feature.loc["SpO2__AC_1", reasons].tolist() == [2, 3, 0]
    assert result.by_feature.loc["SpO2__mine", reasons].tolist() == [2, 0, 3]
    assert result.by_patient[["values", *reasons]].to_numpy().tolist() == [
        [18, 0, 3, 3],
        [30, 6, 0, 0],
        [36, 0, 0, 0],
    ]
    assert "ZeroDivisionError" in result.errors["spread"]
    counted = pd.read_parquet(store.path)[result.by_feature.index].isna().sum()
    np.testing.assert_array_equal(result.by_feature["missing"], counted)
    assert "<b>flat" not in result._repr_html_()


def test_a_window_that_is_too_short_says_so(tmp_path):
    store = hcts.extract(recording(1, 1), tmp_path / "store", "kurtosis", window="2s", signals="HR")
    assert hcts.quality(store).by_feature.loc["HR__kurtosis", ["missing", "undefined", "gap"]].tolist() == [
        300,
        0,
        0,
    ]


def test_the_command_summarises_and_saves(store, tmp_path, run_hcts):
    status, out, _ = run_hcts("quality", store.path, "--features", "AC_1", "-o", tmp_path)
    assert status == 0 and out.startswith("5 of 28 values are missing (17.86%).")
    assert "constant: 3" in out and "gappy" in out and "whole" not in out
    assert list(pd.read_csv(tmp_path / "missing_by_feature.csv")["missing"]) == [5, 0]
    assert list(pd.read_csv(tmp_path / "missing_by_patient.csv")["missing"]) == [3, 2, 0]

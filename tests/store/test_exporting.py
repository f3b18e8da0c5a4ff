from unittest import mock

import pandas as pd
import pytest

import hcts
from hcts.store import exporting
from tests.store.cohorts import long_table


@pytest.mark.parametrize("name", ["all.csv", "all.parquet"])
def test_an_export_holds_the_stores_exact_values(grown, tmp_path, run_hcts, name):
    with mock.patch.object(exporting, "_VALUES_AT_ONCE", 100):
        assert run_hcts("export", grown.path, "-o", tmp_path / name).status == 0
    expected = grown.read()
    if name.endswith("csv"):
        exported = pd.read_csv(tmp_path / name, dtype=expected.dtypes.to_dict())
    else:
        exported = pd.read_parquet(tmp_path / name)
    pd.testing.assert_frame_equal(exported, expected, check_exact=True)


def test_chosen_features_come_with_the_keys(grown, tmp_path, run_hcts):
    run_hcts(
        "export", grown.path, "-o", tmp_path / "some.csv", "--features", "HR__mean", "--features", "xcorr*"
    )
    columns = list(pd.read_csv(tmp_path / "some.csv"))
    assert columns == ["patient", "start", "end", *grown.coverage_columns, "HR__mean", "HR_SpO2__xcorr_max"]


def test_a_patients_id_is_no_formula_in_a_spreadsheet(tmp_path):
    store = hcts.extract(long_table({"=1+1": 1, "../x": 1}), tmp_path / "store", "mean")
    hcts.export(store, tmp_path / "rows.csv")
    assert not any(cell.startswith("=") for cell in pd.read_csv(tmp_path / "rows.csv")["patient"])
    assert store.patients == ["../x", "=1+1"]


def test_an_unknown_format_and_a_place_inside_the_store_are_refused(grown, tmp_path):
    with pytest.raises(hcts.HctsError, match=r"must end in \.csv or \.parquet"):
        hcts.export(grown, tmp_path / "all.xlsx")
    with pytest.raises(hcts.HctsError, match="a part of the store"):
        hcts.export(grown, f"{grown.path}/all.parquet")
    assert not list(tmp_path.iterdir())

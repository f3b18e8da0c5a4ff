import shutil
from unittest import mock

import pytest

import hcts
from hcts.extraction.calculator import Group
from hcts.provenance import write_crate
from tests.store.cohorts import FEATURES, recording, small_parts, write_catalog, write_cohort


@pytest.fixture
def store(tmp_path):
    with small_parts(8):
        hcts.extract(write_cohort(tmp_path / "cohort", {"a": 5, "b": 9}), tmp_path / "store", FEATURES)
    return tmp_path / "store"


def test_a_sound_store_passes_every_check(store, run_hcts):
    status, out, _ = run_hcts("verify", store, "--windows", 10)
    assert status == 0 and [line[:3] for line in out.splitlines()] == ["ok:"] * 3
    assert "70 values of 10 windows" in out


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("part-000001.parquet", "part-000001.parquet is missing or has been altered"),
        ("_reasons/*", "_reasons/"),
        ("_crate/*", "ro-crate-metadata.json is missing, damaged"),
        ("_columns/*", "missing or damaged"),
        ("../cohort/b.csv", "input of patient b"),
    ],
)
def test_one_altered_byte_is_found(store, run_hcts, pattern, cause):
    file = next(store.glob(pattern))
    file.write_bytes(file.read_bytes()[:-1] + b"0")
    status, _, err = run_hcts("verify", store)
    assert status == 1 and cause in err


def test_a_stray_file_is_found(store):
    shutil.copy(store / "part-000000.parquet", store / "copy.parquet")
    assert "copy.parquet does not belong" in hcts.verify(store).problems[0]


def test_wrong_values_under_right_hashes_are_found(tmp_path):
    run = Group.run

    def slightly_off(*arguments):
        result = run(*arguments)
        result.values[:] *= 1.0001
        return result

    with mock.patch.object(Group, "run", slightly_off):
        store = hcts.extract(write_cohort(tmp_path / "cohort", {"a": 2}), tmp_path / "store", "HR__mean")
    assert hcts.verify(store).problems == ["Computed again, these features differ: HR__mean."]


@pytest.mark.parametrize(("windows", "ok"), [(1, True), (3, False)])
def test_a_rare_difference_is_counted_and_a_regular_one_fails(tmp_path, windows, ok):
    run = Group.run

    def one_feature_off(*arguments):
        result = run(*arguments)
        result.values[:windows, 0] += 1
        return result

    cohort = write_cohort(tmp_path / "cohort", {"a": 4})
    with mock.patch.object(Group, "run", one_feature_off):
        store = hcts.extract(cohort, tmp_path / "store", "HR__mean,HR__SB_Motif*")
    found = hcts.verify(store)
    assert found.ok == ok
    assert ("agree but for 1," in repr(found)) == ok


def test_inputs_that_moved_are_unchecked_until_they_are_given(store, tmp_path):
    moved = (tmp_path / "cohort").rename(tmp_path / "moved")
    without = hcts.verify(store)
    assert without.ok and without.unchecked[-1] == "No values were computed again."
    found = hcts.verify(store, moved)
    assert found.ok and not found.unchecked


def test_a_users_operation_needs_its_catalog_and_must_not_have_changed(tmp_path):
    catalog, table = write_catalog(tmp_path / "mine"), recording(1)
    store = hcts.extract(table, tmp_path / "store", "mean,mine", catalog=catalog)
    assert "HR__mine" in hcts.verify(store, table).unchecked[0]
    assert "24 values" in hcts.verify(store, table, catalog=catalog).passed[-1]
    write_catalog(tmp_path / "mine", "return x.max()")
    assert "Operations have changed" in hcts.verify(store, table, catalog=catalog).problems[0]


def test_an_output_folder_is_checked_against_its_crate(tmp_path):
    with pytest.raises(hcts.HctsError, match="neither a feature store nor"):
        hcts.verify(tmp_path)
    (tmp_path / "my model.json").write_text("{}")
    write_crate(tmp_path, "model", files=["my model.json"])
    assert hcts.verify(tmp_path).ok
    (tmp_path / "my model.json").write_text("{ }")
    assert hcts.verify(tmp_path).problems == ["my model.json is missing or has been altered."]

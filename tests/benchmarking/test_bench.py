import json
from dataclasses import replace

import pytest

import hcts


def test_shares_add_up_and_name_the_operations():
    run = hcts.bench("EX_MovingThreshold_{1,2}_01_*", length=50, seconds=0.01)
    table = run.operations.set_index("operation")
    assert (run.features, run.length, run.data) == (24, 50, "simulated")
    assert table["calls"].to_dict() == {"moving_threshold": 2, "zscore": 1, "absolute": 1}
    assert table["microseconds"].sum() == pytest.approx(run.microseconds_per_window)


def test_a_saved_run_on_recordings_can_be_compared_and_drawn(run_hcts, tmp_path):
    hcts.simulate(tmp_path, patients=3, days=2)
    common = "bench", tmp_path / "recordings", "--features", "pows", "--seconds", 0.01
    saved = json.loads(run_hcts(*common, "--json", "--save", tmp_path / "run.json").out)
    assert (saved["features"], saved["data"]) == (6, "recorded")
    compared = run_hcts(*common, "--compare", tmp_path / "run.json", "--plot", tmp_path / "run.png")
    assert "times the speed of" in compared.out
    assert "speedup" in compared.out
    assert (tmp_path / "run.png").read_bytes().startswith(b"\x89PNG")
    assert "not a run saved by" in run_hcts(*common, "--compare", tmp_path / "patients.csv").err


def test_text_from_a_saved_run_stays_text_in_a_notebook():
    run = replace(hcts.bench("mean", seconds=0.01), data="<script>")
    assert "<script>" not in run._repr_html_()

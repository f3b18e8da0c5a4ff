import json


def test_the_demo_ends_in_a_report_and_can_be_run_again(run_hcts, tmp_path):
    command = ["demo", tmp_path, "--features", "mean,standard_deviation,AC_1"]
    first, second = run_hcts(*command), run_hcts(*command)
    assert (first.status, first.out) == (0, second.out)
    assert first.out.rstrip().endswith("report.html")
    assert "Simulated data" in (tmp_path / "report.html").read_text()
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["auc"] > summary["baseline_auc"] + 0.1


def test_the_demo_leaves_other_results_alone(run_hcts, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert run_hcts("demo", tmp_path).status == 1
    assert (tmp_path / "report.html").read_text() == "mine"

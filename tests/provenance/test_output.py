import pytest

import hcts

SCREEN = "screen store --outcomes cohort/died.csv --folds 2 --size 1 --resamples 99"
WRITERS = {
    "cluster store -k 2 --repeats 0": "features.csv",
    SCREEN: "model.json",
    "mortality store --outcomes cohort/deaths.csv": "auc_by_model.csv",
    "trajectories cohort/risk_scores.csv": "checks.csv",
    "apnea detect cohort/recordings": "outcomes.csv",
    "apnea fit cohort/last_week.csv": "estimates.csv",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    hcts.simulate(folder / "cohort", patients=20, days=4, mortality=0.4)
    hcts.extract(folder / "cohort/recordings", folder / "store", features="mean,standard_deviation")
    return folder


@pytest.fixture
def run(project, run_hcts, monkeypatch):
    monkeypatch.chdir(project)
    return lambda command, output: run_hcts(*command.split(), "-o", output)


@pytest.mark.parametrize(("command", "name"), WRITERS.items())
def test_a_users_file_is_never_overwritten(run, tmp_path, command, name):
    (tmp_path / name).write_text("mine")
    assert f"{name} is not from an earlier run" in run(command, tmp_path).err
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("command", [*WRITERS, "quality store", "export store", "predict model.json store"])
def test_nothing_is_written_into_a_store(run, project, command):
    assert run(command, "store/x.parquet").status == 1
    assert not (project / "store/x.parquet").exists()


def test_a_run_replaces_only_its_own_unedited_files(run, tmp_path):
    output = tmp_path / "results [1]"
    output.mkdir()
    (output / "notes.txt").write_text("mine")
    assert run(f"{SCREEN} --patients cohort/patients.csv --covariates male", output).status == 0
    assert (output / "model_features.json").exists()
    assert run(SCREEN, output).status == 0
    assert not (output / "model_features.json").exists()
    assert (output / "notes.txt").read_text() == "mine"
    assert "another kind of result" in run("cluster store", output).err
    (output / "ranking.csv").write_text("with my remarks")
    assert "has been edited" in run(SCREEN, output).err


def test_a_store_is_not_made_inside_another(run):
    assert "holds a store" in run("extract cohort/recordings --features mean", "store/more").err


def test_predictions_never_replace_their_input(run):
    assert "one of the inputs" in run("predict model.json cohort/died.csv", "./cohort/died.csv").err

import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "data [2024]"
    folder.mkdir()
    (folder / "bed 1.csv").write_text("time,HR\n" + "".join(f"{2 * n},{140 + n % 7}\n" for n in range(300)))
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize("pattern", ["*.csv", "bed [12].csv", "../data [2024]/*.csv"])
def test_globs_work_in_a_folder_with_brackets(folder, run_hcts, pattern):
    assert "bed 1" in run_hcts("inspect", pattern).out


@pytest.mark.parametrize(
    "command", ["inspect .", "bench --features mean --seconds 0.01", "apnea risk published"]
)
def test_a_plot_gets_its_folder_and_needs_a_known_format(folder, run_hcts, command):
    assert "must end in .png" in run_hcts(*command.split(), "--plot", "plot.doc").err
    assert run_hcts(*command.split(), "--plot", "new/plot.png").status == 0
    assert (folder / "new/plot.png").read_bytes().startswith(b"\x89PNG")


def test_extract_says_how_it_read_a_bare_number(folder, run_hcts):
    assert (
        "Windows last 10s."
        in run_hcts("extract", ".", "-o", "../store", "--features", "mean", "--window", 10).err
    )

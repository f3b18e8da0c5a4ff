"""Every example in the README, the docs and the notebooks runs, on a simulated cohort."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import hcts

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [
        (language, file, code) for language, file, code in blocks if file or language in ("bash", "python")
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    hcts.simulate("cohort")
    names = {}
    for language, file, code in examples(page):
        if file:
            Path(file).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            run = subprocess.run(["bash", "-e", "-c", code], capture_output=True, text=True)
            assert run.returncode == 0, f"{code}\n{run.stderr}"


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_notebook(path, tmp_path):
    client = NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": tmp_path}})
    executed = client.execute()
    assert any(cell.get("outputs") for cell in executed.cells)


def test_the_site_builds(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "mkdocs", "build", "--strict", "-q", "-d", tmp_path], cwd=ROOT, check=True
    )
    assert "SB_MotifTwo_diff_uu" in (tmp_path / "features.html").read_text(encoding="utf-8")
    assert "FeatureExtractor" in (tmp_path / "api.html").read_text(encoding="utf-8")

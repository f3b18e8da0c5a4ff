"""Installed outside the checkout, hcts is one package and does the same job."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import hcts

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")
JOB = """
import json, hcts, hcts.operations.primitives.order as order
hcts.simulate("cohort", patients=2, days=1)
store = hcts.extract("cohort/recordings", "store", features="pows,AC_1")
print(json.dumps([order.__file__, len(hcts.load_catalog().features), store.identifier]))
"""


def job(folder, **environment):
    folder.mkdir()
    command = [sys.executable, "-c", JOB]
    return json.loads(subprocess.check_output(command, cwd=folder, env=os.environ | environment))


@pytest.mark.skipif(not UV.exists(), reason="needs uv in this environment, as `make test` installs it")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_same_job(tmp_path, source):
    if source == "wheel":
        # Built by way of the source distribution, so that is tested too.
        subprocess.run([UV, "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"hcts @ git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs a git clone")
    target = tmp_path / "installed"
    install = [UV, "pip", "install", "--quiet", "--python", sys.executable, "--no-deps", "--target", target]
    subprocess.run([*install, package], check=True)
    assert {path.name for path in target.glob("[!.]*") if path.suffix != ".dist-info"} == {"bin", "hcts"}

    file, features, identifier = job(tmp_path / "there", PYTHONPATH=str(target))
    assert Path(file).is_relative_to(target)
    assert features == len(hcts.load_catalog().features)
    assert identifier == job(tmp_path / "here")[2]

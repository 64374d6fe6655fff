"""Each way to install, in a fresh environment outside the checkout."""

import os
import re
import subprocess
import sys

import pytest
from conftest import ROOT

import peekgym

EXAMPLE = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[0]


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "-s", "-w", "-o", folder, ROOT / "clients/python"], check=True)
    return folder


@pytest.mark.parametrize("source", ["*.whl", "*.tar.gz", "git"])
def test_the_readmes_example_runs(source, dist, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    scripts = tmp_path / "venv/bin"
    without_go = os.environ | {"PATH": str(scripts)}
    if source == "git":
        subprocess.run([scripts / "pip", "install", "-q", f"git+file://{ROOT}#subdirectory=clients/python"], check=True)
    else:
        subprocess.run([scripts / "pip", "install", "-q", next(dist.glob(source))], check=True, env=without_go)

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=without_go, text=True)

    assert "looked" in run("python", "-c", EXAMPLE)
    assert run("peekgym", "--version").split()[-1] == peekgym.__version__
    assert list(tmp_path.glob("venv/lib/*/site-packages/peekgym/py.typed"))

"""Each way to install, in a fresh environment outside the checkout."""

import os
import re
import struct
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT

import peekgym

EXAMPLE = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[0]


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "-s", "-w", "-o", folder, ROOT / "clients/python"], check=True)
    return folder


OLD_GO = """#!/bin/sh
[ "$1" = version ] || { echo "go.mod: invalid go version" >&2; exit 1; }
echo go version go1.19.8 linux/amd64
"""


@pytest.mark.parametrize(("source", "go"), [("*.whl", None), ("*.tar.gz", None), ("*.tar.gz", "old"), ("git", "ours")])
def test_the_readmes_example_runs(source, go, dist, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    scripts = tmp_path / "venv/bin"
    without_go = os.environ | {"PATH": str(scripts)}
    if go == "old":
        (scripts / "go").write_text(OLD_GO)
        (scripts / "go").chmod(0o755)
        without_go["GOROOT"] = str(tmp_path)
    if source == "git":
        subprocess.run([scripts / "pip", "install", "-q", f"git+file://{ROOT}#subdirectory=clients/python"], check=True)
    else:
        subprocess.run([scripts / "pip", "install", "-q", next(dist.glob(source))], check=True, env=without_go)

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=without_go, text=True)

    assert "looked" in run("python", "-c", EXAMPLE)
    assert run("peekgym", "--version").split()[-1] == peekgym.__version__
    assert list(tmp_path.glob("venv/lib/*/site-packages/peekgym/py.typed"))


def test_the_wheel_has_notices_for_all_that_it_links(dist, tmp_path):
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        notices = wheel.read("peekgym/bin/NOTICES.txt").decode()
        binary = wheel.extract("peekgym/bin/peekgym", tmp_path)
    linked = re.findall(r"\tdep\t(\S+)\t(\S+)", subprocess.check_output(["go", "version", "-m", binary], text=True))
    assert len(linked) > 10
    for module, version in linked:
        assert f"{module} {version}: " in notices
    for words in ("The Go standard library", "SIL OPEN FONT LICENSE", "Bigelow & Holmes", "The FreeType Project"):
        assert words in notices


def test_the_macos_tag_follows_the_go_that_builds_it(tmp_path):
    target = os.environ | {"GOOS": "darwin", "GOARCH": "arm64"}
    subprocess.run(
        [sys.executable, "-m", "build", "-w", "-o", tmp_path, ROOT / "clients/python"], check=True, env=target
    )
    wheel = next(tmp_path.glob("*.whl"))
    with zipfile.ZipFile(wheel) as files:
        binary = files.read("peekgym/bin/peekgym")
    # Mach-O's LC_BUILD_VERSION is its number, its size, the platform, and then the oldest system's version.
    command = binary.index(struct.pack("<3I", 0x32, 24, 1))
    (major,) = struct.unpack_from("<H", binary, command + 14)
    assert major >= 12
    assert wheel.name.endswith(f"macosx_{major}_0_arm64.whl")

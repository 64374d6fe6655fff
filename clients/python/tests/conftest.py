import contextlib
import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from peekgym import _server

ROOT = Path(__file__).parents[3]
PUMP = ROOT / "docs/models/pump.yaml"
EXAMPLES = ROOT / "clients/python/examples"
IDS = [name for name in gym.registry if name.startswith("peekgym/")]
SENSINGS = ["full", "noise", "skip", "interval", "plan"]


@pytest.fixture(autouse=True)
def _no_outside_server(monkeypatch):
    for name in ("PEEKGYM_URL", "PEEKGYM_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True, scope="session")
def config_dir(tmp_path_factory):
    """Where servers keep their keys and certificate, in place of the home folder."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("config")
        patch.setenv("PEEKGYM_CONFIG_DIR", str(folder))
        yield folder


@contextlib.contextmanager
def serving(*flags):
    command = [_server.binary(), "serve", "--addr", "127.0.0.1:0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip(), process
        finally:
            process.kill()


def through_loopback(url):
    """The URL of a server that listens everywhere, with 127.0.0.1 for its host."""
    return re.sub(r"//.*:(?=\d+)", "//127.0.0.1:", url)


@pytest.fixture(scope="session")
def url():
    with serving() as (address, _):
        yield address


@pytest.fixture(params=["own server", "url"])
def where(request):
    """Keywords for each way that a step travels."""
    return {"url": request.getfixturevalue("url")} if request.param == "url" else {}


def python(code, cwd=None, **environment):
    """Runs a program, and returns what it prints."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, cwd=cwd, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def command(*arguments):
    """Runs the command line, and returns its JSON."""
    return json.loads(subprocess.check_output([_server.binary(), *map(str, arguments), "--json"]))


def assert_same(ours, theirs):
    """Equal in structure, type and value."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == np.dtype(object):
        for a, b in zip(ours, theirs, strict=True):
            assert_same(a, b)
    else:
        assert type(ours) is type(theirs)
        np.testing.assert_array_equal(ours, theirs, strict=True)

"""A task from another Go module gets everything with no other code."""

import subprocess

import gymnasium as gym
import pytest
from conftest import ROOT, command, python, serving

import peekgym


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "thermostat"
    subprocess.run(["go", "build", "-o", path, "."], cwd=ROOT / "docs/thermostat", check=True)
    return str(path)


def test_python_starts_it(binary):
    code = (
        "import gymnasium, peekgym; print(gymnasium.make('peekgym/Thermostat-v0', sensing='noise').observation_space)"
    )
    assert python(code, PEEKGYM_SERVER=binary).startswith("Box(-3.0, 43.0")


def test_python_learns_it_from_a_server(binary, monkeypatch):
    monkeypatch.setenv("PEEKGYM_SERVER", binary)
    with serving() as (url, _):
        assert "peekgym/Thermostat-v0" in peekgym.register(url)
        assert gym.make_vec("peekgym/Thermostat-v0", 3, url=url).reset()[0].shape == (3, 1)
    del gym.registry["peekgym/Thermostat-v0"]


def test_agents_bench_and_watch(binary, monkeypatch, tmp_path):
    monkeypatch.setenv("PEEKGYM_SERVER", binary)
    flags = ["-o", "sensing=skip", "--agents", "random,ppo", "--seeds", 1, "--steps", 100000, "--out", tmp_path]
    random, ppo = command("bench", "Thermostat-v0", "--costs", 0.1, *flags)["rows"]
    assert ppo["return"]["low"] > random["return"]["high"]
    subprocess.run([binary, "watch", "Thermostat-v0", "--agent", "random", "--gif", tmp_path / "a.gif"], check=True)
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF")

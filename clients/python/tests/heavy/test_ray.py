"""A local Ray cluster."""

import runpy

import gymnasium as gym
import pytest
import ray
from conftest import EXAMPLES, assert_same, command

import peekgym  # noqa: F401


@pytest.fixture(autouse=True)
def _on_this_machine(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_ADDRESS", "local")
    yield
    ray.shutdown()


def test_environments_pickle_to_workers(url):
    ray.init(num_cpus=1, include_dashboard=False)
    for place in (None, url):
        env = gym.make("peekgym/PendulumGust-v0", url=place)
        env.reset(seed=0)
        assert_same(ray.get(ray.remote(lambda copy: copy.step([1, 1])).remote(env)), env.step([1, 1]))


def test_rllib(capsys):
    runpy.run_path(str(EXAMPLES / "rllib_ppo.py"))
    assert "3600 steps: return -" in capsys.readouterr().out


def test_a_sweep_that_bench_tabulates(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["ray_sweep.py", str(tmp_path / "mine")])
    runpy.run_path(str(EXAMPLES / "ray_sweep.py"))
    flags = ["--agents", "clock", "--costs", "0.25,0.5,1,2", "--include", tmp_path / "mine", "--out", tmp_path / "out"]
    rows = command("bench", "ChainInterval-v0", *flags)["rows"]
    assert [row["agent"] for row in rows] == ["clock", "linear rule"] * 4
    assert rows[5]["discounted_return"]["mean"] > rows[4]["discounted_return"]["mean"]

"""A local Ray cluster. Each test is a process of its own, since Ray reads its settings when it is imported."""

import subprocess
import sys

import pytest
from conftest import EXAMPLES, command, python


@pytest.fixture(autouse=True)
def _on_loopback(monkeypatch, tmp_path):
    monkeypatch.setenv("RAY_ADDRESS", "local")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    # Despite its name, this makes Ray listen on loopback on any system.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    # Without this file Ray asks the clouds' metadata addresses where it is, even with its statistics off.
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")


def example(name, *arguments):
    return subprocess.check_output([sys.executable, EXAMPLES / name, *arguments], text=True)


def test_environments_pickle_to_workers(url):
    code = f"""
    import gymnasium, peekgym, ray
    assert ray.util.get_node_ip_address() == "127.0.0.1"
    ray.init(num_cpus=1, include_dashboard=False)
    for place in (None, {url!r}):
        env = gymnasium.make("peekgym/PendulumGust-v0", url=place)
        env.reset(seed=0)
        there = ray.get(ray.remote(lambda copy: copy.step([1, 1])[0]).remote(env))
        print((there == env.step([1, 1])[0]).all())
    """
    assert python(code).split() == ["True", "True"]


def test_rllib():
    assert "3600 steps: return -" in example("rllib_ppo.py")


def test_a_sweep_that_bench_tabulates(tmp_path):
    example("ray_sweep.py", tmp_path / "mine")
    flags = ["--agents", "clock", "--costs", "0.25,0.5,1,2", "--include", tmp_path / "mine", "--out", tmp_path / "out"]
    rows = command("bench", "ChainInterval-v0", *flags)["rows"]
    assert [row["agent"] for row in rows] == ["clock", "linear rule"] * 4
    assert rows[5]["discounted_return"]["mean"] > rows[4]["discounted_return"]["mean"]

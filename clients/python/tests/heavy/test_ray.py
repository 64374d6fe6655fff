"""A local Ray cluster. Each test is a process of its own, since Ray reads its settings when it is imported."""

import select
import socket
import subprocess
import sys

import pytest
from conftest import EXAMPLES, command, python


@pytest.fixture(autouse=True)
def _asks_nobody(monkeypatch):
    """Ray would reach a metadata or statistics service through this proxy, which must stay unused."""
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
        yield
        assert not select.select([proxy], [], [], 0)[0]


def example(name, *arguments):
    return subprocess.check_output([sys.executable, EXAMPLES / name, *arguments], text=True)


def test_environments_pickle_to_workers(url):
    code = f"""
    import ray_setup, gymnasium, peekgym, ray
    assert ray.util.get_node_ip_address() == "127.0.0.1"
    ray_setup.start_ray(1)
    for place in (None, {url!r}):
        env = gymnasium.make("peekgym/PendulumGust-v0", url=place)
        env.reset(seed=0)
        there = ray.get(ray.remote(lambda copy: copy.step([1, 1])[0]).remote(env))
        print((there == env.step([1, 1])[0]).all())
    """
    assert python(code, cwd=EXAMPLES).split() == ["True", "True"]


def test_ray_listens_only_on_loopback():
    code = """
    import ray_setup, ray, psutil
    ray_setup.start_ray(1)
    ray.get(ray.remote(lambda: 0).remote())
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        print(*(each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"))
    """
    assert {ip.removeprefix("::ffff:") for ip in python(code, cwd=EXAMPLES).split()} == {"127.0.0.1"}


def test_a_clusters_address_leaves_rays_settings_alone():
    code = "import os; before = dict(os.environ); import ray_setup; print(before == dict(os.environ))"
    assert python(code, cwd=EXAMPLES, RAY_ADDRESS="127.0.0.1:6379").strip() == "True"


def test_rllib():
    assert "3600 steps: return -" in example("rllib_ppo.py")


def test_a_sweep_that_bench_tabulates(tmp_path):
    example("ray_sweep.py", tmp_path / "mine")
    flags = ["--agents", "clock", "--costs", "0.25,0.5,1,2", "--include", tmp_path / "mine", "--out", tmp_path / "out"]
    rows = command("bench", "ChainInterval-v0", *flags)["rows"]
    assert [row["agent"] for row in rows] == ["clock", "linear rule"] * 4
    assert rows[5]["discounted_return"]["mean"] > rows[4]["discounted_return"]["mean"]

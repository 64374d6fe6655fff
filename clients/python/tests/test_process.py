"""The server that the client starts."""

import sys
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import pytest
from conftest import python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def server_of(env):
    return env.unwrapped._batch.connection.server


def gone(pid, within=5):
    deadline = time.monotonic() + within
    while time.monotonic() < deadline:
        try:
            if Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.02)
    return False


START = """
import os, gymnasium as gym, peekgym
env = gym.make_vec("peekgym/Pendulum-v1", 65536)
server = env._batch.connection.server
pid, folder = server.process.pid, os.path.dirname(server.url.removeprefix("ws+unix://"))
del server
"""


@pytest.mark.parametrize("ending", ["pass", "os._exit(0)", "env.close(); assert not os.path.exists(f'/proc/{pid}')"])
def test_nothing_is_left_behind(ending):
    pid, folder = python(f"{START}print(pid, folder, flush=True)\n{ending}").split()
    assert gone(pid)
    assert not Path(folder).exists()


@pytest.mark.parametrize("ending", ["pass", "env.close()", "env.reset()"])
def test_a_killed_servers_folder_is_removed(ending):
    kill = "print(folder); os.kill(pid, 9); os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)"
    folder = python(f"{START}{kill}\ntry: {ending}\nexcept peekgym.ConnectionLost: os._exit(0)", PYTHONUNBUFFERED="1")
    assert not Path(folder.strip()).exists()


def test_the_next_server_clears_up_after_one_killed_with_its_client():
    with tempfile.TemporaryDirectory() as short:
        code = f"""{START}
import subprocess, sys
both_die = {START!r} + "print(folder, flush=True); os.kill(pid, 9); os.waitpid(pid, 0); os._exit(0)"
left = subprocess.check_output([sys.executable, "-c", both_die], text=True).strip()
print(os.path.exists(left))
subprocess.run([sys.executable, "-c", {START!r}], check=True)
print(os.path.exists(left), os.path.exists(folder))
"""
        assert python(code, TMPDIR=short).split() == ["True", "False", "True"]


def test_environments_share_one_server():
    first, second = gym.make("peekgym/Chain-v0"), gym.make("peekgym/Pendulum-v1")
    assert server_of(first) is server_of(second)
    first.close()
    assert second.reset(seed=0)[0].shape == (3,)


def test_65536_pendulums_take_under_50_megabytes():
    code = "env.reset(); env.step(env.action_space.sample()); print(open(f'/proc/{pid}/status').read())"
    assert int(python(START + code).split("VmHWM:")[1].split()[0]) < 50_000

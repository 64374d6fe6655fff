"""Python beside the command line's agents."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from conftest import command, serving

import peekgym
from peekgym import _server


@pytest.mark.parametrize("task", ["PendulumSkip-v0", "PendulumNoise-v0", "Pendulum-v1"])
def test_python_plays_a_go_policy_as_go_does(task, tmp_path):
    file = tmp_path / "policy.safetensors"
    command("train", task, "--agent", "ppo", "--steps", 50000, "--out", file, "-o", "max_ticks=20")
    policy = peekgym.load(file)
    ours = peekgym.evaluate(policy, policy.task, episodes=20, **policy.options)
    theirs = command("eval", "--policy", file, "--episodes", 20)
    for measure in ("return", "looks"):
        assert ours[measure] == pytest.approx(theirs[measure], rel=1e-4)


def test_a_python_agent_joins_a_sweep(tmp_path):
    result = peekgym.evaluate(lambda state: [state == 4, 9], "ChainInterval-v0", episodes=50, name="mine")
    result.save(tmp_path / "mine.json")
    flags = ["--agents", "clock", "--episodes", 50, "--include", tmp_path / "mine.json", "--out", tmp_path / "out"]
    clock, mine = command("bench", "ChainInterval-v0", *flags)["rows"]
    assert (mine["agent"], mine["return"]) == ("mine", clock["return"])
    assert mine["over_clock"] == {"mean": 0, "low": 0, "high": 0}


linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's signals and limits")
ENDLESS = "train Pendulum-v1 --agent ppo --steps 1000000000 -s batch=64 --checkpoint-every 50ms --out policy"


@contextlib.contextmanager
def running(folder, line, before="", **streams):
    """Starts the command line in a folder, after some shell code."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    shell = ["bash", "-c", f'set -f; {before} exec "$0" {line}', _server.binary()]
    with subprocess.Popen(shell, cwd=folder, text=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def refusal(folder, line, before=""):
    with running(folder, line, before) as process:
        _, message = process.communicate(timeout=60)
        assert process.returncode == 1, message
        return message


def await_checkpoints(process, folder, count=2):
    seen = set()
    deadline = time.monotonic() + 60
    while len(seen) < count:
        assert process.poll() is None
        assert time.monotonic() < deadline
        with contextlib.suppress(FileNotFoundError):
            seen.add((folder / "policy.checkpoint").stat().st_mtime_ns)
        time.sleep(0.002)


@linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupt_saves_the_policy(name, tmp_path):
    with running(tmp_path, ENDLESS + " --json") as process:
        await_checkpoints(process, tmp_path, 3)
        process.send_signal(getattr(signal, name))
        assert json.load(process.stdout)["interrupted"]
    assert command("eval", "--policy", tmp_path / "policy", "--episodes", 2)["agent"] == "ppo"
    assert sorted(os.listdir(tmp_path)) == ["policy", "policy.checkpoint"]


@linux
def test_a_closed_terminal_saves_the_policy(tmp_path):
    terminal, device = os.openpty()
    # A session's leader takes the first terminal that it opens for its own.
    attach = f"exec <>{os.ttyname(device)} >&0 2>&0;"
    with running(tmp_path, ENDLESS, attach, start_new_session=True) as process:
        await_checkpoints(process, tmp_path, 3)
        os.close(device)
        os.close(terminal)
        assert process.wait(60) >= 0, "no signal killed it"
    assert command("eval", "--policy", tmp_path / "policy", "--episodes", 2)["agent"] == "ppo"


@linux
def test_nohup_is_obeyed(tmp_path):
    with running(tmp_path, ENDLESS, "trap '' HUP;") as process:
        await_checkpoints(process, tmp_path)
        process.send_signal(signal.SIGHUP)
        await_checkpoints(process, tmp_path, 5)
        assert not (tmp_path / "policy").exists()


@linux
def test_a_killed_run_resumes_to_the_same_file(tmp_path):
    line = "train PendulumSkip-v0 --agent trpo --steps 200000 --seed 4"
    command(*line.split(), "--out", tmp_path / "unbroken")
    for _ in range(3):
        with running(tmp_path, line + " --checkpoint-every 2ms --resume --out policy") as process:
            await_checkpoints(process, tmp_path, 4)
    assert "add --resume" in refusal(tmp_path, line + " --out policy")
    command(*line.split(), "--resume", "--out", tmp_path / "policy")
    assert (tmp_path / "policy").read_bytes() == (tmp_path / "unbroken").read_bytes()
    assert sorted(os.listdir(tmp_path)) == ["policy", "unbroken"]


@linux
def test_a_silent_server_does_not_hold_up_an_interrupt(tmp_path):
    with serving() as (url, server), running(tmp_path, f"{ENDLESS} --url {url}") as process:
        await_checkpoints(process, tmp_path, 6)
        server.send_signal(signal.SIGSTOP)
        process.send_signal(signal.SIGINT)
        # The client's own patience is a minute.
        process.wait(30)
    assert sorted(os.listdir(tmp_path)) == ["policy", "policy.checkpoint"]


@linux
def test_a_result_outlives_its_folder(tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    line = ENDLESS.replace("--out policy", "--out folder/policy")
    with running(tmp_path, line, f"export TMPDIR={tmp_path};") as process:
        await_checkpoints(process, folder, 3)
        folder.rename(tmp_path / "moved")
        process.send_signal(signal.SIGINT)
        _, message = process.communicate(timeout=60)
    (rescued,) = tmp_path.glob("peekgym-rescued-*/policy")
    assert f"it is saved as {rescued}" in message
    assert command("eval", "--policy", rescued, "--episodes", 2)["agent"] == "ppo"


@linux
@pytest.mark.parametrize(
    "line",
    [
        "train Pendulum-v1 --agent ppo --steps 1000000000 -s hidden=[512,512] --out policy",
        "train PendulumGust-v0 --agent planner --out policy",
        "bench Pendulum-v1 --agents ppo --steps 1000000000 --episodes 100000 --out .",
        "reproduce pendulum --steps 1000000000 --out .",
    ],
)
def test_too_little_disk_is_found_first(line, tmp_path):
    assert "needs room for" in refusal(tmp_path, line, "ulimit -f 500;")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@linux
@pytest.mark.parametrize(
    ("limit", "line"),
    [
        ("-d 400000", "train Pendulum-v1 --agent ppo -s lanes=65536 -s hidden=[2048,2048,2048,2048]"),
        ("-v 3000000", "train Pendulum-v1 --agent trpo -s batch=131072 -s hidden=[1024,1024]"),
        ("-d 2000000", "bench Pendulum-v1 --agents trpo -s trpo.batch=131072 -s trpo.hidden=[1024,1024]"),
        ("-d 400000", "train ChainInterval-v0 -o length=2000 -o max_interval=4000 --agent qlearn"),
    ],
)
def test_too_little_memory_is_found_first(limit, line, tmp_path):
    assert f"ulimit {limit[:2]} leaves" in refusal(tmp_path, line + " --out out", f"ulimit {limit};")

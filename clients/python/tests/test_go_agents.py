"""Python beside the command line's agents."""

import json
import runpy
import signal
import subprocess
import time

import pytest
from conftest import EXAMPLES, command

import peekgym
from peekgym import _server


@pytest.mark.parametrize("task", ["PendulumSkip-v0", "PendulumNoise-v0", "Pendulum-v1"])
def test_numpy_plays_a_go_policy_as_go_does(task, tmp_path):
    file = tmp_path / "policy.safetensors"
    command("train", task, "--agent", "ppo", "--steps", 50000, "--out", file, "-o", "max_ticks=20")
    policy = runpy.run_path(str(EXAMPLES / "go_policy.py"))["Policy"](str(file))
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


def test_an_interrupt_saves_the_policy(tmp_path):
    file = tmp_path / "policy.safetensors"
    line = [
        _server.binary(),
        "train",
        "Pendulum-v1",
        "--agent",
        "ppo",
        "--steps",
        "1000000000",
        "--json",
        "--out",
        file,
    ]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
        time.sleep(1.5)
        process.send_signal(signal.SIGINT)
        assert json.load(process.stdout)["interrupted"]
    assert command("eval", "--policy", file, "--episodes", 2)["agent"] == "ppo"

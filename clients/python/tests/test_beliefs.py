"""Tasks that are planned on beliefs."""

import json
import os
import signal
import subprocess
import threading

import pytest
from conftest import ROOT

import peekgym
from peekgym import _progress, _server

FILTER = ROOT / "docs/models/filter.yaml"


def test_every_way_to_solve_gives_one_answer(url):
    own = peekgym.solve(FILTER, budget=0.2)
    command = [_server.binary(), "solve", FILTER, "--budget", "0.2", "--json"]
    assert own == json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert own == peekgym.solve(FILTER, budget=0.2, url=url)
    assert own.start_value <= own.upper_bound < own.start_value + 0.01
    assert [sensor.name for sensor in own.sensors] == ["pressure", "inspect"]
    assert "without pressure" in str(own)


def test_the_optimal_agent_earns_the_value_from_its_file(tmp_path):
    peekgym.train(FILTER, agent="optimal").save(tmp_path / "filter.safetensors")
    result = peekgym.evaluate(peekgym.load(tmp_path / "filter.safetensors"), FILTER, episodes=2000, batched=True)
    earned = result.discounted_return
    assert result.optimum.value == pytest.approx(earned.mean, abs=earned.high - earned.low)
    assert result.optimum.gap.mean == 0


def test_ctrl_c_returns_the_bounds_so_far(monkeypatch):
    closing = threading.Event()

    def interrupt_once_there_are_bounds(_, line):
        if "a gap of" in line and not closing.is_set():
            closing.set()
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(_progress.Progress, "say", interrupt_once_there_are_bounds)
    solution = peekgym.solve("ChainDrift-v0", max_ticks=400, budget=600)
    assert solution.stopped == "interrupted"
    assert solution.start_value < solution.upper_bound
    assert not solution.optimal


@pytest.mark.parametrize(("options", "cause"), [({"delay": 1}, "delay"), ({"discount": 1}, "max_ticks")])
def test_what_cannot_be_solved_says_why(options, cause):
    with pytest.raises(peekgym.Error, match=cause):
        peekgym.solve(FILTER, **options)

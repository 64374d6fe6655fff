"""A file from the command line plays in Python as it does there."""

import functools
import runpy

import numpy as np
import pytest
from conftest import EXAMPLES, PUMP, SENSINGS, command
from safetensors.numpy import load_file

import peekgym

CASES = [
    *((task, f"-o sensing={sensing}") for task in ("Pendulum-v1", "CartPole-v1") for sensing in SENSINGS),
    *(("FrozenLake-v1", f"-o sensing={sensing}") for sensing in SENSINGS),
    ("ChainInterval-v0", "-o flat_actions=true"),
    ("PendulumSkip-v0", "-o show_age=false -s history=0 -s sample_looks=false"),
    ("PendulumGust-v0", "-o sensing=interval -s history=3 -s sample_looks=true"),
    ("Chain-v0", "-o sensing=skip -s sample_looks=true"),
    (PUMP, "-o sensing=skip -o cost=1"),
]


def train(file, task, flags):
    short = ["--steps", 20000, "-o", "max_ticks=20", "-o", "max_interval=4"]
    command("train", task, "--agent", "ppo", "--out", file, *short, *flags.split())
    return str(file)


@pytest.mark.parametrize(("task", "flags"), CASES)
def test_it_scores_as_eval_does(task, flags, tmp_path):
    file = train(tmp_path / "policy.safetensors", task, flags)
    policy = peekgym.load(file)
    # As a plain function with a reset, it plays one episode at a time.
    one_by_one = functools.partial(policy)
    one_by_one.reset = policy.reset
    ours = peekgym.evaluate(one_by_one, policy.task, episodes=20, **policy.options)
    theirs = command("eval", "--policy", file, "--episodes", 20)
    for measure in ("return", "discounted_return", "looks"):
        assert ours[measure] == pytest.approx(theirs[measure], rel=1e-4)


def test_the_weights_mean_what_the_docs_say(tmp_path):
    file = train(tmp_path / "policy.safetensors", "Pendulum-v1", "")
    torque = runpy.run_path(str(EXAMPLES / "read_weights.py"))["torque"]
    observations = np.random.default_rng(0).uniform(-1, 1, (50, 3)).astype(np.float32)
    want = [torque(load_file(file), observation) for observation in observations]
    np.testing.assert_allclose(peekgym.load(file)(observations)[:, 0], want, atol=1e-4)

"""The example go_policy.py plays a policy as Go does, or refuses it."""

import runpy

import pytest
from conftest import EXAMPLES, PUMP, SENSINGS, command

import peekgym

Policy = runpy.run_path(str(EXAMPLES / "go_policy.py"))["Policy"]
CASES = [
    *((task, f"-o sensing={sensing}") for task in ("Pendulum-v1", "CartPole-v1") for sensing in SENSINGS),
    *(("FrozenLake-v1", f"-o sensing={sensing}") for sensing in SENSINGS if sensing != "noise"),
    ("ChainInterval-v0", "-o flat_actions=true"),
    ("PendulumSkip-v0", "-o show_age=false -s history=0 -s sample_looks=false"),
    ("PendulumGust-v0", "-o sensing=interval -s history=3 -s sample_looks=true"),
    (PUMP, "-o sensing=skip -o cost=1"),
]


def train(file, task, flags, agent="ppo"):
    short = ["--steps", 20000, "-o", "max_ticks=20", "-o", "max_interval=4"]
    command("train", task, "--agent", agent, "--out", file, *short, *flags.split())
    return str(file)


@pytest.mark.parametrize(("task", "flags"), CASES)
def test_it_scores_as_eval_does(task, flags, tmp_path):
    file = train(tmp_path / "policy.safetensors", task, flags)
    policy = Policy(file)
    ours = peekgym.evaluate(policy, policy.task, episodes=20, **policy.options)
    theirs = command("eval", "--policy", file, "--episodes", 20)
    for measure in ("return", "discounted_return", "looks"):
        assert ours[measure] == pytest.approx(theirs[measure], rel=1e-4)


@pytest.mark.parametrize(
    ("agent", "flags", "cause"), [("ppo", "-s sample_looks=true", "sample_looks"), ("qlearn", "", "not qlearn")]
)
def test_it_refuses_what_it_cannot_play(agent, flags, cause, tmp_path):
    file = train(tmp_path / "policy.safetensors", "Chain-v0", f"-o sensing=skip {flags}", agent)
    with pytest.raises(ValueError, match=cause):
        Policy(file)

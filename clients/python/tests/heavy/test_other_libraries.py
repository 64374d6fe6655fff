"""Time limits, attributes and models under OpenAI's gym and Stable-Baselines3."""

import functools

import gym
import gymnasium
import numpy as np
import pytest
from limits import LIMITS, LONGEST, PLAYS, assert_obeys_limits, expected_steps
from stable_baselines3.common.monitor import Monitor

import peekgym
from peekgym.sb3 import make_vec_env

CHAIN = "peekgym/Chain-v0"


@pytest.fixture(autouse=True, scope="module")
def _one_server():
    with peekgym.Env(CHAIN):
        yield


@pytest.mark.parametrize("play", PLAYS, ids=str)
def test_gym_obeys_every_limit(play):
    assert_obeys_limits(functools.partial(gym.make, CHAIN), *play)
    assert_obeys_limits(lambda **options: gym.make(gym.make(CHAIN, **options).spec), *play)


@pytest.mark.parametrize("play", PLAYS, ids=str)
def test_sb3_obeys_every_limit(play):
    sensing, action, ticks = play
    for limits in LIMITS:
        envs = make_vec_env(CHAIN, 2, sensing=sensing, max_interval=3, env_kwargs=limits)
        envs.reset()
        steps = next((step for step in range(1, LONGEST) if envs.step([action] * 2)[2].all()), LONGEST)
        assert steps == expected_steps(limits, sensing, ticks), limits
        envs.close()


def test_an_assignment_is_not_ignored():
    with pytest.raises(peekgym.InvalidInput, match="snapshot"):
        gym.make("peekgym/Pendulum-v1").unwrapped.state = [0, 0]
    envs = make_vec_env("peekgym/Pendulum-v1", 2)
    with pytest.raises(peekgym.InvalidInput, match="pass g="):
        envs.set_attr("g", 1)
    envs.set_attr("level", 1)
    assert envs.get_attr("level") == [1, 1]
    envs.set_attr("level", 2, indices=1)
    assert envs.get_attr("level") == [1, 2]


def test_sb3_has_a_seed_for_each_lane():
    envs = make_vec_env("peekgym/Pendulum-v1", 2)
    starts = envs.reset()
    seeds = envs.get_attr("np_random_seed")
    np.testing.assert_array_equal([peekgym.Env("Pendulum-v1").reset(seed=seed)[0] for seed in seeds], starts)


def test_their_lakes_as_models():
    def value(model):
        return peekgym.solve("Tabular-v0", model=model, discount=0.5).start_value

    old = gym.make("FrozenLake-v1", is_slippery=False)
    assert value(old) == value(Monitor(gymnasium.make("FrozenLake-v1", is_slippery=False))) == pytest.approx(0.5**5)
    with pytest.raises(peekgym.InvalidInput, match="TransformReward"):
        value(gym.wrappers.TransformReward(old, abs))

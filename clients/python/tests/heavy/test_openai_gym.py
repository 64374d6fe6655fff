"""OpenAI's gym 0.26."""

import gym
import gymnasium
import numpy as np
import pytest
from conftest import python

import peekgym


@pytest.mark.parametrize("imports", ["gym, peekgym", "peekgym, gym"])
def test_either_order_of_imports(imports):
    code = f"""
    import {imports}
    env = gym.make("peekgym/ChainInterval-v0", cost=2)
    env.reset(seed=0)
    print(isinstance(env.action_space, gym.spaces.MultiDiscrete), env.step([0, 3])[4]["cost"])
    """
    assert python(code).split() == ["True", "2.0"]


@pytest.mark.parametrize("library", [gym, gymnasium])
def test_the_four_value_adapter(library):
    old, new = peekgym.FourValueEnv(library.make("peekgym/PendulumSkip-v0")), gymnasium.make("peekgym/PendulumSkip-v0")
    assert old.seed(3) == [3]
    np.testing.assert_array_equal(old.reset(), new.reset(seed=3)[0])
    for _ in range(200):
        action = old.action_space.sample()
        (observation, reward, done, info), want = old.step(action), new.step(action)
        np.testing.assert_equal((observation, reward, done), (want[0], want[1], want[3]))
    assert info["TimeLimit.truncated"]
    np.testing.assert_array_equal(old.reset(), new.reset()[0])

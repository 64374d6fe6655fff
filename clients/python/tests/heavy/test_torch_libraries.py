"""TorchRL and skrl, on the native vector environment."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from skrl.envs.wrappers.torch import wrap_env
from torchrl.envs import GymWrapper

import peekgym

torch.set_num_threads(1)


@pytest.mark.parametrize("mode", ["SameStep", "Disabled"])
@pytest.mark.parametrize("task", ["PendulumSkip-v0", "CartPole-v1", "ChainInterval-v0"])
def test_torchrl_rolls_out_what_it_would_under_sync(task, mode):
    def rollout(envs):
        env = GymWrapper(envs, categorical_action_encoding=True)
        env.set_seed(0)
        torch.manual_seed(0)
        return env.rollout(40, break_when_any_done=False)

    name = f"peekgym/{task}"
    native = gym.make_vec(name, 3, autoreset_mode=mode, max_episode_steps=15)
    assert isinstance(native, peekgym.VectorEnv)
    ours = rollout(native)
    theirs = rollout(gym.make_vec(name, 3, "sync", {"autoreset_mode": mode}, max_episode_steps=15))
    assert ours.batch_size == (3, 40)
    assert ours["next", "done"].any()
    for key in ("observation", "reward", "terminated", "truncated"):
        torch.testing.assert_close(ours["next", key], theirs["next", key], rtol=0, atol=0)


def test_skrl_steps_and_renders():
    native, plain = (gym.make_vec("peekgym/PendulumSkip-v0", 2, render_mode="rgb_array") for _ in range(2))
    env = wrap_env(native, verbose=False)
    env.reset()
    plain.reset(seed=native.np_random_seed)
    np.testing.assert_array_equal(env.step(torch.ones(2, 2))[0], plain.step(np.ones((2, 2)))[0])
    np.testing.assert_array_equal(env.render(), plain.render())

"""Stable-Baselines3, unmocked."""

import functools
import runpy

import gymnasium as gym
import numpy as np
import pytest
import torch
from conftest import EXAMPLES
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnv, VecNormalize

from peekgym.sb3 import make_vec_env

torch.set_num_threads(1)
NAMES = [f"peekgym/{name}" for name in ("PendulumSkip-v0", "PendulumNoise-v0", "ChainInterval-v0", "CartPole-v1")]


@pytest.mark.filterwarnings("ignore:We recommend you to use a symmetric")
@pytest.mark.parametrize("name", NAMES)
def test_check_env(name):
    check_env(gym.make(name))


def assert_alike(ours, theirs, steps):
    np.testing.assert_array_equal(ours.reset(), theirs.reset())
    ours.action_space.seed(0)
    endings = 0
    for _ in range(steps):
        actions = np.array([ours.action_space.sample() for _ in range(ours.num_envs)])
        a, b = ours.step(actions), theirs.step(actions)
        for info in (*a[3], *b[3]):
            endings += info.get("episode", {}).pop("t", None) is not None
        np.testing.assert_equal([a[0], a[1], a[2], a[3]], [b[0], b[1].astype(np.float32), b[2], list(b[3])])
    assert endings > 0


@pytest.mark.parametrize("name", NAMES)
def test_it_equals_dummy_vec_env(name):
    ours, theirs = make_vec_env(name, 3, seed=4), env_util.make_vec_env(name, 3, seed=4)
    assert_alike(ours, theirs, 210)
    for envs in (ours, theirs):
        envs.seed(9)
        envs.set_options([{"x_init": 0.1}, {}, {"y_init": 0}] if "Pendulum" in name else None)
    assert_alike(ours, theirs, 210)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_subproc_vec_env(method):
    make = functools.partial(gym.make, f"peekgym:{NAMES[0]}")
    theirs = env_util.make_vec_env(make, 2, seed=4, vec_env_cls=SubprocVecEnv, vec_env_kwargs={"start_method": method})
    assert_alike(make_vec_env(NAMES[0], 2, seed=4), theirs, 201)
    theirs.close()


@pytest.mark.filterwarnings("error")
def test_wrappers_and_callbacks(tmp_path):
    envs, judge = (VecNormalize(make_vec_env(NAMES[0], 2, render_mode="rgb_array")) for _ in range(2))
    assert isinstance(envs.venv, VecEnv)
    assert envs.get_attr("render_mode") == ["rgb_array"] * 2
    with pytest.raises(AttributeError):
        envs.get_attr("nothing")
    callback = EvalCallback(judge, eval_freq=200, n_eval_episodes=2, best_model_save_path=tmp_path, verbose=0)
    model = PPO("MlpPolicy", envs, n_steps=256, n_epochs=1).learn(512, callback)
    assert -2000 < callback.best_mean_reward < -100, "the returns are the raw ones"
    assert [episode["l"] for episode in model.ep_info_buffer] == [200, 200]
    assert envs.render().shape == (1000, 500, 3)
    envs.save(tmp_path / "normal.pkl")


def test_ppo_learns_to_look():
    result = runpy.run_path(str(EXAMPLES / "sb3_ppo.py"))["result"]
    assert result.task_return.mean > -250
    assert result.looks.mean < 190


def test_dqn_finds_the_value_of_measuring():
    assert runpy.run_path(str(EXAMPLES / "sb3_dqn.py"))["result"]["return"].mean > 0.85, "never looking earns 0.8"

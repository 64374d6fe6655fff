"""Stable-Baselines3, unmocked."""

import functools
import os
import runpy

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
import torch
from conftest import EXAMPLES
from interrupts import assert_no_interrupt_passes_unnoticed
from stable_baselines3 import DQN, PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.logger import configure
from stable_baselines3.common.monitor import load_results
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecEnv, VecNormalize, VecVideoRecorder

import peekgym
from peekgym.sb3 import LogLooks, PeekVecEnv, make_vec_env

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
        for lane in np.flatnonzero(a[2]):
            for key in ("total_looks", "total_cost"):
                assert a[3][lane].pop(key) == a[3][lane]["episode"].pop(key)
        rewards = b[1].astype(np.float32) if isinstance(ours.unwrapped, PeekVecEnv) else b[1]
        np.testing.assert_equal([a[0], a[1], a[2], list(a[3])], [b[0], rewards, b[2], list(b[3])])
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


def test_monitor_files_and_methods_are_sb3s(tmp_path):
    arguments = {"seed": 4, "start_index": 5, "monitor_kwargs": {"info_keywords": ("cost",)}}
    ours = make_vec_env(f"peekgym:{NAMES[2]}", 2, monitor_dir=tmp_path / "ours", **arguments)
    theirs = env_util.make_vec_env(NAMES[2], 2, monitor_dir=tmp_path / "theirs", **arguments)
    assert isinstance(ours, PeekVecEnv)
    np.testing.assert_array_equal(ours.action_space.sample(), theirs.action_space.sample())
    assert_alike(ours, theirs, 60)
    assert sorted(os.listdir(tmp_path / "ours")) == sorted(os.listdir(tmp_path / "theirs"))
    a, b = (load_results(tmp_path / name).sort_values("r") for name in ("ours", "theirs"))
    np.testing.assert_array_equal(a[["r", "l", "cost"]], b[["r", "l", "cost"]])
    assert (a["total_looks"] > 0).all()
    for method in ("get_episode_rewards", "get_episode_lengths", "get_total_steps"):
        np.testing.assert_allclose(ours.env_method(method, indices=-1), theirs.env_method(method, indices=-1))


@pytest.mark.parametrize(
    "arguments",
    [
        {"wrapper_class": gym.wrappers.TransformReward, "wrapper_kwargs": {"func": lambda reward: 2 * reward}},
        {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": "fork"}},
        {"monitor_kwargs": {"allow_early_resets": False}},
    ],
    ids=lambda arguments: next(iter(arguments)),
)
def test_arguments_that_need_single_environments(arguments):
    ours = make_vec_env("ChainInterval-v0", 2, 4, cost=3, **arguments)
    theirs = env_util.make_vec_env(NAMES[2], 2, 4, env_kwargs={"cost": 3}, **arguments)
    assert type(ours) is type(theirs)
    assert_alike(ours, theirs, 30)
    ours.close()
    theirs.close()


def test_set_random_seed_decides_the_starts():
    def starts(make):
        set_random_seed(3)
        return make(NAMES[0], 2).reset()

    np.testing.assert_array_equal(starts(make_vec_env), starts(env_util.make_vec_env))


def test_a_video_needs_no_render_mode_and_changes_no_episode(tmp_path):
    recorded = VecVideoRecorder(make_vec_env(NAMES[0], 2, 4), tmp_path, lambda step: step == 5, video_length=3)
    assert_alike(recorded, env_util.make_vec_env(NAMES[0], 2, 4), 201)
    assert recorded.frames_per_sec == 30
    assert next(tmp_path.glob("*.mp4")).stat().st_size > 1000


@pytest.mark.parametrize("vec_env_cls", [None, DummyVecEnv])
@pytest.mark.parametrize(
    ("task", "options", "action"),
    [
        ("PendulumNoise-v0", {}, [0, 0.5]),
        ("Chain-v0", {"sensing": "skip", "cost": 2}, [0, 0]),
        ("Chain-v0", {"sensing": "interval", "cost": 2}, [0, 6]),
        ("CartPole-v1", {}, 0),
    ],
)
def test_an_episodes_looks_and_cost_are_those_of_evaluate(task, options, action, vec_env_cls):
    envs = make_vec_env(task, 1, 0, options, vec_env_cls=vec_env_cls)
    envs.reset()
    info = {}
    while "episode" not in info:
        info = envs.step(np.array([action]))[3][0]
    want = peekgym.evaluate(lambda _: action, task, 1, **options)
    assert info["episode"]["total_looks"] == want.looks.mean
    assert info["episode"]["total_cost"] == pytest.approx(want.cost.mean)


@pytest.mark.parametrize("algorithm", [functools.partial(PPO, n_steps=32), DQN], ids=["on-policy", "off-policy"])
def test_looks_and_cost_reach_the_log(algorithm, tmp_path):
    model = algorithm("MlpPolicy", make_vec_env("CartPole-v1", 2, 0, cost=0.5), seed=0, stats_window_size=3)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    model.learn(256, LogLooks(), log_interval=1)
    log = pd.read_csv(tmp_path / "progress.csv").dropna(subset="rollout/ep_len_mean")
    assert len(log) > 2
    np.testing.assert_allclose(log["rollout/ep_looks_mean"], log["rollout/ep_len_mean"])
    np.testing.assert_allclose(log["rollout/ep_cost_mean"], 0.5 * log["rollout/ep_len_mean"])


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("name", [NAMES[0], NAMES[2], NAMES[3]])
def test_evaluate_takes_predict_as_it_is(name, batched):
    model = PPO("MlpPolicy", make_vec_env(name))

    def totals(policy):
        torch.manual_seed(0)
        return peekgym.evaluate(policy, name, 2, batched=batched, max_ticks=20).totals

    assert totals(model.predict) == totals(lambda seen: model.predict(seen)[0])


@pytest.mark.parametrize("method", ["step", "reset"])
def test_an_interrupt_never_passes_unnoticed(method, where):
    with peekgym.Env(NAMES[0], **where):  # It keeps a self-started server running.
        envs = make_vec_env(NAMES[0], 2, max_ticks=2, **where)
        step = functools.partial(envs.step, np.ones((2, 2), np.float32))
        call = step if method == "step" else envs.reset
        assert_no_interrupt_passes_unnoticed(call, begin=envs.reset, step=step, snapshot=envs.envs.snapshot)


def test_ppo_learns_to_look():
    result = runpy.run_path(str(EXAMPLES / "sb3_ppo.py"))["result"]
    assert result.task_return.mean > -250
    assert result.looks.mean < 190


def test_dqn_finds_the_value_of_measuring():
    assert runpy.run_path(str(EXAMPLES / "sb3_dqn.py"))["result"]["return"].mean > 0.85, "never looking earns 0.8"

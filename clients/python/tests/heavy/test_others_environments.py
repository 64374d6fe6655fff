"""Environments from their own packages, wrapped."""

import functools

import gymnasium as gym
import minigrid.wrappers
import numpy as np
import pytest
from stable_baselines3 import PPO

import peekgym


def grid():
    """Its observation is a Dict of a small image, a direction and a text."""
    return gym.make("MiniGrid-Empty-5x5-v0")


def picture():
    return minigrid.wrappers.ImgObsWrapper(minigrid.wrappers.RGBImgPartialObsWrapper(grid()))


def named(name):
    return functools.partial(gym.make, name)


FLAT = ["Acrobot-v1", "MountainCar-v0", "MountainCarContinuous-v0", "LunarLander-v3", "Hopper-v5"]
TASKS = {name: named(name) for name in FLAT} | {"dict": grid, "image": picture}


@pytest.mark.parametrize("sensing", ["skip", "select", "interval", "plan"])
@pytest.mark.parametrize("name", TASKS)
def test_it_plays_as_it_does_bare(name, sensing):
    with TASKS[name]() as bare, peekgym.wrap(TASKS[name](), sensing=sensing, cost=0.1, max_interval=3) as env:
        ticks = []
        step = env.env.step
        env.env.step = lambda control: ticks.append(control) or step(control)
        env.action_space.seed(0)
        env.reset(seed=1)
        truth, _ = bare.reset(seed=1)
        for _ in range(40):
            observation, _, terminated, truncated, info = env.step(env.action_space.sample())
            results = [bare.step(control) for control in ticks]
            ticks.clear()
            assert env.observation_space.contains(observation)
            assert info["task_reward"] == pytest.approx(sum(result[1] for result in results))
            assert (terminated, truncated) == results[-1][2:4]
            truth = results[-1][0]
            if np.all(info.get("bought", info["looked"])):
                np.testing.assert_equal(sample(observation, truth), truth)
            if terminated or truncated:
                break


def sample(observation, truth):
    if isinstance(observation, dict):
        return observation.get("sample", observation)
    return observation[: len(truth)]


@pytest.mark.parametrize(("name", "options"), [("Hopper-v5", {"noise_scale": 0.01}), ("LunarLander-v3", {})])
def test_ppo_improves_under_noise(name, options):
    policy = peekgym.train(TASKS[name], steps=80_000, sensing="noise", cost=0.01, **options)
    before = peekgym.evaluate(
        peekgym.train(TASKS[name], "random", sensing="noise", **options), TASKS[name], 20, sensing="noise", **options
    )
    after = peekgym.evaluate(policy, TASKS[name], 20, sensing="noise", **options)
    assert after.task_return.low > before.task_return.high


def test_ppo_swings_the_acrobot_up_and_seldom_looks():
    options = {"sensing": "skip", "cost": 0.5}
    policy = peekgym.train(TASKS["Acrobot-v1"], steps=400_000, **options)
    trace = peekgym.record(policy, TASKS["Acrobot-v1"], 30, **options)
    assert len(trace["tick"]) < 30 * 110
    assert trace["looked"].mean() < 0.5


def test_stable_baselines3_trains_on_it_and_is_evaluated_inside_its_wrappers():
    env = gym.wrappers.NormalizeObservation(peekgym.wrap(gym.make("CartPole-v1"), sensing="skip", cost=0.05))
    model = PPO("MlpPolicy", env, n_steps=512, learning_rate=1e-3, seed=0).learn(12_000)
    env.update_running_mean = False
    assert peekgym.evaluate(model.predict, env, 20).task_return.low > 60, "random play lasts about 22 ticks"


def test_stable_baselines3_takes_an_image_with_its_age():
    model = PPO("MultiInputPolicy", peekgym.wrap(picture(), sensing="skip", cost=0.01), n_steps=64, n_epochs=1).learn(
        64
    )
    result = peekgym.evaluate(model.predict, picture, 2, sensing="skip", cost=0.01, max_ticks=9)
    assert result.cost.mean == pytest.approx(0.01 * result.looks.mean)

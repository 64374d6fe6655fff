"""Trains on Gymnasium's own environments: LunarLander beside Stable-Baselines3, and Acrobot at a price."""

import functools
import statistics
import time
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from timing import table
from train import best_threads

import peekgym

GOAL, WINDOW = 200, 100
# SB3 can take over ten minutes a seed, so it is stopped at so many times our median.
PATIENCE = 4
lander = functools.partial(gym.make, "LunarLander-v3")
acrobot = functools.partial(gym.make, "Acrobot-v1")


def result(seconds: float, steps: int, policy: Any) -> dict[str, float]:
    played = peekgym.evaluate(policy, lander, episodes=32, batched=True)
    return {"seconds": seconds, "steps": steps, "return when played": played["return"].mean}


def ours(seed: int) -> dict[str, float]:
    def stop_at_goal(curve: list[Any]) -> None:
        returns = np.repeat([point["return"] for point in curve], [point.episodes for point in curve])
        if len(returns) >= WINDOW and returns[-WINDOW:].mean() >= GOAL:
            raise StopIteration

    start = time.perf_counter()
    policy = peekgym.train(lander, seed=seed, callback=stop_at_goal, progress=False)
    return result(time.perf_counter() - start, policy.steps, policy)


def zoo_ppo(seed: int) -> Any:
    settings = {"n_steps": 1024, "batch_size": 64, "gae_lambda": 0.98, "gamma": 0.999, "n_epochs": 4, "ent_coef": 0.01}
    return PPO("MlpPolicy", make_vec_env("LunarLander-v3", 16), seed=seed, **settings)


def theirs(seed: int, seconds: float) -> dict[str, float]:
    start = time.perf_counter()
    model = zoo_ppo(seed)

    def short_of_goal(*_: Any) -> bool:
        latest = model.ep_info_buffer
        is_short = len(latest) < WINDOW or sum(episode["r"] for episode in latest) < GOAL * WINDOW
        return is_short and time.perf_counter() - start < seconds

    model.learn(10**7, callback=short_of_goal)
    return result(
        time.perf_counter() - start, model.num_timesteps, functools.partial(model.predict, deterministic=True)
    )


def landers() -> None:
    best_threads(zoo_ppo(0), 16384)
    runs = {f"peekgym, seed {seed}": ours(seed) for seed in range(3)}
    limit = PATIENCE * statistics.median(run["seconds"] for run in runs.values())
    runs |= {f"SB3, seed {seed}": theirs(seed, limit) for seed in range(3)}
    title = f"LunarLander, until {WINDOW} training episodes average {GOAL}, or SB3 has had {limit:.0f} s"
    table(title, ["seconds", "steps", "return when played"], runs)


def acrobots() -> None:
    rows = {}
    for seed in range(5):
        policy = peekgym.train(acrobot, seed=seed, progress=False, sensing="skip", cost=0.5)
        trace = peekgym.record(policy, acrobot, episodes=100, progress=False, sensing="skip", cost=0.5)
        rows[f"seed {seed}"] = {"ticks": len(trace["tick"]) / 100, "% looked": 100 * trace["looked"].mean()}
    table("Acrobot under skip at 0.5", ["ticks", "% looked"], rows)


if __name__ == "__main__":
    landers()
    acrobots()

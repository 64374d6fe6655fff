"""Times training beside Stable-Baselines3 and sb3-contrib, in one run. Start-up and evaluation are left out."""

import functools
import json
import os
import statistics
import subprocess
import tempfile
import time
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from peers import torques
from sb3_contrib import TRPO
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from timing import race, table

from peekgym import _server, sb3

GOAL, EPISODES, SEEDS = -175, 50, range(5)


def command(*arguments: object) -> Any:
    return json.loads(subprocess.check_output([_server.binary(), *map(str, arguments), "--json"]))


def our_ppo(seed: int, file: str) -> float:
    """The shortest run that reaches the goal. Step sizes fall over a run, so each length is trained afresh."""
    for steps in range(20_000, 400_001, 10_000):
        run = command("train", "Pendulum-v1", "--agent", "ppo", "--seed", seed, "--steps", steps, "--out", file)
        if command("eval", "--policy", file, "--episodes", EPISODES)["task_return"]["mean"] >= GOAL:
            return float(run["seconds"])
    return float("inf")


def score(model: Any) -> float:
    envs, total = gym.make_vec("Pendulum-v1", EPISODES), 0.0
    observations, _ = envs.reset(seed=0)
    for _ in range(200):
        observations, rewards, *_ = envs.step(model.predict(observations, deterministic=True)[0])
        total += float(np.mean(rewards))
    return total


def zoo_ppo(seed: int) -> Any:
    settings = {"n_steps": 1024, "gamma": 0.9, "gae_lambda": 0.95, "n_epochs": 10, "learning_rate": 1e-3}
    return PPO("MlpPolicy", make_vec_env("Pendulum-v1", 4), use_sde=True, sde_sample_freq=4, seed=seed, **settings)


def paper_trpo(lanes: int) -> Any:
    settings = {"gamma": 0.98, "gae_lambda": 0.9, "target_kl": 0.000193, "cg_damping": 2.35e-5, "cg_max_steps": 10}
    return TRPO("MlpPolicy", make_vec_env("Pendulum-v1", lanes), 0.00428, 1024 // lanes, seed=0, **settings)


def learn(model: Any, steps: int) -> float:
    start = time.perf_counter()
    model.learn(steps, reset_num_timesteps=False)
    return time.perf_counter() - start


def best_threads(model: Any, steps: int) -> float:
    """Leaves PyTorch at the thread count that suits the model, and returns its steps a second."""
    learn(model, 1)
    rates = {}
    for threads in (1, 2):
        torch.set_num_threads(threads)
        rates[threads] = steps / learn(model, steps)
    torch.set_num_threads(max(rates, key=rates.__getitem__))
    return max(rates.values())


def their_ppo(seed: int) -> float:
    model, seconds = zoo_ppo(seed), 0.0
    while model.num_timesteps < 200_000 and score(model) < GOAL:
        seconds += learn(model, 4096)
    return seconds


def vec_env() -> None:
    contestants = {"peekgym": sb3.make_vec_env("Pendulum-v1", 64), "SB3": make_vec_env("Pendulum-v1", 64)}
    for envs in contestants.values():
        envs.reset()
    times = race({name: functools.partial(envs.step, torques(64)) for name, envs in contestants.items()})
    rows = {"µs a step of 64, beside DummyVecEnv": times | {"ratio": times["SB3"] / times["peekgym"]}}
    rates: dict[str, list[float]] = {"1": [], "0": []}
    for poll in [*rates] * 3:
        os.environ["PEEKGYM_POLL"] = poll
        envs = sb3.make_vec_env("Pendulum-v1", 4)
        rates[poll].append(4096 / learn(PPO("MlpPolicy", envs, n_steps=1024, n_epochs=4), 4096))
        envs.close()
    table("VecEnv", ["peekgym", "SB3", "ratio"], rows)
    medians = {"default": statistics.median(rates["1"]), "blocking reads": statistics.median(rates["0"])}
    table("SB3's PPO on our VecEnv", list(medians), {"steps a second": medians})


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = f"{folder}/policy"
        ours = statistics.median(our_ppo(seed, file) for seed in SEEDS)
        run = command("train", "Pendulum-v1", "--agent", "trpo", "-s", "preset=paper", "--out", file)
    best_threads(zoo_ppo(0), 4096)
    theirs = statistics.median(their_ppo(seed) for seed in SEEDS)
    rate, their_rate = run["steps"] / run["seconds"], best_threads(paper_trpo(16), 20480)
    rows = {
        f"PPO: seconds to {GOAL}, median of {len(SEEDS)} seeds": {
            "peekgym": ours,
            "SB3": theirs,
            "ratio": theirs / ours,
        },
        "TRPO, the paper's settings: steps a second": {"peekgym": rate, "SB3": their_rate, "ratio": rate / their_rate},
    }
    table("training", ["peekgym", "SB3", "ratio"], rows)


if __name__ == "__main__":
    main()
    vec_env()

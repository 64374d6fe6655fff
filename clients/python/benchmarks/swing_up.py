"""Times training on the pendulum beside RLtools, on one thread. Start-up, compiling and evaluation are left out.

It is apart from train.py because RLtools refuses to share a process with PyTorch. RLtools plays its own C++ pendulum.
"""

import contextlib
import functools
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import rltools
from timing import table

from peekgym import _server

GOAL, EPISODES, SEEDS = -150, 50, range(15)
# Both SACs are scored at every multiple of STRIDE steps. PPO's steps are many more, and cheaper.
STRIDE, PPO_STRIDE, MOST_STRIDES = 500, 4000, 60
# The seconds and the steps to the goal.
Run = tuple[float, float]

ENVIRONMENT = """
#include <rl_tools/rl/environments/pendulum/operations_cpu.h>
namespace environments = rl_tools::rl::environments;
template <typename T, typename TI>
struct ENVIRONMENT_FACTORY : environments::Pendulum<environments::pendulum::Specification<T, TI>> {
    static constexpr TI EPISODE_STEP_LIMIT = 70;
};
"""
LANES = 4
TUNED = {
    "ACTOR_HIDDEN_DIM": 32,
    "CRITIC_HIDDEN_DIM": 32,
    "ACTOR_BATCH_SIZE": 32,
    "CRITIC_BATCH_SIZE": 32,
    "N_ENVIRONMENTS": LANES,
    "OPTIMIZER_ALPHA": 0.006,
    "GAMMA": 0.98,
    "ACTOR_POLYAK": 0.98,
    "CRITIC_POLYAK": 0.98,
}


def command(*arguments: object) -> Any:
    line = [_server.binary(), *map(str, arguments), "--json"]
    return json.loads(subprocess.check_output(line, env=os.environ | {"GOMAXPROCS": "1"}))


def ours(agent: str, stride: int, seed: int, file: Path) -> Run:
    """The shortest run that reaches the goal. Step sizes fall over a run, so each length is trained afresh."""
    for steps in range(stride, stride * MOST_STRIDES + 1, stride):
        run = command("train", "Pendulum-v1", "--agent", agent, "--seed", seed, "--steps", steps, "--out", file)
        if command("eval", "--policy", file, "--episodes", EPISODES)["task_return"]["mean"] >= GOAL:
            return run["seconds"], steps
    return math.inf, math.inf


def compiled() -> Any:
    # RLtools compiles again whenever this path changes.
    folder = Path(rltools.CACHE_PATH, "peekgym")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "environment.h").write_text(ENVIRONMENT)
    pendulum = {"path": str(folder), "action_dim": 1, "observation_dim": 3}
    with contextlib.redirect_stdout(sys.stderr):
        return rltools.SAC(
            pendulum, interface_name="peekgym", enable_evaluation=False, STEP_LIMIT=STRIDE * MOST_STRIDES, **TUNED
        )


def score(state: Any) -> float:
    """On the episodes that our own policies are given."""
    envs, total = gym.make_vec("peekgym/Pendulum-v1", EPISODES), 0.0
    observations, _ = envs.reset(seed=0)
    for _ in range(200):
        # Its actions run from -1 to 1.
        observations, rewards, *_ = envs.step(2 * np.array([state.action(row) for row in observations]))
        total += float(np.mean(rewards))
    envs.close()
    return total


def theirs(module: Any, seed: int) -> Run:
    state, seconds = module.State(seed), 0.0
    for steps in range(STRIDE, STRIDE * MOST_STRIDES + 1, STRIDE):
        start = time.perf_counter()
        for _ in range(STRIDE // LANES):
            state.step()
        seconds += time.perf_counter() - start
        if score(state) >= GOAL:
            return seconds, steps
    return math.inf, math.inf


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "policy")
        contestants: dict[str, Callable[[int], Run]] = {
            "RLtools' SAC, tuned": functools.partial(theirs, compiled()),
            "`sac`": lambda seed: ours("sac", STRIDE, seed, file),
            "`ppo`": lambda seed: ours("ppo", PPO_STRIDE, seed, file),
        }
        runs = [[contestant(seed) for contestant in contestants.values()] for seed in SEEDS]
    medians = np.median(runs, axis=0)
    rows = {
        name: {"seconds": seconds, "steps": steps, "ratio": medians[0, 0] / seconds}
        for name, (seconds, steps) in zip(contestants, medians, strict=True)
    }
    table(f"to {GOAL} on one thread, median of {len(SEEDS)} seeds", ["seconds", "steps", "ratio"], rows)


if __name__ == "__main__":
    main()

"""Measures a Python policy as ``peekgym eval`` measures a Go one."""

import contextlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym._connection import Address
from peekgym._model import Task, resolve
from peekgym.env import Env
from peekgym.errors import InvalidInput
from peekgym.solving import Record, ask
from peekgym.vector import VectorEnv

MEASURES = ("return", "task_return", "discounted_return", "cost", "looks")
Policy = Callable[[Any], Any]


class Evaluation(Record):
    """Each measure's ``mean``, ``low`` and ``high``; ``totals`` by episode; and ``optimum`` where one is known."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that ``peekgym bench --include`` reads, whole or not at all."""
        draft = Path(f"{os.fspath(path)}.{os.getpid()}.tmp")
        draft.write_text(json.dumps(self))
        draft.replace(path)


def evaluate(
    policy: Policy,
    task: Task,
    episodes: int = 1000,
    seed: int = 0,
    *,
    batched: bool = False,
    name: str = "python",
    **options: Any,
) -> Evaluation:
    """Plays ``policy(observation) -> action``; episode i is seeded ``seed + i``.

    The policy is given only observations. If it has a method ``reset``, that is called as each episode begins.
    A ``batched`` policy plays all episodes at once, with a row for each.
    """
    if episodes < 1:
        raise InvalidInput(f"episodes must be at least 1, not {episodes}")
    address, options = Address.split(options)
    task, options = resolve(task, options)
    keywords = vars(address) | options
    env = VectorEnv(task, episodes, **keywords) if batched else Env(task, **keywords)
    with contextlib.closing(env):
        rules = env._batch.spec["rules"]
        if not rules["max_ticks"] and not rules["max_decisions"]:
            raise InvalidInput("an evaluation needs episodes that are sure to end: set max_ticks above 0")
        played = [_play(policy, env, seed + i, rules["discount"]) for i in range(1 if batched else episodes)]
        totals = dict(zip(MEASURES, np.column_stack(played).tolist(), strict=True))
        report = ask("score", task, keywords, 2, agent=name, episodes=totals | {"seed": seed})
    return Evaluation(report | {"totals": totals})


def _play(policy: Policy, env: Env | VectorEnv, seed: int, discount: float) -> NDArray[np.float64]:
    """Plays one episode in each lane. Its arithmetic serves numbers and arrays alike."""
    getattr(policy, "reset", lambda: None)()
    observation, _ = env.reset(seed=seed)
    net = task_return = discounted = cost = looks = 0.0
    weight: Any = 1.0
    running: Any = True
    while running is True or np.any(running):
        observation, reward, terminated, truncated, info = env.step(policy(observation))
        net += running * reward
        task_return += running * info.get("task_reward", reward)
        discounted += running * weight * reward
        cost += running * info.get("cost", 0.0)
        looks += running * info.get("looked", 1.0)
        weight = weight * info.get("discount", discount)
        running = running & ((terminated | truncated) ^ True)
    return np.array(np.broadcast_arrays(net, task_return, discounted, cost, looks))

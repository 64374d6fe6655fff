"""Tunes a simple rule at each price in Ray tasks, and saves the results for peekgym bench.

python ray_sweep.py mine
peekgym bench ChainInterval-v0 --agents clock,optimal --costs 0.25,0.5,1,2 --include mine --out results
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ray_setup import start_ray

# isort: split
import numpy as np
import ray

import peekgym
from peekgym.evaluation import Evaluation

TASK = "ChainInterval-v0"


def rule(patience: int) -> Callable[[Any], Any]:
    """Restarts in the last state, and otherwise waits longer the further it is from there."""
    return lambda states: np.stack([states == 4, patience * (4 - states % 4) - 1], axis=1)


def tune(cost: float) -> Evaluation:
    def score(patience: int) -> float:
        return float(peekgym.evaluate(rule(patience), TASK, seed=10**6, batched=True, cost=cost).discounted_return.mean)

    return peekgym.evaluate(rule(max(range(1, 9), key=score)), TASK, batched=True, name="linear rule", cost=cost)


start_ray()
folder, costs = Path(sys.argv[1]), [0.25, 0.5, 1, 2]
folder.mkdir(exist_ok=True)
for cost, result in zip(costs, ray.get([ray.remote(tune).remote(cost) for cost in costs]), strict=True):
    result.save(folder / f"rule-{cost}.json")
ray.shutdown()

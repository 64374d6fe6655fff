"""Does ppo's own choice of looks ever lose to always looking, or to never looking?"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import peekgym

EPISODES = 2000
PAIRS: list[tuple[str, str, float]] = [
    ("Chain-v0", "skip", 1),
    ("Chain-v0", "noise", 0.3),
    ("Chain-v0", "plan", 3),
    ("ChainDrift-v0", "interval", 1),
    ("FrozenLake-v1", "skip", 0.002),
    ("FrozenLake-v1", "interval", 0.01),
    ("MeasuringValue-v0", "skip", 0.1),
    ("CartPole-v1", "skip", 0.5),
    ("CartPole-v1", "select", 0.5),
    ("CartPole-v1", "interval", 0.5),
    ("CartPoleNoise-v0", "noise", 0.2),
    ("PendulumSkip-v0", "skip", 1),
]


def returns(task: str, settings: dict[str, Any], **options: Any) -> NDArray[np.float64]:
    policy = peekgym.train(task, agent="ppo", seed=21, settings=settings, **options)
    evaluation = peekgym.evaluate(policy, task, episodes=EPISODES, batched=True, **options)
    return np.array(evaluation.totals["discounted_return"])


def lead(differences: NDArray[np.float64]) -> str:
    return f"{differences.mean():.3g} ± {1.96 * differences.std() / np.sqrt(EPISODES):.2g}"


def main() -> None:
    print("| task | sensing | price | `ppo` | over always looking | over never looking |")
    print("|---|---|---:|---:|---:|---:|")
    for task, sensing, cost in PAIRS:
        own, always, never = (
            returns(task, settings, sensing=sensing, cost=cost) for settings in ({}, {"period": 1}, {"period": 0})
        )
        row = f"| `{task}` | `{sensing}` | {cost} | {own.mean():.4g} | {lead(own - always)} | {lead(own - never)} |"
        print(row.replace(" -", " \N{MINUS SIGN}"), flush=True)


if __name__ == "__main__":
    main()

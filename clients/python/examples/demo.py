"""Learns to swing up a pendulum, and when to look at it, with NumPy and the cross-entropy method.

Every candidate policy plays in lanes of one batch, so a generation is 200 calls of step.
"""

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

import peekgym  # noqa: F401 - registers the ids

TASK = "peekgym/PendulumSkip-v0"
CANDIDATES, ELITE, EPISODES, GENERATIONS = 200, 20, 24, 150
SHAPE = (3, 7)
Array = NDArray[np.floating]


def act(weights: Array, observation: Array) -> Array:
    """A linear policy that treats left and right alike. It looks where its second field is not negative."""
    cos, sin, speed, age = observation.T.reshape(4, len(weights), -1)
    speed = speed / 4
    features = np.stack([np.ones_like(cos), cos, cos**2, cos**2 * cos, speed**2, sin * speed, age / 2], axis=1)
    lean, spin, look = (weights @ features).transpose(1, 0, 2)
    return np.stack([5 * (lean * sin + spin * speed), look + age / 4], axis=-1).reshape(-1, 2)


def play(
    envs: gym.vector.VectorEnv[Array, Array, Array], weights: Array, seeds: list[int]
) -> tuple[Array, Array, Array]:
    """Returns each candidate's mean task return, looks and net return. All meet the same starts."""
    count = len(weights)
    weights = weights.astype(np.float32)
    observation, _ = envs.reset(seed=seeds * count)  # type: ignore[arg-type]
    totals = np.zeros((3, envs.num_envs))
    for _ in range(200):
        observation, _, _, _, info = envs.step(act(weights, observation))
        totals += info["task_reward"], info["looked"], info["task_reward"] - info["cost"]
    task, looks, net = totals.reshape(3, count, -1).mean(axis=2)
    return task, looks, net


def train(mean: Array, random: np.random.Generator) -> Array:
    envs = gym.make_vec(TASK, CANDIDATES * EPISODES)
    spread = np.ones(SHAPE)
    for generation in range(GENERATIONS):
        candidates = random.normal(mean, spread, (CANDIDATES, *SHAPE))
        *_, net = play(envs, candidates, random.integers(1000, 2**31, EPISODES).tolist())
        elite = candidates[net.argsort()[-ELITE:]]
        mean, spread = elite.mean(axis=0), 0.8 * elite.std(axis=0) + 0.15 * (1 - generation / GENERATIONS)
        if generation % 25 == 0:
            print(f"generation {generation}: mean net return {net.mean():.0f}", flush=True)
    return mean


def main() -> None:
    random = np.random.default_rng(0)
    before = random.normal(0, 0.3, SHAPE)
    after = train(before, random)
    judge = gym.make_vec(TASK, 1000)
    print(f"\n{TASK}, 1,000 unseen episodes of 200 ticks; a look costs 0.1")
    print(f"{'':8}{'task return':>12}{'looks':>8}{'net return':>12}")
    for name, weights in (("before", before), ("after", after)):
        task, looks, net = play(judge, weights[None], list(range(1000)))
        print(f"{name:8}{task[0]:12.1f}{looks[0]:8.1f}{net[0]:12.1f}")


if __name__ == "__main__":
    main()

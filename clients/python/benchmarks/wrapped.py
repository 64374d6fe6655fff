"""What wrapping adds to a Gymnasium environment's step, and what a Go policy takes from Python."""

import functools
from typing import Any

import gymnasium as gym
import numpy as np
from timing import Call, race, table

import peekgym


def stepping(env: Any, action: Any) -> Call:
    """Every contestant plays the same episodes, since a lander's step costs more once it has landed."""
    env.reset(seed=0)
    if isinstance(env, gym.vector.VectorEnv):
        return functools.partial(env.step, action)

    def step() -> None:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()

    return step


def one_car() -> dict[str, float]:
    car = functools.partial(gym.make, "MountainCar-v0")
    calls = {"bare": stepping(car(), 1)}
    cases: list[tuple[str, list[int], dict[str, Any]]] = [
        ("skip", [1, 1], {}),
        ("noise", [1, 2], {}),
        ("select", [1, 1, 0], {"delay": 2, "loss": 0.1, "max_looks": 99}),
        ("interval", [1, 7], {}),
    ]
    for sensing, action, options in cases:
        calls[sensing] = stepping(peekgym.wrap(car, sensing=sensing, cost=0.1, **options), np.array(action))
    times = race(calls, rounds=15, seconds=0.1)
    times["interval"] /= 8
    return times


def many_landers() -> dict[str, float]:
    lanes = 64
    lander = functools.partial(gym.make, "LunarLander-v3")
    actions = np.tile([0, 1], (lanes, 1))
    calls = {
        "bare": stepping(gym.vector.SyncVectorEnv([lander] * lanes), actions[:, 0]),
        "skip": stepping(peekgym.wrap(lander, num_envs=lanes, sensing="skip", cost=0.1), actions),
    }
    inside = gym.vector.VectorWrapper(gym.vector.SyncVectorEnv([lander] * lanes))
    calls["skip, around a VectorEnv"] = stepping(peekgym.wrap(inside, sensing="skip", cost=0.1), actions)
    return race(calls, rounds=15, seconds=0.5)


def policies() -> dict[str, float]:
    calls: dict[str, Call] = {}
    for lanes in (1, 64, 4096):
        policy = peekgym.train("PendulumSkip-v0", steps=1, progress=False)
        calls[str(lanes)] = functools.partial(policy, np.zeros((lanes, 4), np.float32))
    return race(calls)


if __name__ == "__main__":
    times = {"one MountainCar": one_car(), "64 LunarLanders": many_landers()}
    table("µs a tick", list({name: None for row in times.values() for name in row}), times)
    played = policies()
    table("µs a call, by lanes", list(played), {"a loaded ppo policy": played})

"""Environments such as users write."""

import gymnasium as gym
import numpy as np
from gymnasium import spaces


class Tank(gym.Env):
    """A level drifts, and action 1 refills it. It cuts its own episodes, and has no spec."""

    observation_space = spaces.Box(0, 10, (1,), np.float64)
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.level = (options or {}).get("level", self.np_random.uniform(5, 10))
        self.ticks = 0
        return np.array([self.level]), {"level": self.level}

    def step(self, action):
        self.level = 10.0 if action else max(self.level - self.np_random.uniform(0, 2), 0.0)
        self.ticks += 1
        reward = -3.0 * action - 10.0 * (self.level == 0)
        return np.array([self.level]), reward, False, self.ticks == 30, {"level": self.level}


class Shapes(gym.Env):
    """It shows draws from any space, takes actions from any, and minds one that is not its own."""

    def __init__(self, observation_space, action_space=None):
        self.observation_space = observation_space
        self.action_space = action_space or spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(int(self.np_random.integers(1 << 30)))
        self.shown = self.observation_space.sample()
        return self.shown, {}

    def step(self, action):
        assert self.action_space.contains(action), action
        self.action = action
        self.shown = self.observation_space.sample()
        return self.shown, 1.0, bool(self.np_random.random() < 0.1), False, {}


class Breaking(Tank):
    """After so many steps of all its copies, it does as it is told."""

    def __init__(self, fuse, fault):
        self.fuse = fuse
        self.fault = fault

    def step(self, action):
        result = super().step(action)
        return self.fault(*result) if next(self.fuse, None) is None else result

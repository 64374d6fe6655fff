"""In-process pendulums. Each returns a call that takes one step of a batch, with NumPy arrays in and out."""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray
from timing import Call


def torques(lanes: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).uniform(-2, 2, (lanes, 1)).astype(np.float32)


def single(env: gym.Env[Any, Any]) -> Call:
    env.reset(seed=0)
    env.action_space.seed(0)
    action = env.action_space.sample()

    def step() -> None:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()

    return step


def vector(envs: gym.vector.VectorEnv[Any, Any, Any]) -> Call:
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = envs.action_space.sample()
    return lambda: envs.step(actions)


def by_id(name: str, lanes: int, **options: Any) -> Call:
    return single(gym.make(name, **options)) if lanes == 1 else vector(gym.make_vec(name, lanes, **options))


def envpool(lanes: int, threads: int) -> Call:
    import envpool

    envs, actions = envpool.make_gymnasium("Pendulum-v1", num_envs=lanes, num_threads=threads), torques(lanes)
    envs.reset()
    return lambda: envs.step(actions)


def numpy(lanes: int) -> Call:
    """Gymnasium's float64 state, with each sine computed once. It is spared resets and flags."""
    random, actions = np.random.default_rng(0), torques(lanes)
    angle, speed = random.uniform(-np.pi, np.pi, lanes), random.uniform(-1, 1, lanes)
    sine = np.sin(angle)

    def step() -> object:
        torque = np.minimum(np.maximum(actions[:, 0], -2), 2)
        lean = angle - 2 * np.pi * np.rint(angle * (0.5 / np.pi))
        reward = -0.1 * speed * speed - lean * lean - 0.001 * torque * torque
        np.minimum(np.maximum(speed + 0.75 * sine + 0.15 * torque, -8), 8, out=speed)
        np.add(angle, 0.05 * speed, out=angle)
        observation = np.empty((lanes, 3), np.float32)
        observation[:, 0], observation[:, 1], observation[:, 2] = np.cos(angle), np.sin(angle, out=sine), speed
        return observation, reward

    return step


def jax(lanes: int) -> Call:
    """One jitted float32 step on the CPU. It is spared resets and flags."""
    import jax
    import jax.numpy as jnp

    def tick(angle: Any, speed: Any, actions: Any) -> Any:
        torque = jnp.clip(actions[:, 0], -2, 2)
        lean = angle - 2 * jnp.pi * jnp.round(angle * (0.5 / jnp.pi))
        reward = -(lean**2 + 0.1 * speed**2 + 0.001 * torque**2)
        speed = jnp.clip(speed + 0.75 * jnp.sin(angle) + 0.15 * torque, -8, 8)
        angle = angle + 0.05 * speed
        return angle, speed, jnp.stack([jnp.cos(angle), jnp.sin(angle), speed], axis=1), reward

    random, actions = np.random.default_rng(0), torques(lanes)
    jitted = jax.jit(tick)
    state = [jnp.asarray(random.uniform(-bound, bound, lanes), jnp.float32) for bound in (np.pi, 1)]

    def step() -> object:
        state[0], state[1], observation, reward = jitted(*state, actions)
        return np.asarray(observation), np.asarray(reward)

    return step

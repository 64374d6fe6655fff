"""A native batched ``VecEnv`` for Stable-Baselines3."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from peekgym._batch import Batch
from peekgym._interrupts import guarded
from peekgym.vector import VectorEnv

Array = NDArray[Any]


def make_vec_env(
    env_id: str, n_envs: int = 1, seed: int | None = None, env_kwargs: dict[str, Any] | None = None, **options: Any
) -> "PeekVecEnv":
    """As SB3's function of this name. The options are those of ``gymnasium.make``."""
    envs = PeekVecEnv(VectorEnv(env_id, n_envs, autoreset_mode="SameStep", **(env_kwargs or {}), **options))
    if seed is not None:
        envs.seed(seed)
    return envs


class PeekVecEnv(VecEnv):  # type: ignore[misc]
    """It keeps episode statistics itself, as if each lane had a ``Monitor``."""

    def __init__(self, envs: VectorEnv) -> None:
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = envs.metadata
        self._returns, self._began = np.zeros(envs.num_envs), np.zeros(envs.num_envs, int)
        self._steps, self._start_time = 0, time.time()

    @property
    def _batch(self) -> Batch:
        return self.envs._batch

    @guarded
    def reset(self) -> Array:
        given: list[dict[str, Any]] = self._options
        if all(options == given[0] for options in given):
            observations, _ = self.envs.reset(seed=self._seeds, options=given[0])
        else:
            self.envs.reset(seed=self._seeds)
            for lane, options in enumerate(given):
                mask = np.arange(self.num_envs) == lane
                observations, _ = self.envs.reset(seed=self._seeds, options={**options, "reset_mask": mask})
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._began[:] = 0, self._steps
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        batch = self.envs._batch
        request = batch.request
        try:  # See _interrupts.
            with batch.lock:
                ended, columns = batch.step(self._actions)[2], batch.columns
                infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(self.num_envs)]
                for name, column in batch.info.items():
                    for info, value in zip(infos, column.tolist(), strict=True):
                        info[name] = value
                self._returns += columns["reward"]
                self._steps += 1
                dones = columns["terminated"] | columns["truncated"]
                for lane in np.flatnonzero(dones).tolist() if ended else ():
                    infos[lane] |= self._ending(lane, columns)
                return columns["observation"].copy(), columns["reward"].astype(np.float32), dones, infos
        except BaseException as error:
            batch.note_failure(error, request)
            raise

    def _ending(self, lane: int, columns: dict[str, Array]) -> dict[str, Any]:
        length, seconds = int(self._steps - self._began[lane]), round(time.time() - self._start_time, 6)
        episode = {"r": round(float(self._returns[lane]), 6), "l": length, "t": seconds}
        self._returns[lane], self._began[lane] = 0, self._steps
        return {
            "episode": episode,
            "terminal_observation": columns["final_observation"][lane].copy(),
            "TimeLimit.truncated": not columns["terminated"][lane],
        }

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[Any]:
        return self.envs.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        if attr_name == "np_random_seed":
            seeds = self.envs._by_lane(self.envs.np_random_seed)
            return [seeds[lane] for lane in self._get_indices(indices)]
        name = f"single_{attr_name}" if attr_name in ("action_space", "observation_space") else attr_name
        return [getattr(self.envs, name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise AttributeError("the lanes are one environment, so an attribute cannot be set for only some")
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any) -> list[Any]:
        if method_name != "render":
            raise AttributeError(f"the lanes have no method {method_name!r}: they are one environment, which is .envs")
        return [self.envs._batch.render(lane)[0] for lane in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

"""A vector environment, as ``wrap`` returns it."""

import contextlib
import numbers
from typing import Any

import numpy as np
from gymnasium.vector import SyncVectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from peekgym import _infos
from peekgym._connection import Address
from peekgym._interrupts import guarded
from peekgym._rows import Array
from peekgym._world_batch import WorldBatch
from peekgym._worlds import Pool, Singles, Vector, autoreset_of
from peekgym.errors import InvalidInput
from peekgym.vector import read_mode
from peekgym.wrapping import Layer


def around(envs: Any, env_info: bool, options: dict[str, Any]) -> "WrappedVector":
    wrapped = WrappedVector(envs, env_info, options)
    if wrapped._batch.spec["multi_tick"]:
        wrapped._batch.close()
        raise InvalidInput(
            f"a vector environment ticks all its lanes together, and under sensing={options['sensing']} each needs "
            "its own number of ticks; give wrap a function and num_envs"
        )
    return wrapped


def of_function(make: Any, count: Any, env_info: bool, options: dict[str, Any]) -> "WrappedVector":
    if not isinstance(count, numbers.Integral) or count < 1:
        raise InvalidInput(f"num_envs must be a whole number of at least 1, not {count!r}")
    mode = read_mode(options.pop("autoreset_mode", "NextStep"))
    pool = Pool(make)
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(pool.close)
        envs = SyncVectorEnv([_Giver(env) for env in pool.take(int(count))], autoreset_mode=mode)
        wrapped = WrappedVector(envs, env_info, options)
        on_failure.pop_all()
    return wrapped


class _Giver:
    """Unlike a lambda, it can be pickled with the SyncVectorEnv that keeps it."""

    def __init__(self, env: Any) -> None:
        self.env = env

    def __call__(self) -> Any:
        return self.env


class WrappedVector(Layer, VectorWrapper):
    """It gives what ``SyncVectorEnv`` would over wrapped environments."""

    def __init__(self, envs: Any, env_info: bool, options: dict[str, Any]) -> None:
        VectorWrapper.__init__(self, envs)
        address, options = Address.split(options)
        self._env_info = env_info
        # A plain SyncVectorEnv adds nothing to its environments, and they can tick one at a time.
        self._world = Singles(envs.envs) if type(envs) is SyncVectorEnv else Vector(envs)
        mode = autoreset_of(envs)
        if read_mode(options.pop("autoreset_mode", mode)) != read_mode(mode):
            raise InvalidInput(f"this vector environment was made with the autoreset_mode {mode}, and keeps it")
        batch = WorldBatch(address, self._world, options, envs.num_envs, mode)
        self.metadata = envs.metadata | {"autoreset_mode": read_mode(mode)}
        self.single_observation_space = batch.observations.space(envs.single_observation_space)
        self.single_action_space = batch.actions.space(envs.single_action_space)
        self.observation_space = batch_space(self.single_observation_space, envs.num_envs)
        self.action_space = batch_space(self.single_action_space, envs.num_envs)
        self._adopt(batch)

    @guarded
    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        options = dict(options or {})
        mask = options.pop("reset_mask", None)
        with self._batch.lock:
            self._batch.reset(seed, mask, options)
            info: dict[str, Any] = {}
            if self._env_info:
                self._add_own_info(info, np.ones(self.num_envs, bool) if mask is None else np.array(mask))
            return self._batch.observe(), info

    @guarded
    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        batch = self._batch
        with batch.lock:
            endings = batch.step(actions)[2]
            columns = batch.columns
            everywhere = np.ones(self.num_envs, bool)
            if endings and "final_observation" in columns:
                ended = columns["terminated"] | columns["truncated"]
                finals = [batch.observe("final_", lane) for lane in np.flatnonzero(ended).tolist()]
                info = _infos.with_endings(batch, ended, finals)
                if self._env_info and isinstance(self._world, Singles):
                    self._merge(info["final_info"], self._world.tick_infos, ended)
            else:
                info = _infos.of_lanes(batch, columns.get("stepped", everywhere))
            if self._env_info:
                self._add_own_info(info, everywhere)
            observations = batch.observe()
            return (
                observations,
                columns["reward"].copy(),
                columns["terminated"].copy(),
                columns["truncated"].copy(),
                info,
            )

    def _add_own_info(self, info: dict[str, Any], lanes: Array) -> None:
        if isinstance(self._world, Singles):
            self._merge(info, self._world.infos, lanes)
        else:
            info |= {"env": self._world.info, "_env": lanes}

    def _merge(self, info: dict[str, Any], own: list[dict[str, Any]], lanes: Array) -> None:
        for lane in np.flatnonzero(lanes).tolist():
            self._add_info(info, {"env": own[lane]}, lane)

    def __del__(self) -> None:
        """Gymnasium 1.2 and earlier would close the environment within, which may still be in use."""

    def close(self, **keywords: Any) -> None:
        if hasattr(
            self, "_batch"
        ):  # Gymnasium also closes one whose making failed, and its owner still needs the rest.
            self._batch.close()
            self.env.close(**keywords)

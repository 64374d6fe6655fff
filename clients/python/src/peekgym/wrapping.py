"""Puts a price on looking at any Gymnasium environment."""

import weakref
from collections.abc import Callable
from typing import Any

import gymnasium

from peekgym import _old_gymnasium, _tokens
from peekgym._connection import Address
from peekgym._interrupts import guarded
from peekgym._world_batch import WorldBatch
from peekgym._worlds import Singles
from peekgym.errors import InvalidInput


def wrap(
    env: gymnasium.Env[Any, Any] | gymnasium.vector.VectorEnv | Callable[[], gymnasium.Env[Any, Any]],
    *,
    num_envs: int | None = None,
    env_info: bool = False,
    **options: Any,
) -> Any:
    """Returns an environment, or a vector one, under the given sensing and options.

    A function is called for one environment, or with ``num_envs`` for a batch, which also takes ``autoreset_mode``.
    The environment's own ``info`` may hold its true state, so only ``env_info`` passes it on, as ``info["env"]``.
    """
    if options.get("token"):
        options["token"] = _tokens.hide(options["token"])  # A wrapper's spec records its keywords.
    is_vector = isinstance(env, gymnasium.vector.VectorEnv)
    if isinstance(env, gymnasium.Env) or is_vector:
        if num_envs is not None:
            raise InvalidInput("num_envs goes with a function that makes an environment, not with an environment")
    elif not callable(env):
        raise InvalidInput(f"wrap takes a Gymnasium environment or a function that makes one, not {env!r:.60}")
    elif num_envs is None:
        return wrap(env(), env_info=env_info, **options)

    if isinstance(env, gymnasium.Env) and not is_vector:
        return Wrapped(env, env_info=env_info, **options)
    if not _old_gymnasium.HAS_VECTORS:
        return _old_gymnasium.VectorEnv()
    from peekgym import _wrapped_vector

    if is_vector:
        return _wrapped_vector.around(env, env_info, options)
    return _wrapped_vector.of_function(env, num_envs, env_info, options)


class Layer:
    """What single and vector wrappers share: their batch, and the views of it, whose names begin with ``_read``."""

    _batch: WorldBatch

    def _adopt(self, batch: WorldBatch) -> None:
        owner = weakref.proxy(self)  # A cycle would keep a dropped environment's server running.
        self._batch = batch
        batch.on_new_columns = lambda: owner._bind()
        self._bind()

    def _bind(self) -> None:
        """Makes those views."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_read")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._adopt(self._batch)


class Wrapped(Layer, gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """One environment, as ``wrap`` returns it."""

    def __init__(self, env: gymnasium.Env[Any, Any], *, env_info: bool = False, **options: Any) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, env_info=env_info, **options)
        gymnasium.Wrapper.__init__(self, env)
        address, options = Address.split(options)
        self._env_info = env_info
        self._world = Singles([env])
        batch = WorldBatch(address, self._world, options, None, "disabled")
        self.observation_space = batch.observations.space(env.observation_space)
        self.action_space = batch.actions.space(env.action_space)
        self._adopt(batch)

    def _bind(self) -> None:
        batch = self._batch
        self._read_observation = batch.observation_reader()
        self._read_reward, self._read_terminated, self._read_truncated = (
            batch.columns[name].data for name in ("reward", "terminated", "truncated")
        )
        self._read_info = [(name, column.data) for name, column in batch.info.items() if column.ndim == 1]
        self._read_info_rows = [(name, column[0].copy) for name, column in batch.info.items() if column.ndim > 1]

    @guarded
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if isinstance(seed, list | tuple | str | bool):
            raise InvalidInput(f"a seed must be a whole number, not {seed!r}")
        with self._batch.lock:
            self._batch.reset(seed, None, options)
            return self._read_observation(), {"env": self._world.infos[0]} if self._env_info else {}

    def step(self, action: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        batch = self._batch
        request = batch.request
        try:  # See _interrupts.
            with batch.lock:
                batch.step(action)
                info: dict[str, Any] = {name: column[0] for name, column in self._read_info}
                for name, row in self._read_info_rows:
                    info[name] = row()
                if self._env_info:
                    info["env"] = self._world.infos[0]
                observation = self._read_observation()
                return observation, self._read_reward[0], self._read_terminated[0], self._read_truncated[0], info
        except BaseException as error:
            batch.note_failure(error, request)
            raise

    def close(self) -> None:
        self._batch.close()
        self._bind()
        self.env.close()

"""A native batched ``VecEnv`` for Stable-Baselines3."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common import env_util
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import KVWriter
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from peekgym import Env, VectorEnv, _lanes, _old_gymnasium, _tokens
from peekgym._batch import Batch
from peekgym._interrupts import guarded
from peekgym._sb3_monitor import KEYWORDS, METHODS, TOTALS, BatchMonitor, Totals

Array = NDArray[Any]


def make_vec_env(
    env_id: str | Callable[..., gymnasium.Env[Any, Any]],
    n_envs: int = 1,
    seed: int | None = None,
    env_kwargs: dict[str, Any] | None = None,
    *,
    start_index: int = 0,
    monitor_dir: str | None = None,
    wrapper_class: Callable[..., gymnasium.Env[Any, Any]] | None = None,
    vec_env_cls: type | None = None,
    vec_env_kwargs: dict[str, Any] | None = None,
    monitor_kwargs: dict[str, Any] | None = None,
    wrapper_kwargs: dict[str, Any] | None = None,
    **options: Any,
) -> VecEnv:
    """As SB3's function of this name. The options are those of ``gymnasium.make``.

    It gives a ``PeekVecEnv``, unless an argument needs an environment for each lane, as ``wrapper_class`` does.
    """
    options = dict(**(env_kwargs or {}), **options)
    if "token" in options:
        options["token"] = _tokens.hide(options["token"])  # SubprocVecEnv pickles the options.
    monitor_kwargs = dict(monitor_kwargs or {})
    asked_for = monitor_kwargs.get("info_keywords", ())
    monitor_kwargs["info_keywords"] = (*asked_for, *(key for key in TOTALS if key not in asked_for))
    if isinstance(env_id, str):
        env_id = env_id.removeprefix("peekgym:")

    if (
        callable(env_id)
        or wrapper_class
        or vec_env_cls
        or vec_env_kwargs
        or monitor_kwargs.keys() - KEYWORDS
        or options.get("render_mode") not in (None, "rgb_array")
        or not _old_gymnasium.HAS_VECTORS
    ):
        return env_util.make_vec_env(
            functools.partial(_make_single, env_id),
            n_envs,
            seed,
            start_index=start_index,
            monitor_dir=monitor_dir,
            wrapper_class=wrapper_class,
            env_kwargs=options,
            vec_env_cls=vec_env_cls,
            vec_env_kwargs=vec_env_kwargs,
            monitor_kwargs=monitor_kwargs,
            wrapper_kwargs=wrapper_kwargs,
        )

    lanes = VectorEnv(env_id, n_envs, autoreset_mode="SameStep", **options)
    if "render_mode" not in options:
        lanes.render_mode = "rgb_array"  # SB3's default. Steps pay for it only from the first frame on.
    envs = PeekVecEnv(lanes, BatchMonitor(lanes._batch.spec, monitor_dir, start_index, **monitor_kwargs))
    if seed is not None:
        envs.action_space.seed(seed + start_index)
    envs.seed(seed)  # With none, SB3 draws one from NumPy's global generator, which set_random_seed seeds.
    return envs


def _make_single(env_id: Any, **options: Any) -> Totals:
    if callable(env_id):
        return Totals(env_id(**options))
    options.setdefault("render_mode", "rgb_array")
    name = "peekgym/" + str(env_id).removeprefix("peekgym/")
    if name in gymnasium.registry:
        return Totals(gymnasium.make(name, **options))
    return Totals(Env(env_id, **options))


class PeekVecEnv(VecEnv):  # type: ignore[misc]
    """It keeps episode statistics itself, as if each lane had a ``Monitor``."""

    def __init__(self, envs: VectorEnv, monitor: BatchMonitor | None = None) -> None:
        self.envs = envs
        self._monitor = monitor or BatchMonitor(envs._batch.spec)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = envs.metadata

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
        self._monitor.restart(slice(None))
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
                    values = column.tolist() if column.ndim == 1 else column.copy()
                    for info, value in zip(infos, values, strict=True):
                        info[name] = value
                self._monitor.add_step(columns)
                dones = columns["terminated"] | columns["truncated"]
                if ended:
                    self._end_episodes(np.flatnonzero(dones), infos)
                return columns["observation"].copy(), columns["reward"].astype(np.float32), dones, infos
        except BaseException as error:
            batch.note_failure(error, request)
            raise

    def _end_episodes(self, lanes: Array, infos: list[dict[str, Any]]) -> None:
        columns = self._batch.columns
        for lane in lanes.tolist():
            infos[lane]["terminal_observation"] = columns["final_observation"][lane].copy()
            infos[lane]["TimeLimit.truncated"] = not columns["terminated"][lane]
        self._monitor.end_episodes(lanes, infos)

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[Any]:
        return self.env_method("render")

    def _chosen(self, indices: Any) -> list[int]:
        lanes = range(self.num_envs)
        return [lanes[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        lanes = self._chosen(indices)
        if attr_name in METHODS:
            return [functools.partial(self._monitor.history, attr_name, lane) for lane in lanes]
        if attr_name == "get_total_steps":
            return [lambda: self._monitor.steps for _ in lanes]
        return _lanes.read(self.envs, attr_name, lanes)

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        _lanes.write(self.envs, attr_name, dict.fromkeys(self._chosen(indices), value))

    def env_method(self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any) -> list[Any]:
        return [method(*method_args, **method_kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]


class LogLooks(BaseCallback, KVWriter):  # type: ignore[misc]
    """Logs ``rollout/ep_looks_mean`` and ``rollout/ep_cost_mean``, over the episodes of SB3's ``ep_rew_mean``."""

    def _on_training_start(self) -> None:
        # No callback runs just before every algorithm's logging, but the first of the logger's outputs does.
        self.logger.output_formats.insert(0, self)

    def _on_step(self) -> bool:
        return True

    def _on_training_end(self) -> None:
        self.logger.output_formats.remove(self)

    def write(self, key_values: dict[str, Any], key_excluded: dict[str, Any], step: int = 0) -> None:
        if "rollout/ep_rew_mean" in key_values:
            episodes = self.model.ep_info_buffer
            self.logger.record("rollout/ep_looks_mean", np.mean([episode["total_looks"] for episode in episodes]))
            self.logger.record("rollout/ep_cost_mean", np.mean([episode["total_cost"] for episode in episodes]))

    def close(self) -> None:
        """The logger closes each of its outputs, and this one holds nothing."""

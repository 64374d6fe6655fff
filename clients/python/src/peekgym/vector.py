"""Many environments in one message, as a ``gymnasium.vector.VectorEnv``."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from peekgym import _infos, _lanes, _limits, _listings, _spaces
from peekgym._batch import Batch
from peekgym._connection import Address
from peekgym._frames import Frames
from peekgym._interrupts import guarded
from peekgym._remote import UNKNOWN_SEED, Remote
from peekgym.errors import InvalidInput

Array = NDArray[Any]


class VectorEnv(Remote, gymnasium.vector.VectorEnv[Any, Any, Any]):
    """A batch of a task on a peekgym server. It gives what ``SyncVectorEnv`` would over single environments."""

    _frames: Frames | None = None

    def __init__(
        self,
        task: str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        url: str | None = None,
        token: str | None = None,
        timeout: float = 60,
        render_mode: str | None = None,
        horizon: int | None = None,
        **options: Any,
    ) -> None:
        """Other keywords are ``max_episode_steps`` and the task's options.

        ``horizon`` is set by ``gymnasium.make_vec``: the ``max_episode_steps`` that it passes by default.
        """
        mode = read_mode(autoreset_mode)
        if horizon is not None:
            options.setdefault("max_episode_steps", -1)  # It passes none for a spec that has no limit.
        if _limits.is_default(options.get("max_episode_steps"), horizon):
            del options["max_episode_steps"]
        self._steps_given = options.get("max_episode_steps") is not None
        self._seeded = False
        collects_frames = render_mode == "rgb_array_list"
        frame_mode = "rgb_array" if collects_frames else render_mode
        batch = Batch(Address(url, token, timeout), task, options, num_envs, mode.name.lower(), frame_mode)
        self.metadata = _listings.metadata(batch.spec["task"]) | {"autoreset_mode": mode}
        self.render_mode = render_mode
        self.num_envs = batch.spec["lanes"]
        self.single_action_space = _spaces.build(batch.spec["action_space"])
        self.single_observation_space = _spaces.build(batch.spec["observation_space"])
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.metadata["render_modes"].append("rgb_array_list")
        if collects_frames:
            self._frames = Frames(self.num_envs)
        self._adopt(batch)

    @property
    def autoreset_mode(self) -> AutoresetMode:
        return read_mode(self._batch.spec["autoreset"])

    def _bind(self) -> None:
        batch = self._batch
        self._read_observation, self._read_reward, self._read_terminated, self._read_truncated = (
            batch.columns[name].copy for name in ("observation", "reward", "terminated", "truncated")
        )
        self._read_final = batch.columns.get("final_observation")
        self._read_stepped = batch.columns.get("stepped", np.ones(self.num_envs, bool)).copy
        self._read_info = [(name, f"_{name}", column.copy) for name, column in batch.info.items()]

    @guarded
    def restore(self, snapshot: bytes) -> Array:
        """Returns to a ``snapshot`` of the same task, options and batch, and gives its observations."""
        observations = self._batch.restore(snapshot)
        self._seeded = True
        if self._frames is not None:
            self._frames.after_reset(self._batch, None)
        return observations

    @guarded
    def reset(
        self, *, seed: int | list[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        options = dict(options or {})
        mask = options.pop("reset_mask", None)
        with self._batch.lock:
            seeds = self._with_implied(seed)
            observation = self._batch.reset(seeds, mask, options)
            self._seeded = True
            if isinstance(seed, int | np.integer) and mask is None:
                super().reset(seed=int(seed))
            elif seed is not None and self.np_random_seed != UNKNOWN_SEED:
                self._note_lane_seeds(seed, mask)
            if self._frames is not None:
                self._frames.after_reset(self._batch, mask)
        return observation, {}

    def _with_implied(self, seed: Any) -> Any:
        if seed is None:
            return self._implied_seed()
        if not _is_list(seed):
            return seed
        first = self._implied_seed()
        if first is None:
            return seed
        return [first + lane if given is None else given for lane, given in enumerate(seed)]

    def _note_lane_seeds(self, seed: Any, mask: Any) -> None:
        """Lanes that were seeded apart have a tuple for ``np_random_seed``, as those of ``SyncVectorEnv`` do."""
        seeds = self._by_lane(self.np_random_seed)
        for lane, given in enumerate(self._by_lane(seed)):
            if given is not None and (mask is None or mask[lane]):
                seeds[lane] = int(given)
        self._np_random_seed = tuple(seeds)  # type: ignore[assignment]

    def _by_lane(self, seed: Any) -> list[Any]:
        if _is_list(seed):
            return list(seed)
        return [int(seed) + lane for lane in range(self.num_envs)]

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        batch = self._batch
        request = batch.request
        try:  # See _interrupts.
            with batch.lock:
                _, _, ended, skipped = batch.step(actions)
                if self._frames is not None:
                    self._frames.after_step(batch)
                info: dict[str, Any] = {}
                if ended and self._read_final is not None:
                    info = self._info_with_endings(self._read_final)
                elif skipped < self.num_envs:
                    for name, mask, column in self._read_info:
                        info[name], info[mask] = column(), self._read_stepped()
                return (
                    self._read_observation(),
                    self._read_reward(),
                    self._read_terminated(),
                    self._read_truncated(),
                    info,
                )
        except BaseException as error:
            batch.note_failure(error, request)
            raise

    def _info_with_endings(self, final: Array) -> dict[str, Any]:
        ended = self._read_terminated() | self._read_truncated()
        return _infos.with_endings(self._batch, ended, final[ended].tolist() if final.ndim == 1 else final[ended])

    def render(self) -> tuple[Any, ...] | None:
        """Returns a frame for each lane, or under ``rgb_array_list`` those since its last reset or render."""
        return self.call("render") if self.render_mode else None

    def _render_lane(self, lane: int) -> Any:
        if self._frames is not None:
            return self._frames.take(lane)
        if not self.render_mode:
            return None
        self._prepare_to_render()
        return self._batch.render(lane)[0]

    def _render_ticks_of_lane(self, lane: int) -> list[Any]:
        self._prepare_to_render()
        return self._batch.render_ticks(lane)

    @guarded
    def _prepare_to_render(self) -> None:
        """The ``render_mode`` may have been set after the batch was made."""
        if self.render_mode and not self._batch.render_mode:
            self._batch.start_rendering()

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Returns each lane's attribute, or what it returns if it can be called."""
        with self._batch.lock:
            values = _lanes.read(self, name, range(self.num_envs))
            return tuple(value(*arguments, **keywords) if callable(value) else value for value in values)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Sets an attribute of each lane, from a list or a tuple, or else to one value."""
        _lanes.write(self, name, _lanes.spread(values, self.num_envs))

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "_batch"):  # Gymnasium also closes one whose making failed.
            self._batch.close()
            self._bind()


def _is_list(seed: Any) -> bool:
    if isinstance(seed, np.ndarray):
        return seed.ndim > 0
    return isinstance(seed, list | tuple | range)


def read_mode(mode: AutoresetMode | str) -> AutoresetMode:
    for known in AutoresetMode:
        if mode in (known, known.value, known.name.lower()):
            return known
    raise InvalidInput(f"autoreset_mode must be one of {[known.value for known in AutoresetMode]}, not {mode!r}")

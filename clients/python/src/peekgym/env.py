"""One environment, as a ``gymnasium.Env``."""

import operator
import warnings
from typing import TYPE_CHECKING, Any

import gymnasium

from peekgym import _attributes, _limits, _listings, _old_gymnasium, _spaces, _toy_text
from peekgym._batch import Batch
from peekgym._connection import Address
from peekgym._interrupts import guarded
from peekgym._remote import Remote
from peekgym.errors import InvalidInput

if TYPE_CHECKING or _old_gymnasium.HAS_SEEDS:
    from gymnasium import Env as Base
else:
    from peekgym._old_gymnasium import Env as Base


class Env(Remote, Base[Any, Any]):
    """A task on a peekgym server. Other keywords are the task's options."""

    metadata = _listings.METADATA
    _horizon: int | None = None

    def __init__(
        self,
        task: str,
        *,
        url: str | None = None,
        token: str | None = None,
        timeout: float = 60,
        render_mode: str | None = None,
        horizon: int | None = None,
        **options: Any,
    ) -> None:
        """``horizon`` is set by ``gymnasium.make``: the limit of the TimeLimit wrapper that it adds by default."""
        self._horizon = horizon
        self._seeded = False
        left_to_wrapper = horizon is not None and options.get("max_episode_steps") is None
        if left_to_wrapper:
            options["max_episode_steps"] = -1
        batch = Batch(Address(url, token, timeout), task, options, None, "disabled", render_mode)
        # The default wrapper stands in for the default ticks where it can count them, and otherwise cuts nothing.
        self._default_steps = _limits.most_steps(batch.spec["rules"])
        if horizon and left_to_wrapper and _limits.only_steps_given(options) and not batch.spec["multi_tick"]:
            self._default_steps = _toy_text.time_limit(options.get("model")) or horizon
        self.render_mode = render_mode
        self.metadata = _listings.metadata(batch.spec["task"])
        self.action_space = _spaces.build(batch.spec["action_space"])
        self.observation_space = _spaces.build(batch.spec["observation_space"])
        self._adopt(batch)

    def _meet_time_limit(self, steps: int) -> int:
        """Returns the limit for a new TimeLimit wrapper to keep, given the one that it was made with."""
        horizon = self._horizon
        self._horizon = None  # Only the first wrapper is that of gymnasium.make.
        if _limits.is_default(steps, horizon):
            if self._default_steps > steps and not isinstance(steps, _limits.Default):
                warnings.warn(_limits.UNCERTAIN.format(steps=steps), stacklevel=3)
            return _limits.Default(self._default_steps)
        if horizon is not None:
            _limits.record(self.spec, 0)
        return _limits.ENDLESS if steps == -1 else steps  # Before version 1, make passes -1 on.

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        # Left to itself, a wrapper would keep a name that nothing within it has.
        _attributes.check_assignment(self, self._batch, name)
        return super().set_wrapper_attr(name, value, force=force)

    def _bind(self) -> None:
        columns = self._batch.columns
        self._read_observation = self._batch.observation_reader()
        self._read_reward, self._read_terminated, self._read_truncated = (
            columns[name].data for name in ("reward", "terminated", "truncated")
        )
        info = self._batch.info.items()
        self._read_info = [(name, column.data) for name, column in info if column.ndim == 1]
        self._read_info_rows = [(name, column[0].copy) for name, column in info if column.ndim > 1]

    @guarded
    def restore(self, snapshot: bytes) -> Any:
        """Returns to a ``snapshot`` of the same task and options, and gives its observation."""
        observations = self._batch.restore(snapshot)
        self._seeded = True
        return observations.item() if observations.ndim == 1 else observations[0]

    @guarded
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if isinstance(seed, list | tuple | str | bool):
            raise InvalidInput(f"a seed must be a whole number, not {seed!r}")
        with self._batch.lock:
            self._batch.reset(self._implied_seed() if seed is None else seed, None, options)
            self._seeded = True
            super().reset(seed=None if seed is None else operator.index(seed))
            return self._read_observation(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        request = batch.request
        try:  # See _interrupts.
            with batch.lock:
                batch.step(action)
                info: dict[str, Any] = {}
                for name, column in self._read_info:
                    info[name] = column[0]
                for name, row in self._read_info_rows:
                    info[name] = row()
                return (  # type: ignore[return-value]
                    self._read_observation(),
                    self._read_reward[0],
                    self._read_terminated[0],
                    self._read_truncated[0],
                    info,
                )
        except BaseException as error:
            batch.note_failure(error, request)
            raise

    def render(self) -> Any:
        """Returns a 500 by 500 RGB frame, if the environment was made with a ``render_mode``."""
        return self._batch.render(0)[0] if self.render_mode else None

    def render_ticks(self) -> list[Any]:
        """Returns a frame for each tick of the latest decision."""
        return self._batch.render_ticks(0)

    def close(self) -> None:
        self._batch.close()
        self._bind()


_limits.introduce(gymnasium.wrappers.TimeLimit, Env)

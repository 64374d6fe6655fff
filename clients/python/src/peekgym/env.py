"""One environment, as a ``gymnasium.Env``."""

import operator
from typing import Any

import gymnasium

from peekgym import _spaces
from peekgym._batch import METADATA, Batch
from peekgym._connection import Address
from peekgym._remote import Remote
from peekgym.errors import InvalidInput


class Env(Remote, gymnasium.Env[Any, Any]):
    """A task on a peekgym server. Other keywords are the task's options."""

    metadata = METADATA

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
        address = Address(url, token, timeout)
        batch = Batch(address, task, options, None, "disabled", render_mode)
        if horizon and not batch.spec["multi_tick"]:
            _leave_limit_to_wrapper(batch, options.get("max_ticks"), horizon)
        # Some versions of SyncVectorEnv write their autoreset mode into this.
        self.render_mode, self.metadata = render_mode, dict(METADATA)
        self.action_space = _spaces.build(batch.spec["action_space"])
        self.observation_space = _spaces.build(batch.spec["observation_space"])
        self._adopt(batch)

    def _bind(self) -> None:
        columns = self._batch.columns
        observation = columns["observation"]
        self._read_observation = observation.item if observation.ndim == 1 else observation[0].copy
        self._read_reward, self._read_terminated, self._read_truncated = (
            columns[name].data for name in ("reward", "terminated", "truncated")
        )
        self._read_info = [(name, column.data) for name, column in self._batch.info.items()]

    def restore(self, snapshot: bytes) -> Any:
        """Returns to a ``snapshot`` of the same task and options, and gives its observation."""
        observations = self._batch.restore(snapshot)
        return observations.item() if observations.ndim == 1 else observations[0]

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if isinstance(seed, list | tuple | str | bool):
            raise InvalidInput(f"a seed must be a whole number, not {seed!r}")
        with self._batch.lock:
            self._batch.reset(seed, None, options)
            super().reset(seed=None if seed is None else operator.index(seed))
            return self._read_observation(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        with batch.lock:
            batch.step(action)
            info = {}
            for name, column in self._read_info:
                info[name] = column[0]
            return (  # type: ignore[return-value]
                self._read_observation(),
                self._read_reward[0],
                self._read_terminated[0],
                self._read_truncated[0],
                info,
            )

    def render(self) -> Any:
        """Returns a 500 by 500 RGB frame, if the environment was made with a ``render_mode``."""
        return self._batch.render(0)[0] if self.render_mode else None

    def render_ticks(self) -> list[Any]:
        """Returns a frame for each tick of the latest decision."""
        with self._batch.lock:
            last, ticks = self._batch.render(0)
            return [self._batch.render(0, back)[0] for back in range(ticks - 1, 0, -1)] + [last]

    def close(self) -> None:
        self._batch.close()


def _leave_limit_to_wrapper(batch: Batch, max_ticks: int | None, horizon: int) -> None:
    """``gymnasium.make(max_episode_steps=N)`` does not tell the environment, which must not end episodes sooner."""
    if max_ticks is None:
        batch.limit_steps(None)
    elif not 0 < max_ticks <= horizon:
        batch.close()
        raise InvalidInput(
            f"max_ticks={max_ticks} would be cut short by Gymnasium's time limit of {horizon} steps; "
            f"pass max_episode_steps={max_ticks or -1} in its place"
        )

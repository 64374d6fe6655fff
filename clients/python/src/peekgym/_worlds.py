"""Gymnasium environments as worlds that the server drives. They hold no rule: they only start and tick lanes."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np

from peekgym import _outline, _rows
from peekgym._rows import Array
from peekgym.errors import InvalidInput

Memory = Any
START, TICK = 5, 6


class World:
    """The server's calls and their answers are views of its messages, whose names begin with ``_at``."""

    def __init__(self, name: str, observation_space: Any, action_space: Any, max_ticks: int | None, lanes: int) -> None:
        self.observation_space = observation_space
        self.action_space = action_space
        self.outline = _outline.outline(name, observation_space, action_space, max_ticks)
        self.rows = _rows.build(self.outline["form"]["observation"])
        self.lanes = lanes
        # The seed and options of a reset that a user has asked for, while that is under way.
        self.asked: tuple[Any, dict[str, Any] | None] | None = None
        self._form = self.outline["form"]["control"]
        self._shape = (lanes, *self._form["shape"])
        self._starts = np.array(self._form["starts"]) if "starts" in self._form else None
        self._rounds = self._starts is None and self._form["dtype"] != "float32"

    def attach(self, layout: dict[str, Any], call: tuple[Memory, int], answer: tuple[Memory, int]) -> None:
        """Each message is given by its memory, and where in that it begins."""
        views = {}
        for columns, (memory, base) in (layout["call"], call), (layout["answer"], answer):
            for column in columns:
                views[column["name"]] = np.ndarray(column["shape"], column["dtype"], memory, base + column["offset"])
        self._at_chosen = views["chosen"]
        self._at_seed = views["seed"]
        self._at_control = views["control"]
        self._at_truth = views["truth"]
        self._at_rows = list(self._at_truth)
        self._at_reward = views["reward"]
        self._at_terminated = views["terminated"]
        self._at_truncated = views["truncated"]

    def detach(self) -> None:
        self.__dict__ = self.__getstate__()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_at")}

    def _chosen(self) -> list[int]:
        lanes: list[int] = self._at_chosen.nonzero()[0].tolist()
        return lanes

    def _controls(self) -> Array:
        """Returns the environments' own actions, which they may keep."""
        controls = self._at_control if self._starts is None else self._at_control + self._starts
        actions = controls.astype(self._form["dtype"]).reshape(self._shape)
        if self._rounds:  # A bound that has been a float32 may lie just outside the space.
            return actions.clip(self.action_space.low, self.action_space.high)
        return actions

    def start(self) -> None:
        raise NotImplementedError

    def tick(self) -> None:
        raise NotImplementedError


def _name(env: Any) -> str:
    return str(env.spec.id) if env.spec is not None else type(env.unwrapped).__name__


def _limit(env: Any) -> int | None:
    limit = getattr(env.spec, "max_episode_steps", None)
    return int(limit) if limit is not None and limit > 0 else None


class Singles(World):
    """An environment for each lane. ``infos`` has each one's latest ``info``, and ``tick_infos`` its latest step's."""

    def __init__(self, envs: Sequence[gymnasium.Env[Any, Any]]) -> None:
        first = envs[0]
        super().__init__(_name(first), first.observation_space, first.action_space, _limit(first), len(envs))
        for env in envs[1:]:
            if env.observation_space != first.observation_space or env.action_space != first.action_space:
                raise InvalidInput("the environments of one task must all have the same spaces")
        self.envs = envs
        self.infos: list[dict[str, Any]] = [{} for _ in envs]
        self.tick_infos = self.infos.copy()
        self._counts_from = None
        if isinstance(first.action_space, gymnasium.spaces.Discrete):
            self._counts_from = int(first.action_space.start)

    def _seed(self, lane: int) -> int | None:
        if self.asked is None:
            seed = int(self._at_seed[lane])
            return seed if seed >= 0 else None
        given = self.asked[0]
        if isinstance(given, int | np.integer):
            return int(given) + lane
        return None if given is None or given[lane] is None else int(given[lane])

    def start(self) -> None:
        options = self.asked[1] if self.asked else None
        for lane in self._chosen():
            observation, self.infos[lane] = self.envs[lane].reset(seed=self._seed(lane), options=options)
            self.rows.write(self._at_rows[lane], observation, (lane,))

    def tick(self) -> None:
        controls: Any
        if self._counts_from is None:
            controls = self._controls()
        else:
            controls = [int(row[0]) + self._counts_from for row in self._at_control.tolist()]
        for lane, chosen in enumerate(self._at_chosen.tolist()):
            if not chosen:
                continue
            observation, reward, terminated, truncated, info = self.envs[lane].step(controls[lane])
            self.rows.write(self._at_rows[lane], observation, (lane,))
            self._at_reward[lane] = reward
            self._at_terminated[lane] = terminated
            self._at_truncated[lane] = truncated
            self.infos[lane] = self.tick_infos[lane] = info


def autoreset_of(envs: Any) -> str:
    # SyncVectorEnv writes its mode into metadata that all environments of a class share, so that is asked last.
    mode = getattr(envs.unwrapped, "autoreset_mode", None) or envs.metadata.get("autoreset_mode", "NextStep")
    return str(gymnasium.vector.AutoresetMode(mode).name.lower())


class Vector(World):
    """A vector environment, which ticks all its lanes together and resets them by itself. ``info`` is its latest."""

    def __init__(self, envs: Any) -> None:
        super().__init__(
            _name(envs), envs.single_observation_space, envs.single_action_space, _limit(envs), envs.num_envs
        )
        self.envs = envs
        self.info: dict[str, Any] = {}
        self._mode = autoreset_of(envs)
        self._observations: Any = None
        # The lanes whose episode the latest step ended, and those for which it began one.
        self._ended = np.zeros(self.lanes, bool)
        self._fresh = np.zeros(self.lanes, bool)

    def start(self) -> None:
        seed, options = self.asked or (None, None)
        due = self._at_chosen.copy() if self.asked else self._at_chosen & ~self._fresh
        if due.any():
            self._reset(due, seed, options)
        self.rows.write(self._at_truth, self._observations, self._chosen())

    def _reset(self, due: Array, seed: Any, options: dict[str, Any] | None) -> None:
        if not due.all():
            if not isinstance(self.envs.unwrapped, gymnasium.vector.SyncVectorEnv | gymnasium.vector.AsyncVectorEnv):
                raise InvalidInput(
                    f"{type(self.envs.unwrapped).__name__} may not be able to reset only some lanes, as a mask or a "
                    "time limit other than its own needs; give wrap a function and num_envs"
                )
            options = (options or {}) | {"reset_mask": due}
        self._observations, info = self.envs.reset(seed=seed, options=options)
        self._ended &= ~due
        if self.asked:
            self.info = info

    def tick(self) -> None:
        self._observations, rewards, terminated, truncated, self.info = self.envs.step(self._controls())
        self._at_reward[:] = rewards
        self._at_terminated[:] = terminated
        self._at_truncated[:] = truncated
        ended = self._at_terminated | self._at_truncated
        if self._mode != "same_step":
            self.rows.write(self._at_truth, self._observations, self._chosen())
            self._fresh, self._ended = self._ended, ended
            return
        self._fresh = ended
        self.rows.write(self._at_truth, self._observations, np.flatnonzero(~ended).tolist())
        for lane in np.flatnonzero(ended).tolist():
            self.rows.write(self._at_rows[lane], self.info["final_obs"][lane], (lane,))


class Pool:
    """Lends the environments that a function makes, and makes no more than are needed at once."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make
        self._all: list[gymnasium.Env[Any, Any]] = []
        self._free: list[gymnasium.Env[Any, Any]] = []

    def take(self, count: int) -> list[gymnasium.Env[Any, Any]]:
        while len(self._free) < count:
            env = self._make()
            if not isinstance(env, gymnasium.Env):
                raise InvalidInput(f"a function that stands for a task must return a gymnasium.Env, not {env!r:.60}")
            if any(env.unwrapped is other.unwrapped for other in self._all):
                raise InvalidInput("a function that stands for a task must make a new environment each time")
            self._all.append(env)
            self._free.append(env)
        taken = self._free[:count]
        del self._free[:count]
        return taken

    def give_back(self, envs: Sequence[gymnasium.Env[Any, Any]]) -> None:
        self._free[:0] = envs

    def close(self) -> None:
        while self._all:
            self._all.pop().close()

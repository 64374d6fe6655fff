"""Where a policy plays seeded episodes, to be measured or traced."""

import contextlib
import numbers
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from peekgym import _limits, _model
from peekgym._batch import Batch
from peekgym._connection import Address
from peekgym._remote import Remote
from peekgym._world_batch import WorldBatch
from peekgym._worlds import Pool, Singles
from peekgym.errors import InvalidInput
from peekgym.policy import Player, Policy
from peekgym.wrapping import Layer, wrap

# The most environments that a function is asked for.
MOST_COPIES = 32
Mask = NDArray[np.bool_]
# A policy's way to begin episodes from a seed, and its way to act.
Actor = tuple[Callable[[int], object], Callable[[Any], Any]]


class Stage:
    """A batch that is played directly. Its ``task`` and ``options`` describe the episodes."""

    def __init__(self, batch: Batch, *, batched: bool) -> None:
        self.batch = batch
        self.batched = batched
        self.lanes: int = batch.spec["lanes"]
        self.task = batch.task
        self.options = batch.options

    def reset(self, seed: int) -> Any:
        self.batch.reset(seed, None, None)
        self._observe = self.batch.observation_reader()
        return self._observe()

    def step(self, action: Any) -> tuple[Any, Mask | None]:
        """Returns the observation, and if any episode has ended, which have."""
        batch = self.batch
        endings = batch.step(action)[2]
        return self._observe(), batch.columns["terminated"] | batch.columns["truncated"] if endings else None

    def play(self, actor: Actor, seed: int, count: int, keep: Callable[[NDArray[Any]], object]) -> None:
        """Plays an episode in each of the first ``count`` lanes, and gives ``keep`` those lanes as they end."""
        begin, act = actor
        begin(seed)
        observation = self.reset(seed)
        running = np.arange(self.lanes) < count
        left = count
        while left:
            action = act(observation)
            if type(action) is tuple and len(action) == 2 and action[1] is None:
                action = action[0]  # Stable-Baselines3's predict also returns a recurrent state.
            observation, ended = self.step(action)
            if ended is not None:
                lanes = np.flatnonzero(ended & running)
                running[lanes] = False
                left -= len(lanes)
                keep(lanes)


class ReadyStage(Stage):
    """A user's own environment, with one of ours somewhere inside its wrappers."""

    def __init__(self, env: Any, batch: Batch, *, batched: bool) -> None:
        self._env = env
        self._is_vector = isinstance(env, gymnasium.vector.VectorEnv)
        if batched and not self._is_vector:
            raise InvalidInput(
                "batched=True needs a vector environment, an id, or a function that makes an environment"
            )
        super().__init__(batch, batched=self._is_vector)
        # An engine that leaves its time limit to a wrapper does not know how long its episodes are.
        limits = [layer._max_episode_steps for layer in _layers(env) if isinstance(layer, gymnasium.wrappers.TimeLimit)]
        steps = min(limits, default=_limits.ENDLESS)
        if steps < _limits.most_steps(batch.spec["rules"]):
            self.options = batch.options | {"max_decisions" if batch.spec["multi_tick"] else "max_ticks": int(steps)}
        self._due: Mask | None = None

    def reset(self, seed: int) -> Any:
        self._due = None
        return self._env.reset(seed=seed)[0]

    def step(self, action: Any) -> tuple[Any, Mask | None]:
        if self._due is not None:
            self._env.reset(options={"reset_mask": self._due})
            self._due = None
        observation, _, terminated, truncated, _ = self._env.step(action)
        ended = np.atleast_1d(np.logical_or(terminated, truncated))
        if not ended.any():
            return observation, None
        if self._is_vector and self.batch.spec["autoreset"] == "disabled":
            self._due = ended
        return observation, ended


def _layers(env: Any) -> Iterator[Any]:
    while True:
        yield env
        if env.unwrapped is env:
            return
        env = env.env


def find_layer(env: Any) -> Remote | Layer | None:
    """Returns the outermost of an environment's layers that is ours."""
    return next((layer for layer in _layers(env) if isinstance(layer, Remote | Layer)), None)


@contextlib.contextmanager
def open_stage(
    policy: Any, task: Any, episodes: int, options: dict[str, Any], *, batched: bool, **wishes: bool
) -> Iterator[Stage]:
    """The ``wishes`` are for the server's ``make``."""
    if not isinstance(episodes, numbers.Integral) or episodes < 1:
        raise InvalidInput(f"episodes must be a whole number of at least 1, not {episodes!r}")
    if not callable(policy):
        raise InvalidInput(f"a policy must be something to call, such as model.predict, not {policy!r:.60}")
    together = batched or isinstance(policy, Policy)
    with contextlib.ExitStack() as cleanup:
        envs = [task]
        if _model.is_named(task):
            address, options = Address.split(options)
            lanes = None
            if together:
                lanes = int(episodes) if batched else min(int(episodes), 1024)
            batch = Batch(address, task, options, lanes, "next_step" if together else "disabled", None, **wishes)
            cleanup.callback(batch.close)
            yield Stage(batch, batched=together)
            return
        if not isinstance(task, gymnasium.Env | gymnasium.vector.VectorEnv):
            if not callable(task):
                raise InvalidInput(
                    "a task must be an id, a model file, a Gymnasium environment or a function that makes one, "
                    f"not {task!r:.60}"
                )
            pool = cleanup.enter_context(contextlib.closing(Pool(task)))
            envs = pool.take(1)
            if together and find_layer(envs[0]) is None:
                envs += pool.take(min(int(episodes), MOST_COPIES) - 1)
        if find_layer(envs[0]) is not None or isinstance(task, gymnasium.vector.VectorEnv):
            yield _borrow(envs[0], options, cleanup, batched, wishes)
            return
        address, options = Address.split(options)
        batch = WorldBatch(address, Singles(envs), options, len(envs) if together else None, "once", **wishes)
        cleanup.callback(batch.close)
        yield Stage(batch, batched=together)


def _borrow(
    env: Any, options: dict[str, Any], cleanup: contextlib.ExitStack, batched: bool, wishes: dict[str, bool]
) -> Stage:
    layer = find_layer(env)
    if layer is None:
        if isinstance(env.unwrapped, gymnasium.vector.SyncVectorEnv) and find_layer(env.unwrapped.envs[0]) is not None:
            raise InvalidInput(
                "this batch is of peekgym's single environments; give one of them, or a batch from make_vec or wrap"
            )
        env = layer = wrap(env, **options)
        cleanup.callback(layer._batch.close)
    elif options:
        raise InvalidInput(f"a ready-made environment has its options, and takes no more: {', '.join(options)}")
    cleanup.enter_context(layer._batch.remade(**wishes))
    return ReadyStage(env, layer._batch, batched=batched)


@contextlib.contextmanager
def actor(policy: Any, stage: Stage) -> Iterator[Actor]:
    if not isinstance(policy, Policy):
        reset = getattr(policy, "reset", lambda: None)
        yield (lambda _: reset()), policy
        return
    player = Player(policy._content, stage.task, stage.options)
    with contextlib.closing(player.connection):
        yield (lambda seed: player.begin(stage.lanes, seed)), (lambda seen: player.act(player.rows(seen)))

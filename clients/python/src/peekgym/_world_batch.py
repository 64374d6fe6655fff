"""A batch whose world runs here. The server answers a step or a reset with calls of that world, and then the result."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym import _rows, _views
from peekgym._batch import Batch
from peekgym._channels import HEADER, Channel
from peekgym._connection import Address
from peekgym._spaces import conform
from peekgym._worlds import START, TICK, World
from peekgym.errors import InvalidInput, ResetNeeded

ID = "Wrapped"


def task_of(world: World, options: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    if "world" in options:
        raise InvalidInput("world is not an option: it is taken from the environment")
    return ID, options | {"world": world.outline}


class WorldBatch(Batch):
    def __init__(
        self, address: Address, world: World, options: dict[str, Any], lanes: int | None, autoreset: str, **wishes: bool
    ) -> None:
        self.world = world
        # True from a call until the result. If it stays so, the world has failed part of the way through.
        self._unfinished = False
        samples = _views.needs_samples(world.rows)
        task, options = task_of(world, options)
        super().__init__(address, task, options, lanes, autoreset, None, samples=samples, **wishes)
        self.observations = _views.Observations(world.rows, self.spec)
        self.actions = _views.Actions(world.outline["form"]["control"], self.spec)
        self._batch_shape = () if lanes is None else (lanes,)
        for leaf in world.rows.leaves():
            if isinstance(leaf, _rows.Handle):
                leaf.depth = self.spec.get("delay", 0) + 2

    def _connect(self, channel: Channel, layout: dict[str, Any]) -> None:
        self.world.attach(layout["world"], (channel.memory, channel.reply), channel.request)

    def observation_reader(self) -> Callable[[], Any]:
        return super().observation_reader() if self.observations.is_plain else self.observe

    def observe(self, prefix: str = "", lane: int | None = None) -> Any:
        """Returns the latest observation of one lane, or of all. With the prefix ``final_``, an episode's last."""
        observation, sample = self.columns[prefix + "observation"], self.columns.get(prefix + "sample")
        if lane is None and self._lanes is not None:
            return self.observations.read(observation, sample, range(self._lanes))
        lane = lane or 0
        return self.observations.read(observation[lane], None if sample is None else sample[lane], (lane,))

    def reset(self, seed: Any, mask: Any, options: dict[str, Any] | None) -> NDArray[Any]:
        with self.lock:
            super().reset(seed, mask, None)
            self.world.asked = seed, options or None
            try:
                self._answer(HEADER.unpack_from(self._memory, self._reply), np.zeros(self._shape, self._dtype))
            finally:
                self.world.asked = None
            return self.columns["observation"].copy()

    def step(self, actions: Any) -> tuple[int, ...]:
        if self._unfinished:
            raise ResetNeeded("the environment failed part of the way through an earlier call; reset it")
        if not self.actions.is_plain:
            actions = self.actions.to_server(actions, self._batch_shape)
        if type(actions) is not np.ndarray or actions.dtype is not self._dtype or actions.shape != self._shape:
            actions = conform(actions, self._shape, self._dtype)
        return self._answer(Batch.step(self, actions), actions)

    def _answer(self, header: tuple[int, ...], actions: NDArray[Any]) -> tuple[int, ...]:
        """An answer travels in a step's request, behind actions that are not read."""
        self._unfinished = True
        while header[0] in (START, TICK):
            if header[0] == TICK:
                self.world.tick()
            else:
                self.world.start()
            header = Batch.step(self, actions)
        self._unfinished = False
        return header

    def note_failure(self, error: BaseException, request: int) -> None:
        if not self._unfinished:
            super().note_failure(error, request)

    def __reduce__(self) -> tuple[Any, ...]:
        options = {name: value for name, value in self.options.items() if name != "world"}
        return WorldBatch, (self.address, self.world, options, self._lanes, self._autoreset), self.snapshot()

    def close(self) -> None:
        super().close()
        self.world.detach()

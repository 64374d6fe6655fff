"""Measures a Python policy as ``peekgym eval`` measures a Go one. The server adds up the totals."""

import contextlib
import json
import numbers
import os
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym._batch import Batch
from peekgym._connection import Address, Connection
from peekgym._model import Task
from peekgym.errors import Error, InvalidInput
from peekgym.solving import Record

Policy = Callable[[Any], Any]
# The episodes of one message, unless the server takes fewer.
PART = 250_000
TOO_LARGE = ("message_too_large", "connection_memory", "server_memory")


class Evaluation(Record):
    """Each measure's ``mean``, ``low`` and ``high``; ``totals`` by episode; and ``optimum`` where one is known."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that ``peekgym bench --include`` reads, whole or not at all."""
        # The id tells a copy of this file from another training seed that learnt the same policy.
        identity = vars(self).setdefault("_id", uuid.uuid4().hex)
        draft = Path(f"{os.fspath(path)}.{uuid.uuid4().hex}.tmp")
        try:
            with draft.open("w") as file:
                json.dump(self | {"id": identity}, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def evaluate(
    policy: Policy,
    task: Task,
    episodes: int = 1000,
    seed: int = 0,
    *,
    batched: bool = False,
    name: str = "python",
    **options: Any,
) -> Evaluation:
    """Plays ``policy(observation) -> action``; episode i is seeded ``seed + i``.

    The policy is given only observations. If it has a method ``reset``, that is called as each episode begins.
    A ``batched`` policy plays all episodes at once, with a row for each.
    Whatever stops the evaluation, the exception's ``evaluation`` holds the episodes that were finished.
    """
    if not isinstance(episodes, numbers.Integral) or episodes < 1:
        raise InvalidInput(f"episodes must be a whole number of at least 1, not {episodes!r}")
    address, options = Address.split(options)
    batch = Batch(
        address, task, options, episodes if batched else None, "next_step" if batched else "disabled", totals=True
    )
    with contextlib.closing(batch):
        played = _Played(batch, episodes, seed, name)
        try:
            for first in range(1 if batched else episodes):
                played.play(policy, first)
            return played.score(with_optimum=True)
        except BaseException as error:
            played.attach_to(error)
            raise


class _Played:
    """The totals of an evaluation's episodes, as they finish."""

    def __init__(self, batch: Batch, episodes: int, seed: int, name: str) -> None:
        self.batch, self.seed = batch, seed
        # Scoring no episodes finds now whatever would stop the server from scoring them later.
        arguments = {"agent": name, "episodes": {"seed": seed}, "planned": episodes}
        self.heading = batch.connection.call("score", task=batch.task, options=batch.options, arguments=arguments)
        self.columns = {
            name.removeprefix("total_"): c for name, c in batch.columns.items() if name.startswith("total_")
        }
        self.totals = np.zeros((len(self.columns), episodes))
        self.finished = np.zeros(episodes, bool)

    def play(self, policy: Policy, first: int) -> None:
        """Plays one episode in each lane."""
        batch, lanes = self.batch, self.batch.spec["lanes"]
        getattr(policy, "reset", lambda: None)()
        batch.reset(self.seed + first, None, None)
        observe = _observer(batch.columns["observation"], batched=batch.spec["autoreset"] == "next_step")
        finished, totals = self.finished[first : first + lanes], self.totals[:, first : first + lanes]
        running = lanes
        while running:
            action = policy(observe())
            if type(action) is tuple and len(action) == 2 and action[1] is None:
                action = action[0]  # Stable-Baselines3's predict also returns a recurrent state.
            _, _, endings, _ = batch.step(action)
            if endings:
                ended = np.flatnonzero((batch.columns["terminated"] | batch.columns["truncated"]) & ~finished)
                totals[:, ended] = [column[ended] for column in self.columns.values()]
                finished[ended] = True
                running -= len(ended)

    def _lists(self, start: int, stop: int) -> dict[str, list[float]]:
        return dict(zip(self.columns, self.totals[:, start:stop].tolist(), strict=True))

    def _count(self) -> int:
        """Counts up to the first unfinished episode. Later ones that finished are short, and would bias the means."""
        return len(self.finished) if self.finished.all() else int(self.finished.argmin())

    def score(self, *, with_optimum: bool) -> Evaluation:
        batch, count, part = self.batch, self._count(), PART
        connection = Connection(batch.address) if batch.connection.broken else batch.connection
        reply: dict[str, Any] = {"episodes": 0, "tally": {}}
        with contextlib.closing(connection):
            while (start := reply["episodes"]) < count:
                arguments = {
                    "agent": self.heading["agent"],
                    "episodes": self._lists(start, min(start + part, count)) | {"seed": self.seed + start},
                    "tally": reply["tally"],
                    "patience": connection.timeout / 2 if with_optimum else 0,
                }
                try:
                    reply = connection.call("score", task=batch.task, options=batch.options, arguments=arguments)
                except Error as error:
                    if error.code not in TOO_LARGE or part == 1:
                        raise
                    part //= 2
        del reply["tally"]
        return Evaluation(reply | {"totals": self._lists(0, count)})

    def attach_to(self, error: BaseException) -> None:
        count = self._count()
        if count == 0:
            return
        # With no server there are no estimates, but the totals can still be saved, and shown by peekgym bench.
        evaluation = Evaluation(self.heading | {"episodes": count, "totals": self._lists(0, count)})
        with contextlib.suppress(Error, KeyboardInterrupt):
            evaluation = self.score(with_optimum=False)
        vars(error)["evaluation"] = evaluation
        note = f"This exception's attribute evaluation holds the {count} episodes that were finished."
        vars(error).setdefault("__notes__", []).append(note)


def _observer(column: NDArray[Any], *, batched: bool) -> Callable[[], Any]:
    if batched:
        return column.copy
    return column.item if column.ndim == 1 else column[0].copy

"""Measures a Python policy as ``peekgym eval`` measures a Go one. The server adds up the totals."""

import contextlib
import functools
import json
import os
import uuid
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym import _files, _stages
from peekgym._connection import Connection
from peekgym._record import Record
from peekgym.errors import Error, attach
from peekgym.policy import Policy

# The episodes of one message, unless the server takes fewer.
PART = 250_000
TOO_LARGE = ("message_too_large", "connection_memory", "server_memory")


class Evaluation(Record):
    """Each measure's ``mean``, ``low`` and ``high``; ``totals`` by episode; and ``optimum`` where one is known."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that ``peekgym bench --include`` reads, whole or not at all."""
        # The id tells a copy of this file from another training seed that learnt the same policy.
        identity = vars(self).setdefault("_id", uuid.uuid4().hex)
        _files.write(path, json.dumps(self | {"id": identity}).encode())


def evaluate(
    policy: Callable[[Any], Any],
    task: Any,
    episodes: int = 1000,
    seed: int = 0,
    *,
    batched: bool = False,
    name: str | None = None,
    **options: Any,
) -> Evaluation:
    """Plays ``policy(observation) -> action``; episode i is seeded ``seed + i``.

    The task is an id, a model file, a Gymnasium environment, or a function that makes one. An environment that has one
    of peekgym's inside its wrappers is played as it is.

    The policy is given only observations. If it has a method ``reset``, that is called as each episode begins.
    A ``batched`` policy plays many episodes at once, with a row for each.
    Whatever stops the evaluation, the exception's ``evaluation`` holds the episodes that were finished.
    """
    with (
        _stages.open_stage(policy, task, episodes, options, batched=batched, totals=True) as stage,
        _stages.actor(policy, stage) as actor,
    ):
        played = _Played(stage, episodes, seed, name or (policy.agent if isinstance(policy, Policy) else "python"))
        try:
            for first in range(0, episodes, stage.lanes):
                count = min(stage.lanes, episodes - first)
                stage.play(actor, seed + first, count, functools.partial(played.keep, first))
            return played.score(with_optimum=True)
        except BaseException as error:
            played.attach_to(error)
            raise


class _Played:
    """The totals of an evaluation's episodes, as they finish."""

    def __init__(self, stage: _stages.Stage, episodes: int, seed: int, name: str) -> None:
        self.batch = stage.batch
        self.seed = seed
        self.task = {"task": stage.task, "options": stage.options}
        # Scoring no episodes finds now whatever would stop the server from scoring them later.
        arguments = {"agent": name, "episodes": {"seed": seed}, "planned": episodes}
        self.heading = self.batch.connection.call("score", **self.task, arguments=arguments)
        self.columns = [name.removeprefix("total_") for name in self.batch.columns if name.startswith("total_")]
        self.totals = np.zeros((len(self.columns), episodes))
        self.finished = np.zeros(episodes, bool)

    def keep(self, first: int, lanes: NDArray[Any]) -> None:
        """Lane i has just ended episode ``first + i``."""
        self.totals[:, first + lanes] = [self.batch.columns[f"total_{name}"][lanes] for name in self.columns]
        self.finished[first + lanes] = True

    def _lists(self, start: int, stop: int) -> dict[str, list[float]]:
        return dict(zip(self.columns, self.totals[:, start:stop].tolist(), strict=True))

    def _count(self) -> int:
        """Counts up to the first unfinished episode. Later ones that finished are short, and would bias the means."""
        return len(self.finished) if self.finished.all() else int(self.finished.argmin())

    def score(self, *, with_optimum: bool) -> Evaluation:
        batch, count, part = self.batch, self._count(), PART
        reply: dict[str, Any] = {"episodes": 0, "tally": {}}
        with contextlib.ExitStack() as cleanup:
            connection = batch.connection
            if connection.broken:
                connection = cleanup.enter_context(contextlib.closing(Connection(batch.address)))
            while (start := reply["episodes"]) < count:
                arguments = {
                    "agent": self.heading["agent"],
                    "episodes": self._lists(start, min(start + part, count)) | {"seed": self.seed + start},
                    "tally": reply["tally"],
                    "patience": connection.timeout / 2 if with_optimum else 0,
                }
                try:
                    reply = connection.call("score", **self.task, arguments=arguments)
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
        attach(error, "evaluation", evaluation, f"the {count} episodes that were finished")

"""Records what happens on each tick, for analysis afterwards. The policy sees none of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym import _stages
from peekgym._progress import Progress
from peekgym.errors import attach

Trace = dict[str, NDArray[Any]]


def record(
    policy: Any,
    task: Any,
    episodes: int = 10,
    seed: int = 0,
    *,
    batched: bool = False,
    progress: bool | None = None,
    **options: Any,
) -> Trace:
    """Plays the episodes that ``evaluate`` would, and returns arrays with a row for each tick.

    They are ``episode``, ``tick``, ``truth``, ``sample``, ``observation``, ``control``, ``looked``, ``task_reward`` and
    ``cost``. Whatever stops the recording, the exception's ``trace`` holds the episodes that were finished.
    """
    with (
        _stages.open_stage(policy, task, episodes, options, batched=batched, trace=True) as stage,
        _stages.actor(policy, stage) as actor,
        Progress(progress) as line,
    ):
        tape = _Tape(stage, episodes)

        def keep(lanes: NDArray[Any]) -> None:
            tape.finished[tape.first + lanes] = True
            line.say(f"{tape.finished.sum()} of {episodes} episodes are recorded")

        try:
            for first in range(0, episodes, stage.lanes):
                tape.first = first
                stage.play(actor, seed + first, min(stage.lanes, episodes - first), keep)
            return tape.trace()
        except BaseException as error:
            if tape.finished.any():
                attach(error, "trace", tape.trace(), "the episodes that were finished")
            raise
        finally:
            tape.stop()


class _Tape:
    def __init__(self, stage: _stages.Stage, episodes: int) -> None:
        self.first = 0
        # The last round may have more lanes than episodes.
        self.finished = np.zeros(episodes + stage.lanes, bool)
        self._batch = stage.batch
        self._pieces: list[Trace] = []
        # It follows the batch's steps, since a user's wrapper may make several for each of its own.
        self._step = stage.batch.step
        vars(stage.batch)["step"] = self._step_and_fetch

    def stop(self) -> None:
        del vars(self._batch)["step"]

    def _step_and_fetch(self, actions: Any) -> tuple[int, ...]:
        header = self._step(actions)
        piece = {}
        for column in self._batch.trace():
            values = np.array(column["values"], column["dtype"])
            piece[column["name"]] = values.reshape(-1, len(column["fields"])) if "fields" in column else values
        piece["episode"] += self.first
        self._pieces.append(piece)
        return header

    def trace(self) -> Trace:
        whole = {name: np.concatenate([piece[name] for piece in self._pieces]) for name in self._pieces[0]}
        order = np.argsort(whole["episode"], kind="stable")
        order = order[self.finished[whole["episode"][order]]]
        return {name: values[order] for name, values in whole.items()}

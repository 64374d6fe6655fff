"""A policy of one of the built-in agents. The Go code plays it."""

import base64
import os
import threading
from pathlib import Path
from typing import Any

import numpy as np

from peekgym import _files, _rows, _spaces, _views
from peekgym._connection import Address, Connection, decode
from peekgym._record import Record
from peekgym._rows import Array
from peekgym._websocket import MARGIN, MASKED, Inbox, frame_header
from peekgym._world_batch import ID
from peekgym.errors import InvalidInput


class Player:
    """A policy on the process's own server, fitted to a task: its own, or one that may differ in prices or physics."""

    def __init__(self, content: bytes, task: str = "", options: dict[str, Any] | None = None) -> None:
        self.connection = Connection(Address(own=True))
        try:
            arguments = {"policy": base64.b64encode(content).decode()}
            self.about = self.connection.call("play", task=task, options=options, arguments=arguments)
        except BaseException:
            self.connection.close()
            raise
        self.process = os.getpid()
        self.lanes = 0
        self._spec = spec = self.about["spec"]
        self._observations: _views.Observations | None = None
        self._actions: _views.Actions | None = None
        if spec["task"] == ID:
            form = (options or self.about["options"])["world"]["form"]
            self._observations = _views.Observations(_rows.build(form["observation"]), spec)
            self._actions = _views.Actions(form["control"], spec)
        self._kind = spec["action_space"]["kind"]

    def rows(self, observation: Any) -> Array:
        if self._observations is None:
            return _spaces.as_rows(observation, self._spec["observation_space"])
        return self._observations.rows(observation)

    def begin(self, lanes: int, seed: int) -> None:
        """Lane i makes any random choices as it would in episode ``seed + i`` of an evaluation."""
        self.connection.ask({"lanes": lanes, "seed": seed})
        self.lanes = lanes
        shape = lanes, len(self._spec["action_space"]["fields"])
        self._inbox = Inbox(4 * shape[0] * shape[1])
        self._chosen = np.ndarray(shape, np.float32, self._inbox.memory, MARGIN)
        self._frame = frame_header(4 * lanes * len(self._spec["observation_space"]["fields"]), MASKED)

    def begin_some(self, mask: Any, seed: int) -> None:
        self.connection.ask({"mask": mask, "seed": seed})

    def act(self, rows: Array) -> Any:
        """Takes one row, or one for each lane, and answers in kind."""
        with self.connection.turn() as websocket:
            refused = websocket.exchange(self._frame, rows.tobytes(), self._inbox)
        if refused is not None:
            decode(refused)
        actions = self._chosen.astype(np.float32 if self._kind == "box" else np.int64)
        if self._actions is not None:
            actions = self._actions.from_server(actions)
        elif self._kind == "discrete":
            actions = actions[:, 0]
        return actions if rows.ndim > 1 else actions[0]


class Policy:
    """Call it with an observation for an action, or with a batch for a batch. ``reset`` begins an episode.

    ``agent``, ``task``, ``options``, ``settings``, ``seed`` and ``steps`` say how it was made.
    ``curve`` is its learning curve, unless it came from a file.
    """

    def __init__(self, content: bytes, curve: list[Record] | None = None) -> None:
        """``content`` is that of a policy file."""
        self._content = content
        self._lock = threading.Lock()
        self._player = Player(content)
        self._begun = False
        self._next_seed = 0
        self.curve = curve or []
        about = self._player.about
        self.agent: str = about["agent"]
        self.task: str = about["title"] if about["task"] == ID else about["task"]
        self.options: dict[str, Any] = {name: value for name, value in about["options"].items() if name != "world"}
        self.settings: dict[str, Any] = about["settings"]
        self.seed: int = about["seed"]
        self.steps: int = about["steps"]

    def __repr__(self) -> str:
        return f"<peekgym.Policy: {self.agent} on {self.task}, sensing={self.options['sensing']}, {self.steps} steps>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is at the beginning of an episode."""
        return Policy, (self._content, self.curve)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that ``load`` and the command line read, whole or not at all."""
        _files.write(path, self._content)

    def reset(self, mask: Any = None, *, seed: int | None = None) -> None:
        """Begins an episode: in every lane, or in those of a mask. The seed is for any random choices."""
        with self._lock:
            if seed is not None:
                self._next_seed = int(seed)
            if mask is None or not self._begun:
                self._begun = False
            elif np.any(mask):
                self._player.begin_some(np.asarray(mask, bool), self._take_seeds(self._player.lanes))

    def _take_seeds(self, count: int) -> int:
        self._next_seed += count
        return self._next_seed - count

    def __call__(self, observation: Any) -> Any:
        with self._lock:
            rows = self._player.rows(observation)
            lanes = len(rows) if rows.ndim > 1 else 1
            if not self._begun:
                if self._player.connection.broken or self._player.process != os.getpid():
                    self._player = Player(self._content)
                self._player.begin(lanes, self._take_seeds(lanes))
                self._begun = True
            elif self._player.process != os.getpid():
                raise InvalidInput(
                    "this policy's episode belongs to the process from which this one forked; call reset()"
                )
            elif lanes != self._player.lanes:
                raise InvalidInput(
                    f"this policy is playing {self._player.lanes} lanes, not {lanes}; call reset() first"
                )
            return self._player.act(rows)


def load(path: str | os.PathLike[str]) -> Policy:
    """Reads a policy file, from Python's ``train`` or the command line's."""
    return Policy(Path(path).expanduser().read_bytes())

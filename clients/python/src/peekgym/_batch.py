"""A batch of lanes on a server: what every kind of environment in this package stands on."""

import base64
import contextlib
import math
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym import _limits, _toy_text
from peekgym._channels import HEADER, RENDER, RESET, Channel, open_channel
from peekgym._connection import INTERRUPTED, Address, Connection, decode, encode
from peekgym._model import resolve
from peekgym._spaces import conform
from peekgym._websocket import MARGIN, MASKED, Inbox, frame_header
from peekgym.errors import Error, InvalidInput

FRAME = (500, 500, 3)
_LAST_REQUEST = 0xFFFFFFF
_unpack, _ndarray = HEADER.unpack_from, np.ndarray


class Batch:
    """``columns`` are views of the latest reply: hold ``lock`` from a call until they are copied.

    They are replaced along with a lost connection, and ``on_new_columns`` is then called.
    """

    def __init__(
        self,
        address: Address,
        task: str,
        options: dict[str, Any],
        lanes: int | None,
        autoreset: str,
        render_mode: str | None = None,
        **wishes: bool,
    ) -> None:
        """With ``lanes`` None, the batch is one lane whose actions have no batch axis. ``wishes`` are for ``make``."""
        self.address, (self.task, self.options) = address, resolve(task, options)
        if render_mode not in (None, "rgb_array"):
            raise InvalidInput(
                "render_mode must be 'rgb_array', or through gymnasium.make 'human' or 'rgb_array_list', "
                f"not {render_mode!r}"
            )
        self._lanes, self._autoreset, self.render_mode = lanes, autoreset, render_mode
        self._wishes = wishes
        self._pictures: Inbox | None = None
        self.lock = threading.RLock()
        self.on_new_columns: Callable[[], None] = lambda: None
        self._closed = False
        # The number of the latest request that may have changed the lanes.
        self.request = 0
        self._make(Connection(address))
        # Only the server knows whether a step is one tick. If it is not, the default limit on ticks stays.
        if self.spec["multi_tick"] and _limits.only_steps_given(options):
            self.options["max_ticks"] = _toy_text.time_limit(options.get("model"))
            self._make_again()
        _batches.add(self)

    def _make(self, connection: Connection) -> None:
        try:
            made = connection.call(
                "make",
                task=self.task,
                options=self.options,
                lanes=1 if self._lanes is None else self._lanes,
                autoreset=self._autoreset,
                render=self.render_mode is not None,
                share=connection.server is not None,
                **self._wishes,
            )
        except BaseException:
            connection.close()
            raise
        self.spec: dict[str, Any] = made["spec"]
        channel, layout = open_channel(connection.websocket, made), made["layout"]
        self._env, self._send, self._memory, self._reply = made["env"], channel.step, channel.memory, channel.reply
        self.columns: dict[str, NDArray[Any]] = {
            c["name"]: np.ndarray(c["shape"], c["dtype"], channel.memory, channel.reply + c["offset"])
            for c in layout["columns"]
        }
        self.info = {c["name"]: self.columns[c["name"]] for c in layout["columns"] if c.get("info")}
        self._dtype = np.dtype(layout["actions"]["dtype"])
        self._shape = tuple(layout["actions"]["shape"][1 if self._lanes is None else 0 :])
        self.connection = connection
        self._connect(channel, layout)

    def _connect(self, channel: Channel, layout: dict[str, Any]) -> None:
        """Is for a batch with more in its messages."""

    def _make_again(self) -> None:
        self.connection.call("close", env=self._env)
        self._make(self.connection)

    @contextlib.contextmanager
    def remade(self, **wishes: bool) -> Iterator[None]:
        """Has other wishes for a while. Each change gives up the episodes."""
        usual = self._wishes
        self._change_wishes(usual | wishes)
        try:
            yield
        finally:
            self._wishes = usual
            if not self.connection.broken:  # If it is, the next reset makes the batch again.
                self._change_wishes(usual)

    def _change_wishes(self, wishes: dict[str, bool]) -> None:
        with self.lock:
            self._begin_anew()
            self._wishes = wishes
            self._make_again()
            self.on_new_columns()

    def observation_reader(self) -> Callable[[], Any]:
        """Returns a function that gives the latest observation, until the columns are replaced."""
        column = self.columns["observation"]
        if self._lanes is not None:
            return column.copy
        return column.item if column.ndim == 1 else column[0].copy

    def trace(self) -> list[dict[str, Any]]:
        """Returns the columns of the latest step's ticks."""
        columns: list[dict[str, Any]] = self.connection.call("trace", env=self._env)["columns"]
        return columns

    def _check_open(self) -> None:
        if self._closed:
            raise Error("this environment is closed")

    def note_failure(self, error: BaseException, request: int) -> None:
        """Gives up the episodes if a call that began after ``request`` may have changed them and cannot say how."""
        if isinstance(error, Error) or self.request == request:
            return
        with self.lock:
            self.connection.broken = self.connection.broken or "an earlier call was interrupted before it returned"

    def _begin_anew(self) -> None:
        """Precedes a request that replaces the episodes, and so needs none of the old connection's."""
        self._check_open()
        self.request = self.request % _LAST_REQUEST + 1
        if self.connection.broken:
            self.connection.close(self.connection.broken)
            self._make(Connection(self.address))
            self.on_new_columns()

    def reset(self, seed: Any, mask: Any, options: dict[str, Any] | None) -> NDArray[Any]:
        """Returns every lane's observation. If the connection was lost, it makes the environment again."""
        body = encode({"seed": seed, "mask": mask, "options": options})
        with self.lock:
            self._begin_anew()
            with self.connection.turn() as websocket:
                websocket.send(HEADER.pack(RESET, 0, self._env, 0) + body, text=False)
                reply = websocket.receive()
            if isinstance(reply, str):
                decode(reply)
            else:
                self._memory[self._reply : self._reply + len(reply)] = reply
            return self.columns["observation"].copy()

    def step(self, actions: Any) -> tuple[int, ...]:
        """Returns the reply's header: verb, id, lanes that ended, and lanes that spent the step on a reset."""
        if type(actions) is not _ndarray or actions.dtype is not self._dtype or actions.shape != self._shape:
            actions = conform(actions, self._shape, self._dtype)
        connection = self.connection
        if connection.broken:
            self._check_open()
            raise connection.refuse()
        self.request = request = self.request % _LAST_REQUEST + 1
        connection.broken = INTERRUPTED
        try:
            refused = self._send(request, actions)
        except OSError as error:
            raise connection.lose(error) from None
        header = _unpack(self._memory, self._reply)
        if refused is None and header[1] != request:
            raise connection.lose(ConnectionError("its reply does not answer the request"))
        connection.broken = None
        if refused is not None:
            decode(refused)
        return header

    def render(self, lane: int, back: int = 0) -> tuple[NDArray[np.uint8], int]:
        """Returns a frame from some ticks back in a lane's latest decision, and how many ticks that has."""
        message = HEADER.pack(RENDER, 0, self._env, 0) + encode({"lane": lane, "back": back, "size": FRAME[0]})
        with self.lock:
            self._check_open()
            inbox = self._pictures = self._pictures or Inbox(HEADER.size + math.prod(FRAME))
            with self.connection.turn() as websocket:
                refused = websocket.exchange(frame_header(len(message), MASKED), message, inbox)
            if refused is not None:
                decode(refused)
            frame = np.ndarray(FRAME, np.uint8, inbox.memory, MARGIN + HEADER.size).copy()
            return frame, _unpack(inbox.memory, MARGIN)[2]

    def render_ticks(self, lane: int) -> list[NDArray[np.uint8]]:
        with self.lock:
            last, ticks = self.render(lane)
            return [self.render(lane, back)[0] for back in range(ticks - 1, 0, -1)] + [last]

    def start_rendering(self) -> None:
        """Moves the lanes into a batch that can be rendered, whose steps take longer."""
        with self.lock:
            snapshot = self.snapshot()
            self._begin_anew()
            self.render_mode = "rgb_array"
            self._make_again()
            self.on_new_columns()
            self.restore(snapshot)

    def snapshot(self) -> bytes:
        with self.lock:
            self._check_open()
            return base64.b64decode(self.connection.call("snapshot", env=self._env)["snapshot"])

    def restore(self, snapshot: bytes) -> NDArray[Any]:
        """Returns every lane's observation. Like a reset, it survives a lost connection."""
        encoded = base64.b64encode(snapshot).decode()
        with self.lock:
            self._begin_anew()
            reply = self.connection.call("restore", env=self._env, snapshot=encoded)
            return np.array(reply["observation"], self.columns["observation"].dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        made_with = self.address, self.task, self.options, self._lanes, self._autoreset, self.render_mode
        return Batch, made_with, self.snapshot()

    def __setstate__(self, snapshot: bytes) -> None:
        self.restore(snapshot)

    def close(self) -> None:
        """A mailbox keeps a descriptor until its last view is gone, so the owner must take ``columns`` anew."""
        with self.lock:
            if self._closed:
                return
            self._closed = True
            self.connection.close()
            # Closing the mapping itself would turn any use of a forgotten view into a crash.
            self.columns = {name: np.empty_like(column) for name, column in self.columns.items()}
            self.info = {name: self.columns[name] for name in self.info}
            self._pictures = None
            del self._send, self._memory


_batches: "weakref.WeakSet[Batch]" = weakref.WeakSet()


def _after_fork() -> None:
    for batch in _batches:
        batch.lock = threading.RLock()  # A thread that the child does not have may hold the old one.
        # Closing the child's copy of a socket leaves the parent's open.
        batch.connection.close(
            "this environment was made before a fork, and its connection belongs to the parent process"
        )


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)

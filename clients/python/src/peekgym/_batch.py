"""A batch of lanes on a server: what every kind of environment in this package stands on."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym._channels import HEADER, RESET, open_channel
from peekgym._connection import INTERRUPTED, Address, Connection, decode, encode
from peekgym._model import resolve
from peekgym._spaces import conform
from peekgym.errors import Error

_unpack, _ndarray = HEADER.unpack_from, np.ndarray


class Batch:
    """``columns`` are views of the latest reply: hold ``lock`` from a call until they are copied.

    A reset may replace them, along with a lost connection.
    """

    def __init__(self, address: Address, task: str, options: dict[str, Any], lanes: int | None, autoreset: str) -> None:
        """With ``lanes`` None, the batch is one lane whose actions have no batch axis."""
        self.address, (self.task, self.options) = address, resolve(task, options)
        self._lanes, self._autoreset = lanes, autoreset
        self.lock = threading.RLock()
        self._closed = False
        self._id = 0
        self._make(Connection(address))

    def _make(self, connection: Connection) -> None:
        try:
            made = connection.call(
                "make",
                task=self.task,
                options=self.options,
                lanes=1 if self._lanes is None else self._lanes,
                autoreset=self._autoreset,
                share=connection.server is not None,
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

    def limit_steps(self, steps: int | None) -> None:
        """Makes a new batch again, with the limit of Gymnasium's TimeLimit in place of the default on ticks."""
        limits = {} if steps in (None, -1) else {"max_decisions": steps}
        if not self.spec["multi_tick"] and self.options.get("max_ticks") is None:
            limits["max_ticks"] = 0
        self.options = self.options | limits
        self.connection.call("close", env=self._env)
        self._make(self.connection)

    def _check_open(self) -> None:
        if self._closed:
            raise Error("this environment is closed")

    def reset(self, seed: Any, mask: Any, options: dict[str, Any] | None) -> NDArray[Any]:
        """Returns every lane's observation. If the connection was lost, it makes the environment again."""
        body = encode({"seed": seed, "mask": mask, "options": options})
        with self.lock:
            self._check_open()
            if self.connection.broken:
                self.connection.close(self.connection.broken)
                self._make(Connection(self.address))
            reply = self.connection.request(HEADER.pack(RESET, 0, self._env, 0) + body, text=False)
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
        self._id = request = self._id % 0xFFFFFFF + 1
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

    def close(self) -> None:
        with self.lock:
            self._closed = True
            self.connection.close()

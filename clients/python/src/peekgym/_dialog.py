"""Long work on the process's own server, which calls back for progress and for ticks of a Python environment."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from peekgym import _model, _stages, _world_batch
from peekgym._channels import HEADER
from peekgym._connection import Address, Connection, decode
from peekgym._progress import Progress
from peekgym._worlds import TICK, Pool, Singles
from peekgym.errors import Error, InvalidInput, refusal

Handlers = dict[str, Callable[[dict[str, Any]], object]]
_GO_ON = b"{}"
_STOP = b'{"stop":true}'
# The server may be silent while it reads a large model, and its death closes the socket.
_PATIENCE = 1e6


class Dialog:
    """``failure`` is what stopped the work, if anything did. The reply then holds what had been done."""

    def __init__(self, task: _model.AnyTask, options: dict[str, Any], progress: Progress) -> None:
        if "url" in options or "token" in options:
            raise InvalidInput(
                "agents run on the process's own server, and take no url; for tasks of your own, set PEEKGYM_SERVER"
            )
        self.failure: BaseException | None = None
        self._task = task
        self._options = Address.split(options)[1]
        self._pool = Pool(task) if callable(task) else None
        self._worlds: dict[int, tuple[Singles, bytearray, bytearray]] = {}
        self._handlers: Handlers = {
            "open": self._open,
            "close": self._close,
            "progress": lambda call: progress.say(call["text"]),
        }
        self._interrupted = False
        self._may_raise = False

    def run(self, verb: str, arguments: dict[str, Any], handlers: Handlers) -> dict[str, Any]:
        self._handlers |= handlers
        with contextlib.ExitStack() as cleanup:
            if self._pool:
                cleanup.callback(self._pool.close)
            task, options = self._resolve()
            connection = cleanup.enter_context(contextlib.closing(Connection(Address(timeout=_PATIENCE, own=True))))
            cleanup.enter_context(self._deferring_interrupts())
            reply = self._converse(
                connection, connection.prepare({"verb": verb, "task": task, "options": options, "arguments": arguments})
            )
        if self.failure is None and "failure" in reply:
            self.failure = refusal(**reply["failure"])
        if self.failure is None and self._interrupted:
            self.failure = KeyboardInterrupt()
        return reply

    def _resolve(self) -> tuple[str, dict[str, Any]]:
        if self._pool is None:
            if not _model.is_named(self._task):
                raise InvalidInput(
                    "many environments are needed, so a task must be an id, a model file, or a function that makes "
                    f"one; not {self._task!r:.60}"
                )
            return _model.resolve(self._task, self._options)
        envs = self._pool.take(1)
        self._pool.give_back(envs)
        if _stages.find_layer(envs[0]) is not None:
            raise InvalidInput(
                "this function's environment is already peekgym's; "
                "give its id, or leave out wrap, and give the options here"
            )
        return _model.resolve(*_world_batch.task_of(Singles(envs), self._options))

    @contextlib.contextmanager
    def _deferring_interrupts(self) -> Iterator[None]:
        """Ctrl-C amid a message would lose the connection, and the work with it. A second one does not wait."""

        def interrupt(_signal: int, _frame: FrameType | None) -> None:
            if self._may_raise or self._interrupted:
                raise KeyboardInterrupt
            self._interrupted = True

        is_usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if not is_usual or threading.current_thread() is not threading.main_thread():
            yield
            return
        signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _converse(self, connection: Connection, request: bytes) -> dict[str, Any]:
        message, is_text = request, True
        while True:
            with connection.turn() as websocket:
                websocket.send(message, text=is_text)
                received = websocket.receive()
            call = received if isinstance(received, bytes) else self._read(received)
            if isinstance(call, dict) and "call" not in call:
                return call
            message, is_text = self._answer(call)

    def _read(self, text: str) -> dict[str, Any]:
        try:
            return decode(text)
        except Error:
            if self.failure is None:
                raise
            return {}

    def _answer(self, call: dict[str, Any] | bytes) -> tuple[bytes, bool]:
        try:
            self._may_raise = True
            try:
                if self._interrupted:
                    raise KeyboardInterrupt
                if isinstance(call, bytes):
                    return self._drive(call), False
                self._handlers[call["call"]](call)
                return _GO_ON, True
            finally:
                self._may_raise = False
        except BaseException as error:
            self.failure = error
            return _STOP, True

    def _open(self, call: dict[str, Any]) -> None:
        assert self._pool is not None
        layout = call["layout"]
        world = Singles(self._pool.take(call["lanes"]))
        calls, answers = bytearray(layout["call_size"]), bytearray(layout["answer_size"])
        world.attach(layout, (calls, 0), (answers, 0))
        self._worlds[call["world"]] = world, calls, answers

    def _close(self, call: dict[str, Any]) -> None:
        assert self._pool is not None
        self._pool.give_back(self._worlds.pop(call["world"])[0].envs)

    def _drive(self, call: bytes) -> bytes:
        verb, _, number, _ = HEADER.unpack_from(call)
        world, calls, answers = self._worlds[number]
        calls[:] = call
        if verb == TICK:
            world.tick()
        else:
            world.start()
        return bytes(answers)

"""The two ways that a step travels. Each leaves its reply in ``memory``, starting at ``reply``.

``request`` is the memory of a world's answer, and where in that the message would begin.
"""

import mmap
import struct
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym._websocket import MARGIN, MASKED, Inbox, WebSocket, frame_header

RESET, STEP, RING, RENDER, ATTACH = 1, 2, 3, 4, 7
HEADER = struct.Struct("<4I")
# How long to watch a mailbox before sleeping on the socket: the time of the largest batch that is polled for.
PATIENCE = 200e-6


class SocketChannel:
    """Actions and replies cross the websocket."""

    def __init__(self, websocket: WebSocket, made: dict[str, Any]) -> None:
        layout = made["layout"]
        self._exchange, self._env = websocket.exchange, made["env"]
        size = HEADER.size + np.empty(layout["actions"]["shape"], layout["actions"]["dtype"]).nbytes
        # What follows the actions: the answer of a world that runs here.
        self._tail = bytearray()
        if "world" in layout:
            self._tail = bytearray(layout["world"]["answer_size"] - size)
            self._inbox = Inbox(layout["world"]["call_size"])
        else:
            self._inbox = Inbox(layout["step_size"], layout["final_size"])
        self._frame = frame_header(size + len(self._tail), MASKED)
        self.request: tuple[Any, int] = self._tail, -size
        self.memory, self.reply = self._inbox.memory, MARGIN

    def step(self, request: int, actions: NDArray[Any]) -> str | None:
        """Returns the server's refusal, if there is one."""
        message = HEADER.pack(STEP, request, self._env, 0) + actions.tobytes()
        return self._exchange(self._frame, message + self._tail if self._tail else message, self._inbox)


class MailboxChannel:
    """They stay in memory that a private server shares, and the websocket only wakes the sleeper."""

    def __init__(self, websocket: WebSocket, made: dict[str, Any]) -> None:
        box, actions = made["mailbox"], made["layout"]["actions"]
        with open(box["path"], "r+b") as file:
            self.memory, self.reply = mmap.mmap(file.fileno(), box["size"]), box["reply"]
        self._exchange, self._env = websocket.exchange, made["env"]
        self.request: tuple[Any, int] = self.memory, box["request"]
        self._inbox, self._frame = Inbox(HEADER.size), frame_header(HEADER.size, MASKED)
        self._actions = np.ndarray(actions["shape"], actions["dtype"], self.memory, box["request"] + actions["offset"])
        self._posted, self._answered, self._polling = (
            memoryview(self.memory)[box[name] : box[name] + 4].cast("I") for name in ("posted", "answered", "polling")
        )

    def step(self, request: int, actions: NDArray[Any]) -> str | None:
        """Returns the server's refusal, if there is one."""
        self._actions[...] = actions
        polling, answered = self._polling, self._answered
        if polling[0]:
            self._posted[0] = 2 * request
            deadline = perf_counter() + PATIENCE
            while answered[0] != request:
                if not polling[0] or perf_counter() > deadline:
                    break
            else:
                return None
        self._posted[0] = 2 * request + 1
        return self._exchange(self._frame, HEADER.pack(RING, request, self._env, 0), self._inbox)


Channel = SocketChannel | MailboxChannel


def open_channel(websocket: WebSocket, made: dict[str, Any]) -> Channel:
    if "mailbox" in made:
        try:
            return MailboxChannel(websocket, made)
        except OSError:  # A sandbox may hide the server's files.
            pass
    return SocketChannel(websocket, made)

"""A websocket client on the sans-I/O layer of ``websockets``.

That layer alone takes longer than a whole step may, so steps are framed here, to RFC 6455:
one masked frame out, and one frame of a known size in. Anything else goes through the library.
"""

import contextlib
import os
import struct
import threading
from collections import deque
from time import perf_counter
from typing import Any

from websockets.frames import CloseCode, Frame, Opcode, apply_mask  # type: ignore[attr-defined]
from websockets.protocol import State

from peekgym import _tokens
from peekgym._handshake import shake_hands
from peekgym._stream import Stream

PROTOCOL = "peekgym.v1"
MASKED = 0x80
KEYS = struct.Struct("4s" * 256)
# Room before a payload for its frame header, which keeps the payload aligned.
MARGIN = 16
# For so many seconds after a request, a wait is the usual kind, which polls.
BRIEF = 1e-3


def frame_header(size: int, mask: int = 0) -> bytes:
    """The header of a whole binary message, up to its masking key."""
    if size < 126:
        return struct.pack("!BB", 0x82, mask | size)
    if size < 1 << 16:
        return struct.pack("!BBH", 0x82, mask | 126, size)
    return struct.pack("!BBQ", 0x82, mask | 127, size)


def _size(frame: Frame) -> int:
    """The bytes that a server's frame took."""
    return len(frame_header(len(frame.data))) + len(frame.data)


class Inbox:
    """Memory for binary replies, whose payload begins at ``MARGIN``. The first size is the usual one."""

    def __init__(self, *sizes: int) -> None:
        self.memory = bytearray(MARGIN + max(sizes))
        self.header = frame_header(sizes[0])
        self.total = len(self.header) + sizes[0]
        self.start = MARGIN - len(self.header)
        self.view = memoryview(self.memory)[self.start :]
        self.totals = {frame_header(size): len(self.header) + size for size in sizes}


class WebSocket:
    def __init__(self, stream: Stream, url: str, stand_in: str | None) -> None:
        self.stream = stream
        self.closed = False
        self._protocol = shake_hands(stream, url, PROTOCOL, stand_in)
        self._stand_in = stand_in
        self._process = os.getpid()
        # Keeps ``catch_up``, which another thread calls, apart from the rest.
        self._lock = threading.Lock()
        self._frames: deque[Frame] = deque()
        self._chunk = memoryview(bytearray(1 << 16))
        self._keys: list[bytes] = []
        # The library's bytes that are not yet in a frame which has been dealt with. While it has any, it must read on.
        self._pending = 0

    def set_timeout(self, timeout: float) -> None:
        with self._lock:
            self.stream.set_timeout(timeout)

    def close(self, *, goodbye: bool = True) -> None:
        self.closed = True
        # Closing a forked child's copy of the socket leaves the parent's open, but a Close frame would end both.
        if os.getpid() == self._process and self._lock.acquire(timeout=0.1):
            try:
                if goodbye:
                    self._say_goodbye()
            finally:
                self._lock.release()
        self.stream.socket.close()

    def _say_goodbye(self) -> None:
        with contextlib.suppress(OSError):
            self.stream.set_timeout(0.1)
            # Closing a socket with unread bytes resets it, which may lose the Close frame.
            self._read_what_has_come()
            if self._protocol.state is State.OPEN:
                self._protocol.send_close(CloseCode.NORMAL_CLOSURE)
            self._flush()

    def catch_up(self) -> None:
        """Answers pings and clears heartbeats, unless a call is doing so. Any failure is left for the next call."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            with contextlib.suppress(OSError):
                if not self.closed:
                    self._read_what_has_come()
        finally:
            self._lock.release()

    def _read_what_has_come(self) -> None:
        with contextlib.suppress(TimeoutError):
            while not self._frames:
                self._feed(self._chunk[: self.stream.receive_within(self._chunk, 0)])

    def last_words(self) -> str | None:
        """After a failed send, returns the reason that the server gave for closing, if it gave one."""
        with contextlib.suppress(OSError):
            self.set_timeout(0.1)
            self.receive()
        return self._farewell() if self._protocol.close_rcvd else None

    def _farewell(self) -> str:
        close = self._protocol.close_rcvd
        if close is None:
            return "it is not a peekgym server: it sent a malformed frame"
        if close.reason and not _tokens.echoed(self._stand_in, close.reason):
            return close.reason
        return f"the server closed the connection with code {close.code}"

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self.stream.send(data)

    def _feed(self, data: memoryview) -> None:
        if not data:
            raise ConnectionError("the server closed the connection")
        if self._protocol.parser_exc:
            raise ConnectionError(self._farewell())
        self._pending += len(data)
        self._protocol.receive_data(bytes(data))
        for frame in self._protocol.events_received():
            assert isinstance(frame, Frame)
            if frame.opcode in (Opcode.PING, Opcode.PONG):
                self._pending -= _size(frame)
            else:
                self._frames.append(frame)
        if self._protocol.state is State.OPEN:
            self._flush()  # The library has answered any ping.

    def _next(self, asked: float) -> Frame:
        while not self._frames:
            if self._protocol.parser_exc:
                raise ConnectionError(self._farewell())
            waited = perf_counter() - asked
            if self._pending or waited < BRIEF:
                count = self.stream.receive(self._chunk)
            else:  # Heartbeats are no answer, and must not put off the timeout.
                count = self.stream.receive_within(self._chunk, self.stream.timeout - waited)
            self._feed(self._chunk[:count])
        frame = self._frames.popleft()
        self._pending -= _size(frame)
        return frame

    def send(self, message: bytes, *, text: bool) -> None:
        with self._lock:
            if self._protocol.state is not State.OPEN:
                raise ConnectionError(self._farewell())
            (self._protocol.send_text if text else self._protocol.send_binary)(message)
            self._flush()

    def send_pieces(self, pieces: list[Any], *, is_private: bool) -> None:
        """Sends bytes and arrays of bytes as one binary message."""
        if not is_private:
            self.send(b"".join(pieces), text=False)
            return
        # Masking guards proxies, and there is none on the way to a private server. A key of zeros spares a copy.
        with self._lock:
            self.stream.send(frame_header(sum(map(len, pieces)), MASKED) + bytes(4))
            for piece in pieces:
                if len(piece):
                    self.stream.send(memoryview(piece))

    def receive(self) -> str | bytes:
        """Reads the next message."""
        with self._lock:
            return self._receive(perf_counter())

    def _receive(self, asked: float) -> str | bytes:
        frames: list[Frame] = []
        while not frames or not frames[-1].fin:
            frame = self._next(asked)
            if frame.opcode is Opcode.CLOSE:
                raise ConnectionError(self._farewell())
            frames.append(frame)
            asked = perf_counter()
        message = b"".join(frame.data for frame in frames)
        return message.decode() if frames[0].opcode is Opcode.TEXT else message

    def exchange(self, header: bytes, message: bytes, inbox: Inbox) -> str | None:
        """Sends a message under its ``frame_header``. Returns a text reply, or leaves a binary one in the inbox."""
        if not self._keys:
            self._keys = list(KEYS.unpack(os.urandom(KEYS.size)))
        key, stream = self._keys.pop(), self.stream
        with self._lock:
            stream.send(header + key + apply_mask(message, key))
            asked = perf_counter()
            if not self._pending:
                count = stream.receive(inbox.view)
                if count == inbox.total and inbox.memory.startswith(inbox.header, inbox.start):
                    return None
                if self._complete(inbox, count):
                    return None
            reply = self._receive(asked)
        if isinstance(reply, str):
            return reply
        memoryview(inbox.memory)[MARGIN : MARGIN + len(reply)] = reply
        return None

    def _complete(self, inbox: Inbox, count: int) -> bool:
        """Reads the rest of an expected frame, or else hands what has come to the library."""
        total = inbox.totals.get(bytes(inbox.view[: min(count, len(inbox.header))]), -1)
        if count > total:
            self._feed(inbox.view[:count])
            return False
        while count < total:
            more = self.stream.receive(inbox.view[count:total])
            if not more:
                raise ConnectionError("the server closed the connection")
            count += more
        return True

"""A websocket client on the sans-I/O layer of ``websockets``.

That layer alone takes longer than a whole step may, so steps are framed here, to RFC 6455:
one masked frame out, and one frame of a known size in. Anything else goes through the library.
"""

import contextlib
import json
import os
import struct
from collections import deque

from websockets.client import ClientProtocol
from websockets.frames import Close, Frame, Opcode, apply_mask  # type: ignore[attr-defined]
from websockets.http11 import Response
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

from peekgym._stream import Stream
from peekgym.errors import refusal

PROTOCOL = "peekgym.v1"
MASKED = 0x80
KEYS = struct.Struct("4s" * 256)
# Room before a payload for its frame header, which keeps the payload aligned.
MARGIN = 16


def frame_header(size: int, mask: int = 0) -> bytes:
    """The header of a whole binary message, up to its masking key."""
    if size < 126:
        return struct.pack("!BB", 0x82, mask | size)
    if size < 1 << 16:
        return struct.pack("!BBH", 0x82, mask | 126, size)
    return struct.pack("!BBQ", 0x82, mask | 127, size)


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
    def __init__(self, stream: Stream, url: str, token: str | None) -> None:
        self.stream = stream
        uri = parse_uri("ws://localhost" if url.startswith("ws+unix:") else url)
        self._protocol = ClientProtocol(uri, subprotocols=[Subprotocol(PROTOCOL)], max_size=None)
        self._events: deque[Frame | Response] = deque()
        self._chunk = memoryview(bytearray(1 << 16))
        self._keys: list[bytes] = []
        # A ping from a proxy can leave half a frame with the library, which must then read the rest.
        self._direct = True
        self._handshake(token)

    def _handshake(self, token: str | None) -> None:
        request = self._protocol.connect()
        if token:
            request.headers["Authorization"] = f"Bearer {token}"
        self._protocol.send_request(request)
        self._flush()
        response = self._next()
        assert isinstance(response, Response)
        if response.status_code != 101 and response.headers.get("Content-Type") == "application/json":
            raise refusal(**json.loads(response.body)["error"])
        if self._protocol.handshake_exc:
            raise ConnectionError(f"it is not a peekgym server: {self._protocol.handshake_exc}")
        if self._protocol.subprotocol != PROTOCOL:
            raise refusal("wrong_protocol", f"the server does not speak protocol {PROTOCOL}, which is this client's")

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self.stream.send(data)

    def last_words(self) -> str | None:
        """After a failed send, returns the reason that the server gave for closing, if it gave one."""
        with contextlib.suppress(OSError):
            self.stream.set_timeout(0.1)
            self.receive()
        return self._protocol.close_rcvd.reason if self._protocol.close_rcvd else None

    def _feed(self, data: memoryview) -> None:
        if not data:
            raise ConnectionError("the server closed the connection")
        self._protocol.receive_data(bytes(data))
        self._events.extend(self._protocol.events_received())  # type: ignore[arg-type]

    def _next(self) -> Frame | Response:
        while not self._events:
            if fault := self._protocol.parser_exc or self._protocol.handshake_exc:
                raise ConnectionError(f"it is not a peekgym server: {fault}")
            self._feed(self._chunk[: self.stream.receive(self._chunk)])
        return self._events.popleft()

    def send(self, message: bytes, *, text: bool) -> None:
        (self._protocol.send_text if text else self._protocol.send_binary)(message)
        self._flush()

    def receive(self) -> str | bytes:
        """Reads the next message."""
        frames: list[Frame] = []
        while not frames or not frames[-1].fin:
            frame = self._next()
            assert isinstance(frame, Frame)
            if frame.opcode is Opcode.CLOSE:
                close = Close.parse(frame.data)
                raise ConnectionError(close.reason or f"the server closed the connection: {close}")
            if frame.opcode in (Opcode.PING, Opcode.PONG):
                self._direct = False
                self._flush()
            else:
                frames.append(frame)
        message = b"".join(frame.data for frame in frames)
        return message.decode() if frames[0].opcode is Opcode.TEXT else message

    def exchange(self, header: bytes, message: bytes, inbox: Inbox) -> str | None:
        """Sends a message under its ``frame_header``. Returns a text reply, or leaves a binary one in the inbox."""
        if not self._keys:
            self._keys = list(KEYS.unpack(os.urandom(KEYS.size)))
        key, stream = self._keys.pop(), self.stream
        stream.send(header + key + apply_mask(message, key))
        if self._direct:
            count = stream.receive(inbox.view)
            if count == inbox.total and inbox.memory.startswith(inbox.header, inbox.start):
                return None
            if self._complete(inbox, count):
                return None
        reply = self.receive()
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

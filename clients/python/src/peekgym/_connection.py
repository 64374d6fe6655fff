"""Requests to a server. A connection that has lost a reply is never used again, so no reply can be stale."""

import contextlib
import json
import math
import os
import re
import struct
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from websockets.exceptions import InvalidURI

from peekgym import _idle, _server, _stream, _tls, _tokens
from peekgym._attachment import Attachment
from peekgym._channels import ATTACH, HEADER
from peekgym._websocket import WebSocket
from peekgym.errors import ConnectionLost, Error, InvalidInput, Timeout, refusal


@dataclass(frozen=True)
class Address:
    """Where the server is. With no ``url``, here or in PEEKGYM_URL, the process starts its own."""

    url: str | None = None
    # A token is replaced by its stand-in.
    token: str | None = None
    timeout: float = 60
    # Whether it must be the process's own, whatever PEEKGYM_URL says.
    own: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "token", _tokens.hide(self.token))
        if not isinstance(self.url, str | None):
            raise InvalidInput(f"url must be a str, not {type(self.url).__name__}")
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout < math.inf:
            raise InvalidInput(f"timeout must be a positive number of seconds, not {self.timeout!r}")

    @classmethod
    def split(cls, keywords: dict[str, Any]) -> tuple["Address", dict[str, Any]]:
        """Takes an address out of some keywords, and returns the rest."""
        rest = dict(keywords)
        return cls(**{name: rest.pop(name) for name in ("url", "token", "timeout") if name in rest}), rest


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"a {type(value).__name__} cannot be sent to the server")


def encode(message: dict[str, Any]) -> bytes:
    try:
        return json.dumps(message, allow_nan=False, ensure_ascii=False, default=_plain, separators=(",", ":")).encode()
    except (TypeError, ValueError) as error:
        # Try each value alone, to name the one at fault.
        for name, value in message.items() if len(message) > 1 else ():
            encode({name: value})
        for name, value in message.items():
            if name == "options" and isinstance(value, dict):
                encode(value)
        reason = "it holds NaN or infinity" if "Out of range" in str(error) else error
        raise InvalidInput(f"{next(iter(message))} cannot be used: {reason}") from None


def decode(text: str) -> dict[str, Any]:
    """Returns a reply, or raises it if it is a refusal."""
    reply: dict[str, Any] = json.loads(text)
    if "error" in reply:
        raise refusal(**reply["error"])
    return reply


def _decode_arrays(message: bytes) -> dict[str, Any]:
    """Returns a reply with its ``arrays`` by name."""
    end = HEADER.size + HEADER.unpack_from(message)[2]
    text = json.loads(message[HEADER.size : end])
    start = end + -end % 8
    arrays = {c["name"]: np.frombuffer(message, c["dtype"], c["shape"][0], start + c["offset"]) for c in text["arrays"]}
    reply: dict[str, Any] = text["reply"] | {"arrays": arrays}
    return reply


def _split(message: dict[str, Any]) -> tuple[bytes, list[Any]]:
    """Returns a request's text, and the pieces of the message that must go before it if its model is an attachment."""
    model = (message.get("options") or {}).get("model")
    if not isinstance(model, Attachment):
        return encode(message), []
    request = encode(message | {"options": message["options"] | {"model": {"attached": True, "file": model.name}}})
    return request, [struct.pack("<IIQ", ATTACH, 0, sum(map(len, model.pieces))), *model.pieces]


class Connection:
    websocket: WebSocket
    _finalizer: "weakref.finalize[[], Connection] | None" = None

    def __init__(self, address: Address) -> None:
        self.timeout = address.timeout
        self.server: _server.Server | None = None
        url = None if address.own else address.url or os.environ.get("PEEKGYM_URL")
        stand_in = address.token
        if not url:
            self.server = _server.shared(self.timeout)
            url = self.server.url
            stand_in = _tokens.hide(self.server.token)
        elif not re.fullmatch(r"wss?://[^\s/@?#]+([/#]\S*)?|ws\+unix:///.+", url):
            raise InvalidInput("url must look like ws://host:port or wss://host:port, and hold no password")
        pin = None if url.startswith("ws+unix:") else _tls.pin_of(url)
        # This settles which token is meant, and checks it before anything is opened.
        stand_in = _tokens.hide(_tokens.reveal(stand_in))
        self.url = url
        # None while the connection is ready. It is set for the length of each request,
        # so that whatever interrupts one leaves the connection marked.
        self.broken: str | None = None
        try:
            with contextlib.ExitStack() as on_failure:
                stream = _stream.connect(url, pin, self.timeout)
                on_failure.callback(stream.socket.close)
                self.websocket = WebSocket(stream, url, stand_in)
                on_failure.pop_all()
        except (OSError, ValueError, InvalidURI) as error:
            raise self.lose(error, "cannot connect to") from None
        self._finalizer = weakref.finalize(self, self.websocket.close)
        if self.server is None:
            _idle.tend(self.websocket)

    def set_timeout(self, seconds: float) -> None:
        self.timeout = seconds
        self.websocket.set_timeout(self.timeout)

    def close(self, reason: str = "the connection is closed") -> None:
        if self._finalizer and self._finalizer.detach():
            # After an interrupt, half a frame may have been sent.
            self.websocket.close(goodbye=not self.broken)
        self.broken, self.server = reason, None

    def lose(self, cause: Exception, verb: str = "lost the server at") -> Error:
        """Closes the connection, and returns an exception that names the cause."""
        if isinstance(cause, BrokenPipeError | ConnectionResetError) and hasattr(self, "websocket"):
            cause = ConnectionError(self.websocket.last_words() or cause)
        if isinstance(cause, TimeoutError):
            error: Error = Timeout(f"the server at {self.url} did not answer within the timeout of {self.timeout:g} s")
        else:
            error = ConnectionLost((self.server and self.server.obituary()) or f"{verb} {self.url}: {cause}")
            error.code = getattr(cause, "code", None)
        self.close(str(error))
        return error

    def refuse(self) -> Error:
        reason = self.broken or ""
        self.close(reason)
        return ConnectionLost(f"{reason}; its episodes are lost, and reset() starts new ones")

    @contextlib.contextmanager
    def turn(self) -> Iterator[WebSocket]:
        """Brackets one request and its reply."""
        if self.broken:
            raise self.refuse()
        self.broken = INTERRUPTED
        try:
            yield self.websocket
        except OSError as error:
            raise self.lose(error) from None
        self.broken = None

    def call(self, verb: str, **arguments: Any) -> dict[str, Any]:
        return self.ask({"verb": verb, **arguments})

    def ask(self, message: dict[str, Any]) -> dict[str, Any]:
        request, attachment = _split(message)
        with self.turn() as websocket:
            if attachment:
                websocket.send_pieces(attachment, is_private=self.server is not None)
            # This does not wait for the attachment's receipt: each wait costs a twentieth of a small solve.
            websocket.send(request, text=True)
            receipt = websocket.receive() if attachment else None
            reply = websocket.receive()
        if isinstance(receipt, str):
            decode(receipt)
        return decode(reply) if isinstance(reply, str) else _decode_arrays(reply)

    def prepare(self, message: dict[str, Any]) -> bytes:
        """Returns a request's text. If its model is an attachment, that is sent now."""
        request, attachment = _split(message)
        if attachment:
            with self.turn() as websocket:
                websocket.send_pieces(attachment, is_private=self.server is not None)
                receipt = websocket.receive()
            if isinstance(receipt, str):
                decode(receipt)
        return request


INTERRUPTED = "an earlier call was interrupted before its reply arrived"

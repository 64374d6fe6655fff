"""What peekgym raises."""

import re
from typing import Any

import gymnasium

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class Error(Exception):
    """Any failure of peekgym. A server's refusal has a stable ``code``, and names its ``field`` and ``lane``."""

    code: str | None = None
    field: str | None = None
    lane: int | None = None

    def __str__(self) -> str:
        # A name, a URL or a peer's words may hold an escape code, and a traceback goes to a terminal.
        return _CONTROL.sub(lambda found: repr(found[0])[1:-1], super().__str__())


class InvalidInput(Error, ValueError):
    """An id, option, seed or action was refused. Nothing has changed."""


class ResetNeeded(Error, gymnasium.error.ResetNeeded):
    """The environment must be reset before it can step."""


class ConnectionLost(Error, ConnectionError):
    """The server cannot be reached, or its episodes are lost. ``reset`` connects afresh."""


class Timeout(ConnectionLost, TimeoutError):
    """The server did not answer within ``timeout`` seconds."""


def refusal(code: str, message: str, field: str | None = None, lane: int | None = None, **_: Any) -> Error:
    """Makes the exception for one of the protocol's errors."""
    if code == "needs_reset":
        error: Error = ResetNeeded(message)
    elif code in ("unauthorized", "forbidden", "wrong_protocol", "too_many_connections"):
        error = ConnectionLost(message)
    elif code in ("task_failed", "unknown_env", "server_memory"):
        error = Error(message)
    else:
        error = InvalidInput(message)
    error.code, error.field, error.lane = code, field, lane
    return error


def attach(error: BaseException, name: str, value: Any, meaning: str) -> None:
    """Has an exception carry the work that it interrupted, and say so in its traceback."""
    vars(error)[name] = value
    vars(error).setdefault("__notes__", []).append(f"This exception's attribute {name} holds {meaning}.")

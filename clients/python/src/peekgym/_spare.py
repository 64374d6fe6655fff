"""Keeps a connection to the process's own server for a while, since starting that takes longer than most solves."""

import os
import sys
import threading
import time

from peekgym import _server
from peekgym._connection import Connection

SECONDS = 10

_lock = threading.Lock()
_kept: Connection | None = None
_until = 0.0
_watched = False


def take() -> Connection | None:
    global _kept
    with _lock:
        connection, _kept = _kept, None
    if connection is None or connection.server is None:
        return None
    if connection.server.binary != _server.binary() or connection.server.process.poll() is not None:
        connection.close()
        return None
    return connection


def keep(connection: Connection) -> None:
    global _kept, _until, _watched
    with _lock:
        other, _kept = _kept, connection
        _until = time.monotonic() + SECONDS
        if not _watched:
            _watched = True
            threading.Thread(target=_close_when_due, name="peekgym-spare", daemon=True).start()
    if other is not None:
        other.close()


def _close_when_due() -> None:
    global _kept, _watched
    while True:
        with _lock:
            left = _until - time.monotonic()
            if left <= 0:
                connection, _kept = _kept, None
                _watched = False
                break
        time.sleep(left)
    if connection is not None:
        connection.close()


def _after_fork() -> None:
    global _lock, _kept, _watched
    _lock = threading.Lock()
    if _kept is not None:
        _kept.close()  # Closing the child's copy of a socket leaves the parent's open.
    _kept = None
    _watched = False


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)

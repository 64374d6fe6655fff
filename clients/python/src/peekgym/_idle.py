"""A thread that reads websockets between calls, to answer a relay's pings and to clear the server's heartbeats."""

import os
import sys
import threading
import time
import weakref

from peekgym._websocket import WebSocket

# Waiting on the sockets themselves would wake this thread at every step.
INTERVAL = 0.5

_websockets: "weakref.WeakSet[WebSocket]" = weakref.WeakSet()
_lock = threading.Lock()
_running = False


def tend(websocket: WebSocket) -> None:
    """Looks after a websocket until it closes. The thread ends with the last of them."""
    global _running
    with _lock:
        _websockets.add(websocket)
        if not _running:
            threading.Thread(target=_run, name="peekgym-idle", daemon=True).start()
            _running = True


def _run() -> None:
    global _running
    while True:
        time.sleep(INTERVAL)
        with _lock:
            websockets = [websocket for websocket in _websockets if not websocket.closed]
            if not websockets:
                _running = False
                return
        for websocket in websockets:
            websocket.catch_up()


def _after_fork() -> None:
    global _lock, _running
    _lock = threading.Lock()
    _running = False
    _websockets.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)

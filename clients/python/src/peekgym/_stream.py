"""Bytes to and from a server. No proxy is ever used."""

import contextlib
import os
import select
import socket
import ssl
from time import perf_counter
from urllib.parse import urlsplit

from peekgym import _tls

# Waking a process costs more than a small step does, so a wait first polls for this long.
# That pays only while the server has a core of its own: after misses, a stream sits out
# twice as many waits each time.
PATIENCE = 60e-6
LONGEST_REST = 1024


class Stream:
    """A socket whose every wait raises TimeoutError after ``timeout`` seconds."""

    def __init__(self, sock: socket.socket, timeout: float) -> None:
        self.socket = sock
        self.set_timeout(timeout)

    def set_timeout(self, timeout: float) -> None:
        self.timeout = timeout
        self.socket.settimeout(timeout)

    def send(self, data: bytes | memoryview) -> None:
        self.socket.sendall(data)

    def receive(self, buffer: memoryview) -> int:
        return self.socket.recv_into(buffer)

    def receive_within(self, buffer: memoryview, seconds: float) -> int:
        self.socket.settimeout(max(seconds, 0))
        try:
            return self.socket.recv_into(buffer)
        except (BlockingIOError, ssl.SSLWantReadError):
            raise TimeoutError from None
        finally:
            self.socket.settimeout(self.timeout)


def _milliseconds(seconds: float) -> float:
    return min(max(seconds, 0) * 1000, 2**31 - 1)


class PollingStream(Stream):
    def __init__(self, sock: socket.socket, timeout: float) -> None:
        super().__init__(sock, timeout)
        sock.setblocking(False)
        readable, writable = select.poll(), select.poll()
        readable.register(sock, select.POLLIN)
        writable.register(sock, select.POLLOUT)
        self._readable, self._writable = readable.poll, writable.poll
        self._rest, self._owed = 0, 2**62 if os.environ.get("PEEKGYM_POLL") == "0" else 0

    def set_timeout(self, timeout: float) -> None:
        self.timeout = timeout
        self._milliseconds = _milliseconds(timeout)

    def send(self, data: bytes | memoryview) -> None:
        while True:
            try:
                sent = self.socket.send(data)
            except BlockingIOError:
                sent = 0
            if sent == len(data):
                return
            data = memoryview(data)[sent:]
            if not self._writable(self._milliseconds):
                raise TimeoutError

    def receive(self, buffer: memoryview) -> int:
        readable = self._readable
        if self._owed:
            self._owed -= 1
        else:
            deadline = perf_counter() + PATIENCE
            while not readable(0):
                if perf_counter() > deadline:
                    self._owed = self._rest = min(2 * self._rest + 1, LONGEST_REST)
                    break
            else:
                self._rest = self._rest * 7 >> 3
                return self.socket.recv_into(buffer)
        if not readable(self._milliseconds):
            raise TimeoutError
        return self.socket.recv_into(buffer)

    def receive_within(self, buffer: memoryview, seconds: float) -> int:
        if not self._readable(_milliseconds(seconds)):
            raise TimeoutError
        return self.socket.recv_into(buffer)


def connect(url: str, pin: bytes | None, timeout: float) -> Stream:
    parts = urlsplit(url)
    if parts.scheme == "ws+unix":
        sock = socket.socket(socket.AF_UNIX)
        try:
            sock.settimeout(timeout)
            # With the usual room, a model of arrays would stop for the server to wake at every 200 KB.
            with contextlib.suppress(OSError):
                sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 << 20)
            sock.connect(url.removeprefix("ws+unix://"))
        except OSError:
            sock.close()
            raise
    else:
        sock = socket.create_connection((parts.hostname, parts.port or (443 if parts.scheme == "wss" else 80)), timeout)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    if parts.scheme == "wss":
        return Stream(_tls.secure(sock, parts.hostname, pin), timeout)
    return PollingStream(sock, timeout) if hasattr(select, "poll") else Stream(sock, timeout)

"""The server that a process starts for itself. It lives while a connection holds it."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import weakref
from pathlib import Path
from typing import IO

from peekgym.errors import ConnectionLost, Timeout

BUNDLED = str(Path(__file__).with_name("bin") / ("peekgym.exe" if sys.platform == "win32" else "peekgym"))


def binary() -> str:
    return os.environ.get("PEEKGYM_SERVER") or BUNDLED


class Server:
    def __init__(self, timeout: float) -> None:
        self.binary = binary()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by _stop
        try:
            # Its own session spares it a terminal's Ctrl-C. It exits when the pipe to its input closes.
            self.process = subprocess.Popen(
                [self.binary, "serve", "--private"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                bufsize=0,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            self._log.close()
            raise ConnectionLost(f"cannot start the server {self.binary}: {error.strerror}") from None
        self._cleanup = contextlib.ExitStack()
        self._stop = weakref.finalize(self, _stop, self.process, self._log, self._cleanup)
        _servers.add(self)
        self.url, self.token = self._greeting(timeout)
        if self.url.startswith("ws+unix://"):
            self._cleanup.callback(_remove_folder, Path(self.url.removeprefix("ws+unix://")))

    def _greeting(self, timeout: float) -> tuple[str, str]:
        output, lines = self.process.stdout, list[str]()
        assert output is not None
        # A thread, because Windows cannot wait on a pipe with a time limit.
        reader = threading.Thread(
            target=lambda: lines.extend(os.fsdecode(output.readline()).strip() for _ in range(2)), daemon=True
        )
        reader.start()
        reader.join(timeout)
        if reader.is_alive():
            self.process.kill()
            raise Timeout(f"the server {self.binary} did not start within {timeout:g} s")
        if not lines[0].startswith("ws"):
            raise ConnectionLost(self.obituary() or f"{self.binary} is not a peekgym server: it printed {lines[0]!r}")
        return lines[0], lines[1].removeprefix("PEEKGYM_TOKEN=")

    def obituary(self) -> str | None:
        """Says how the server died, if it has."""
        try:
            status = self.process.wait(0.5)
        except subprocess.TimeoutExpired:
            return None
        self._cleanup.close()
        self._log.seek(0)
        words = self._log.read().decode(errors="replace").strip()[-2000:]
        cause = f"was killed by signal {-status}" if status < 0 else "exited"
        return f"the server {self.binary} died: it {cause} (exit status {status}); its last stderr: {words or 'none'}"

    def disown(self) -> None:
        """Lets go of a parent process's server, without stopping it or keeping it alive."""
        self._stop.detach()
        self.process.returncode = 0
        _close(self.process, self._log)


def _close(process: "subprocess.Popen[bytes]", log: IO[bytes]) -> None:
    for file in (process.stdin, process.stdout, log):
        if file is not None:
            file.close()


def _remove_folder(socket: Path) -> None:
    """Does what a killed server could not."""
    with contextlib.suppress(OSError):
        socket.unlink(missing_ok=True)
        socket.parent.rmdir()


def _stop(process: "subprocess.Popen[bytes]", log: IO[bytes], cleanup: contextlib.ExitStack) -> None:
    _close(process, log)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(1)
    process.kill()
    process.wait()
    cleanup.close()


_servers: "weakref.WeakSet[Server]" = weakref.WeakSet()
_starting = threading.Lock()


def shared(timeout: float) -> Server:
    """Returns this process's server, and starts one if none is running."""
    with _starting:
        for server in _servers:
            if server.binary == binary() and server.process.poll() is None:
                return server
        return Server(timeout)


def _after_fork() -> None:
    global _starting
    _starting = threading.Lock()
    for server in _servers:
        server.disown()
    _servers.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)

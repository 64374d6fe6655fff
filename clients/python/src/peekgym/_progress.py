"""One line of progress, on a terminal or in a notebook."""

import sys
import time
from types import TracebackType


class Progress:
    def __init__(self, wanted: bool | None) -> None:
        """With None, it shows only where somebody is likely to be watching."""
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._shows = watched if wanted is None else wanted
        self._width = 0
        self._due = 0.0

    def __enter__(self) -> "Progress":
        return self

    def say(self, line: str) -> None:
        if self._shows and time.monotonic() >= self._due:
            self._due = time.monotonic() + 0.1
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width = len(line)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)

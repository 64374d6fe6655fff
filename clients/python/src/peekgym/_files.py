"""Writes a file whole or not at all."""

import errno
import os
import tempfile
import uuid
from pathlib import Path


def check(path: str | os.PathLike[str]) -> None:
    """Finds, before any time is spent, a path that cannot be written."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), str(target))
    try:
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None


def write(path: str | os.PathLike[str], content: bytes) -> None:
    target = Path(path).expanduser()
    draft = target.with_name(f".peekgym-{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None
    finally:
        draft.unlink(missing_ok=True)

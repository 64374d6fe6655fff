"""Writes a file whole or not at all."""

import os
import uuid
from pathlib import Path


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

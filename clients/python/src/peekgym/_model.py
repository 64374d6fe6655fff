"""Turns what users give as a task and its ``model`` into what the server takes. The server never opens a path."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from peekgym import _arrays, _limits, _plain, _toy_text
from peekgym._attachment import Attachment
from peekgym._tables import Tables

# An id, or a model in any form.
Task = str | os.PathLike[str] | Mapping[Any, Any] | Sequence[Any] | Tables
# A function that makes a Gymnasium environment is a task too.
AnyTask = Task | Callable[[], Any]


def is_named(task: Any) -> TypeGuard[Task]:
    """Whether a task is one that the server runs."""
    return isinstance(task, str | os.PathLike | Mapping | Sequence | Tables)


def resolve(task: Task, options: dict[str, Any], *, to_play: bool = True) -> tuple[str, dict[str, Any]]:
    """Returns an id and its options as the engine takes them. A model file may stand for the id."""
    if not isinstance(task, str) or Path(task).suffix.lower() in (".yaml", ".yml", ".json", ".pomdp"):
        task, options = "Tabular-v0", options | {"model": task}
    # To a solver, a limit that was given asks for a finite horizon, and a model's own does not.
    options = _limits.for_engine(options, _toy_text.time_limit(options.get("model")) if to_play else None)
    if "model" in options:
        model = _content(options["model"])
        options = options | {"model": model.own_copy() if to_play and isinstance(model, Attachment) else model}
    for name in ("sensors", "noise_scale"):
        if name in options:
            options = options | {name: _plain.plain(options[name])}
    if isinstance(options.get("desc"), np.ndarray):  # As a Gymnasium lake keeps its map.
        options = options | {"desc": options["desc"].astype(str)}
    return task, options


def _content(model: Any) -> Any:
    if isinstance(model, os.PathLike) or (isinstance(model, str) and not ("\n" in model or model.startswith("{"))):
        path = Path(model).expanduser()
        return Attachment(path.name, [path.read_bytes()])
    if isinstance(model, Attachment):
        return model
    if _arrays.recognises(model):
        return _arrays.attachment(model)
    if _toy_text.is_env(model):
        model = _toy_text.read(model)
    return _plain.plain(model)

"""Turns what users give as a task and its ``model`` into what the server takes. The server never opens a path."""

import base64
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from peekgym import _limits, _plain, _toy_text

Task = str | os.PathLike[str]
# A function that makes a Gymnasium environment is a task too.
AnyTask = Task | Callable[[], Any]


def is_named(task: Any) -> TypeGuard[Task]:
    """Whether a task is one that the server runs: an id or a model."""
    return isinstance(task, str | os.PathLike | Mapping)


def resolve(task: Task, options: dict[str, Any], *, to_play: bool = True) -> tuple[str, dict[str, Any]]:
    """Returns an id and its options as the engine takes them. A model file may stand for the id."""
    if not isinstance(task, str) or Path(task).suffix.lower() in (".yaml", ".yml", ".json"):
        task, options = "Tabular-v0", options | {"model": task}
    # To a solver, a limit that was given asks for a finite horizon, and a model's own does not.
    options = _limits.for_engine(options, _toy_text.time_limit(options.get("model")) if to_play else None)
    if "model" in options:
        options = options | {"model": _content(options["model"])}
    for name in ("sensors", "noise_scale"):
        if name in options:
            options = options | {name: _plain.plain(options[name])}
    if isinstance(options.get("desc"), np.ndarray):  # As a Gymnasium lake keeps its map.
        options = options | {"desc": options["desc"].astype(str)}
    return task, options


def _content(model: Any) -> Any:
    if isinstance(model, os.PathLike) or (isinstance(model, str) and not ("\n" in model or model.startswith("{"))):
        path = Path(model).expanduser()
        return {"file": path.name, "base64": base64.b64encode(path.read_bytes()).decode()}
    if _toy_text.is_env(model):
        model = _toy_text.read(model)
    return _plain.plain(model)

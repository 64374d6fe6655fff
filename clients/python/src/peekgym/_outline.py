"""Describes an environment's spaces to the server, as fields of rows."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from peekgym._rows import HANDLES, Form
from peekgym.errors import InvalidInput

# An array of several axes and more values than this is taken for an image, and stays in Python.
LARGEST_ARRAY = 4096
_DISCRETE = spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary
_LARGEST = float(np.finfo(np.float32).max)


def outline(name: str, observation_space: Any, action_space: Any, max_ticks: int | None) -> dict[str, Any]:
    fields = _Fields(all(_is_discrete(leaf) for leaf in _leaves(observation_space)))
    form = fields.add(observation_space, "", "")
    kind = "box"
    if fields.discrete:
        kind = "discrete" if isinstance(observation_space, spaces.Discrete) else "multi_discrete"
    control, control_form = _control(action_space)
    return {
        "name": name,
        "max_ticks": max_ticks or 0,
        "observation": {"kind": kind, "fields": fields.fields},
        "parts": fields.parts,
        "labels": fields.labels,
        "handles": fields.handles,
        "control": control,
        "form": {"observation": form, "control": control_form},
    }


def parts_of(space: Any) -> list[tuple[Any, Any]] | None:
    if isinstance(space, spaces.Dict):
        return list(space.spaces.items())
    return list(enumerate(space.spaces)) if isinstance(space, spaces.Tuple) else None


def _leaves(space: Any) -> Iterator[Any]:
    parts = parts_of(space)
    if parts is None:
        yield space
    for _, part in parts or ():
        yield from _leaves(part)


def _stays(space: Any) -> bool:
    if not isinstance(space, spaces.Box | _DISCRETE):
        return True
    shape = space.shape or ()
    return len(shape) > 1 and math.prod(shape) > LARGEST_ARRAY


def _is_discrete(space: Any) -> bool:
    return isinstance(space, _DISCRETE) and not _stays(space)


def _choices(space: Any) -> tuple[list[int], list[int]]:
    """Returns where each of a discrete space's values starts, and how many it has."""
    if isinstance(space, spaces.Discrete):
        return [int(space.start)], [int(space.n)]
    if isinstance(space, spaces.MultiDiscrete):
        starts = getattr(space, "start", np.zeros_like(space.nvec))
        return starts.ravel().tolist(), space.nvec.ravel().tolist()
    if isinstance(space, spaces.MultiBinary):
        return [0] * math.prod(space.shape), [2] * math.prod(space.shape)
    lows, highs = space.low.ravel().tolist(), space.high.ravel().tolist()
    return [int(low) for low in lows], [high - low + 1 for low, high in zip(lows, highs, strict=True)]


def _bounds(space: Any) -> list[tuple[float, float]]:
    return list(zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True))


def _field(name: str, low: float, high: float) -> dict[str, Any]:
    bounds = {"low": float(low), "high": float(high)}
    return {"name": name} | {side: bound for side, bound in bounds.items() if abs(bound) <= _LARGEST}


class _Fields:
    def __init__(self, discrete: bool) -> None:
        self.discrete = discrete
        self.fields: list[dict[str, Any]] = []
        self.parts: list[str] = []
        self.labels: list[int] = []
        self.handles: list[int] = []

    def add(self, space: Any, name: str, part: str) -> Form:
        """``part`` is the outermost key above the space."""
        parts = parts_of(space)
        if parts is None:
            return self._add_leaf(space, name, part)
        forms = [[key, self.add(own, f"{name}.{key}" if name else str(key), part or str(key))] for key, own in parts]
        return {"kind": "dict" if isinstance(space, spaces.Dict) else "tuple", "parts": forms}

    def _add_leaf(self, space: Any, name: str, part: str) -> Form:
        first = len(self.fields)
        form: Form = {"name": name, "first": first, "shape": [int(n) for n in space.shape or ()]}
        form["dtype"] = np.dtype(space.dtype or object).name
        bounds: list[tuple[float, float]]
        if _stays(space):
            form |= {"kind": "handle", "dtype": "object"}
            bounds = [(0, HANDLES)]
            self.handles.append(first)
        elif isinstance(space, spaces.Box):
            form["kind"] = "amounts"
            bounds = _bounds(space)
        else:
            form["starts"], form["counts"] = _choices(space)
            form["kind"] = "indices" if self.discrete else "one_hot"
            bounds = [(0, count - 1) for count in form["counts"]] if self.discrete else [(0, 1)] * sum(form["counts"])
            self.labels += range(first, first + len(bounds))
        for i, (low, high) in enumerate(bounds):
            self.fields.append(_field(_name(name, i, len(bounds)), low, high))
            self.parts.append(part)
        return form | {"width": len(bounds)}


def _name(name: str, position: int, count: int) -> str:
    if not name:
        return str(position)
    return name if count == 1 else f"{name}[{position}]"


def _control(space: Any) -> tuple[dict[str, Any], Form]:
    if not isinstance(space, spaces.Box | _DISCRETE):
        raise InvalidInput(f"an action space must be a Box or discrete, not {space!r:.80}")
    form: Form = {"shape": [int(n) for n in space.shape or ()], "dtype": np.dtype(space.dtype).name}
    if isinstance(space, spaces.Box) and np.issubdtype(form["dtype"], np.floating):
        kind, bounds = "box", _bounds(space)
    else:
        form["starts"], counts = _choices(space)
        kind = "discrete" if isinstance(space, spaces.Discrete) else "multi_discrete"
        bounds = [(0, count - 1) for count in counts]
    fields = [_field(_name("control", i, len(bounds)), *own) for i, own in enumerate(bounds)]
    return {"kind": kind, "fields": fields}, form

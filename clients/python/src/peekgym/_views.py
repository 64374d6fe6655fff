"""What an agent sees of a wrapped environment, and how it acts on it, in terms of the server's rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from peekgym import _outline, _rows, _spaces
from peekgym._rows import Array, Form
from peekgym.errors import InvalidInput

_KEYS = {"age": "age", "left": "looks_left"}


class Observations:
    """What the sensing adds is appended to a flat observation. Any other becomes the ``sample`` of a Dict."""

    def __init__(self, root: _rows.Part | _rows.Group, spec: dict[str, Any]) -> None:
        self._root = root
        self._space = spec["observation_space"]
        self._variables = spec["variables"]
        self._noisy = spec.get("noisy", False)
        # The places of the added fields, by their key in a Dict.
        self._added: dict[str, list[int]] = {}
        for place, field in enumerate(self._space["fields"][self._variables :], self._variables):
            self._added.setdefault(_KEYS.get(field.get("role"), field["name"]), []).append(place)

        self._flat = is_flat(root)
        for leaf in root.leaves():
            if type(leaf) is _rows.Part and (self._noisy or (self._flat and self._added)):
                leaf.dtype = np.result_type(leaf.dtype, np.float32)
        self._starts: Array | None = None
        if self._flat and isinstance(root, _rows.Indices) and root.starts.any():
            self._starts = np.pad(root.starts, (0, len(self._space["fields"]) - self._variables))
        # The server's own observation then needs no more than a copy.
        self.is_plain = self._starts is None and not needs_samples(root)

    def space(self, own: Any) -> Any:
        """Returns the space of observations, given that of the environment."""
        if not self._added:
            return self._widened(own, self._root)
        served = _spaces.build(self._space)
        if self._flat and isinstance(self._root, _rows.Indices):
            return served if self._starts is None else spaces.MultiDiscrete(served.nvec, start=self._starts)
        sample = self._widened(own, self._root)
        low, high = _spaces.bounds(self._space)
        if not self._flat:
            added = {key: spaces.Box(low[places], high[places]) for key, places in self._added.items()}
            return spaces.Dict({"sample": sample} | added)
        assert isinstance(self._root, _rows.Part)
        dtype = self._root.dtype
        lows = np.concatenate([sample.low, low[self._variables :]]).astype(dtype)
        highs = np.concatenate([sample.high, high[self._variables :]]).astype(dtype)
        return spaces.Box(lows, highs, dtype=dtype.type)

    def _widened(self, own: Any, part: _rows.Part | _rows.Group) -> Any:
        if not self._noisy:
            return own
        if isinstance(part, _rows.Group):
            parts = [(key, self._widened(space, part.parts[key])) for key, space in _outline.parts_of(own) or ()]
            return spaces.Tuple([space for _, space in parts]) if part.is_tuple else spaces.Dict(parts)
        low, high = (bound[part.place].reshape(part.shape).astype(part.dtype) for bound in _spaces.bounds(self._space))
        return spaces.Box(low, high, dtype=part.dtype.type)

    def read(self, observation: Array, sample: Array | None, lanes: Sequence[int]) -> Any:
        """Makes an observation, or a batch, from the server's. ``lanes`` has that of each row."""
        if sample is None:
            if self._starts is not None:
                return observation + (self._starts[0] if self._space["kind"] == "discrete" else self._starts)
            return observation.copy()
        seen = self._root.read(sample, lanes)
        if not self._added:
            return seen
        if self._flat:
            return np.concatenate([seen, observation[..., self._variables :].astype(seen.dtype)], axis=-1)
        added = {key: observation[..., places].astype(np.float32) for key, places in self._added.items()}
        return {"sample": seen} | added

    def rows(self, observation: Any) -> Array:
        """The reverse of ``read``, for a policy."""
        if self._flat:
            rows = _spaces.as_rows(observation, self._space)
            return rows if self._starts is None else (rows - self._starts).astype(np.float32)
        sample = _part(observation, "sample") if self._added else observation
        rows = np.zeros((*_batch_shape(self._root, sample), len(self._space["fields"])), np.float32)
        self._root.write(rows, sample, ())
        for key, places in self._added.items():
            rows[..., places] = _part(observation, key)
        return rows


def is_flat(root: _rows.Part | _rows.Group) -> bool:
    if type(root) is _rows.Indices:
        return len(root.shape) <= 1
    return type(root) is _rows.Part and len(root.shape) == 1


def needs_samples(root: _rows.Part | _rows.Group) -> bool:
    """Whether the server's observation, which is float32 or int64, cannot stand for the environment's."""
    if isinstance(root, _rows.Group) or not is_flat(root):
        return True
    return bool(root.dtype != (np.int64 if isinstance(root, _rows.Indices) else np.float32))


def _part(observation: Any, key: Any) -> Any:
    try:
        return observation[key]
    except (LookupError, TypeError):
        raise InvalidInput(f"the observation needs a part {key!r}, as peekgym.wrap gives it") from None


def _batch_shape(part: _rows.Part | _rows.Group, value: Any) -> tuple[int, ...]:
    while isinstance(part, _rows.Group):
        key, part = next(iter(part.parts.items()))
        value = _part(value, key)
    shape = np.shape(value)
    return shape[:1] if len(shape) > len(part.shape) else ()


class Actions:
    """Controls keep the environment's own numbering. Where the sensing adds no field, they keep its shape too."""

    def __init__(self, form: Form, spec: dict[str, Any]) -> None:
        self._space = spec["action_space"]
        self._shape = tuple(form["shape"])
        self._dtype = form["dtype"]
        fields = self._space["fields"]
        controls = [place for place, field in enumerate(fields) if not field.get("role")]
        flattened = spec["rules"]["flat_actions"]
        self._is_own = len(controls) == len(fields) and not flattened
        self._starts: Array | None = None
        if any(form.get("starts", ())) and not flattened:
            self._starts = np.zeros(len(fields), np.int64)
            self._starts[controls] = np.resize(form["starts"], len(controls))
        self._row = () if self._space["kind"] == "discrete" else (len(fields),)
        self.is_plain = self._starts is None and not (self._is_own and self._shape != self._row)

    def space(self, own: Any) -> Any:
        if self._is_own:
            return own
        served = _spaces.build(self._space)
        return served if self._starts is None else spaces.MultiDiscrete(served.nvec, start=self._starts)

    def to_server(self, action: Any, batch: tuple[int, ...]) -> Any:
        """Leaves an action of the wrong shape or type as it is, to be refused with the rest."""
        array = np.asarray(action)
        if array.dtype.kind not in "biuf":
            return action
        if self._is_own and array.shape == batch + self._shape:
            array = array.reshape(batch + self._row)
        if self._starts is not None and array.shape == batch + self._row:
            array = array - self._starts.reshape(self._row)
        return array

    def from_server(self, rows: Array) -> Any:
        """``rows`` has a row for each lane."""
        if self._starts is not None:
            rows = rows + self._starts
        if self._is_own:
            return rows.astype(self._dtype).reshape(rows.shape[:1] + self._shape)
        return rows.reshape(rows.shape[:1] + self._row)

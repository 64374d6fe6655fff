"""Turns an environment's observations into rows of numbers, and back.

A *form* says how, in plain JSON, so that a policy file can keep it. Each method takes one row, or a row for each lane.
"""

import copy
import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym.errors import InvalidInput

Form = dict[str, Any]
Array = NDArray[Any]
# A handle travels as a float32, which counts this far.
HANDLES = 1 << 24


class Part:
    """Amounts, as in a Box."""

    def __init__(self, form: Form) -> None:
        self.name = form["name"] or "the observation"
        self.shape = tuple(form["shape"])
        self.size = math.prod(self.shape)
        self.dtype = np.dtype(form["dtype"])
        self.place = slice(form["first"], form["first"] + form["width"])

    def _flat(self, value: Any, rows: Array) -> Array:
        array = np.asarray(value)
        try:
            return array.reshape((*rows.shape[:-1], self.size))
        except ValueError:
            wanted = rows.shape[:-1] + self.shape
            raise InvalidInput(f"{self.name} has shape {array.shape}, and its space says {wanted}") from None

    def write(self, rows: Array, value: Any, lanes: Sequence[int]) -> None:
        """``lanes`` are those whose values are new."""
        if type(value) is np.ndarray and value.shape == rows.shape and rows.shape[-1] == self.size:
            rows[...] = value  # The usual case, in a third of the time.
        else:
            rows[..., self.place] = self._flat(value, rows)

    def read(self, rows: Array, lanes: Sequence[int]) -> Any:
        """``lanes`` has that of each row."""
        return rows[..., self.place].astype(self.dtype).reshape(rows.shape[:-1] + self.shape)

    def leaves(self) -> Iterator["Part"]:
        yield self


class Indices(Part):
    """Discrete values, counted from 0."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self.starts = np.array(form["starts"])

    def write(self, rows: Array, value: Any, lanes: Sequence[int]) -> None:
        rows[..., self.place] = self._flat(value, rows) - self.starts

    def _values(self, indices: Array) -> Any:
        return (indices + self.starts).astype(self.dtype).reshape(indices.shape[:-1] + self.shape)[()]

    def read(self, rows: Array, lanes: Sequence[int]) -> Any:
        return self._values(rows[..., self.place])


class OneHot(Indices):
    """Discrete values beside amounts, with a field for each choice, as a network needs them."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self.counts = np.array(form["counts"])
        self.ends = np.cumsum(self.counts)

    def write(self, rows: Array, value: Any, lanes: Sequence[int]) -> None:
        indices = self._flat(value, rows) - self.starts
        if not ((indices >= 0) & (indices < self.counts)).all():
            raise InvalidInput(f"{self.name} is outside its space: {value!r:.60}")
        fields = rows[..., self.place]
        fields[...] = 0
        np.put_along_axis(fields, (self.ends - self.counts + indices).astype(int), 1, axis=-1)

    def read(self, rows: Array, lanes: Sequence[int]) -> Any:
        groups = np.split(rows[..., self.place], self.ends[:-1], axis=-1)
        return self._values(np.stack([group.argmax(axis=-1) for group in groups], axis=-1))


class Handle(Part):
    """Something too large to send, such as an image. It stays here, and the rules sense its number."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        # How many of a lane's latest values may yet be shown.
        self.depth = 2
        self._recent: dict[int, deque[tuple[int, Any]]] = {}
        self._shown: dict[int, tuple[int, Any]] = {}

    def write(self, rows: Array, value: Any, lanes: Sequence[int]) -> None:
        for lane in lanes:
            recent = self._recent.setdefault(lane, deque(maxlen=self.depth))
            number = (recent[-1][0] + 1) % HANDLES if recent else 0
            row, own = (rows, value) if rows.ndim == 1 else (rows[lane], value[lane])
            recent.append((number, copy.deepcopy(own)))  # An environment may draw its next frame in the same memory.
            row[self.place] = number

    def _find(self, lane: int, number: float) -> Any:
        for kept in self._recent[lane]:
            if kept[0] == number:
                self._shown[lane] = kept
        return copy.deepcopy(self._shown[lane][1])

    def read(self, rows: Array, lanes: Sequence[int]) -> Any:
        numbers = rows[..., self.place.start]
        if rows.ndim == 1:
            return self._find(lanes[0], float(numbers))
        values = [self._find(lane, number) for lane, number in zip(lanes, numbers, strict=True)]
        return np.stack(values) if self.shape else tuple(values)


class Group:
    """A Dict or a Tuple."""

    def __init__(self, form: Form) -> None:
        self.is_tuple = form["kind"] == "tuple"
        self.parts = {key: build(part) for key, part in form["parts"]}

    def write(self, rows: Array, value: Any, lanes: Sequence[int]) -> None:
        for key, part in self.parts.items():
            try:
                own = value[key]
            except (LookupError, TypeError):
                raise InvalidInput(f"the observation has no part {key!r}, and its space does") from None
            part.write(rows, own, lanes)

    def read(self, rows: Array, lanes: Sequence[int]) -> Any:
        values = {key: part.read(rows, lanes) for key, part in self.parts.items()}
        return tuple(values.values()) if self.is_tuple else values

    def leaves(self) -> Iterator[Part]:
        for part in self.parts.values():
            yield from part.leaves()


_KINDS: dict[str, type[Part] | type[Group]] = {
    "amounts": Part,
    "indices": Indices,
    "one_hot": OneHot,
    "handle": Handle,
    "dict": Group,
    "tuple": Group,
}


def build(form: Form) -> Part | Group:
    return _KINDS[form["kind"]](form)

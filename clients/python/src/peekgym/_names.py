"""Finds a model's states and actions by name."""

import functools
import numbers
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from peekgym import _plain
from peekgym.errors import InvalidInput


class Names:
    """A number stands for a position only where it could not be taken for a name."""

    def __init__(self, kind: str, names: Sequence[Any]) -> None:
        self.kind = kind
        self.names = names

    @functools.cached_property
    def _positions(self) -> dict[str, int]:
        return {str(name): position for position, name in enumerate(self.names)}

    @functools.cached_property
    def _numbers_are_names(self) -> bool:
        return any(re.fullmatch(r"-?\d+", name) for name in self._positions)

    def has(self, name: Any) -> bool:
        return _plain.name(name) in self._positions

    def find(self, name: Any) -> int:
        is_whole = isinstance(name, numbers.Real | np.bool_) and float(name).is_integer()
        if is_whole and isinstance(self.names, range) and 0 <= name < len(self.names):
            return int(name)
        if is_whole and not self.has(name):
            name = position = int(float(name))
            if not self._numbers_are_names and 0 <= position < len(self.names):
                return position
        if not self.has(name):
            raise InvalidInput(f"unknown {self.kind} {name!r}; the task has {self.names!r:.200}")
        return self._positions[_plain.name(name)]

"""What ``peekgym.solve`` returns."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym._record import Record


class Solution(Record):
    """It has the keys of ``peekgym solve --json``. ``values``, ``policy`` and ``intervals`` are arrays by state."""

    def __init__(self, reply: dict[str, Any]) -> None:
        self._arrays = reply.pop("arrays")
        self._states = reply.pop("state_names")
        self._actions = reply.pop("action_names")
        is_large = reply.pop("large")
        super().__init__(reply)
        self._unlisted = True
        # A large model's states are listed only when they are asked for.
        if not is_large:
            self._list_states()

    @property
    def values(self) -> NDArray[np.float64]:  # type: ignore[override]
        """NaN where a state cannot be reached and has no finite value. It stands in place of dict's method."""
        return np.array(self._arrays["values"])

    @property
    def policy(self) -> NDArray[np.int64]:
        """The number of the action that follows a look, or -1 in a terminal state."""
        first = self._arrays["first"]
        controls = np.append(self._arrays["controls"], -1).astype(np.int64)
        return np.where(first[:-1] < first[1:], controls[first[:-1]], -1)

    @property
    def intervals(self) -> NDArray[np.float64]:
        """The ticks until the next look: infinite for never, and 0 in a terminal state."""
        ticks = self._arrays["intervals"]
        return np.where(ticks < 0, np.inf, ticks)

    def _list_states(self) -> None:
        if not vars(self).pop("_unlisted", False):
            return
        first, controls, intervals, values = (
            self._arrays[name].tolist() for name in ("first", "controls", "intervals", "values")
        )
        decisions = []
        for number, name in enumerate(self._states or range(len(values))):
            own = controls[first[number] : first[number + 1]]
            decision = {"state": name, "actions": [self._actions[control] for control in own], "controls": own}
            decision["interval"] = None if intervals[number] < 0 else intervals[number]
            decision["value"] = None if math.isnan(values[number]) else values[number]
            decisions.append(Record(decision))
        self["states"] = decisions

    # Each way to reach that list makes it first.

    def __missing__(self, key: str) -> Any:
        if key != "states" or "_unlisted" not in vars(self):
            raise KeyError(key)
        self._list_states()
        return self[key]

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or (key == "states" and "_unlisted" in vars(self))

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401 - this is get

    def __iter__(self) -> Iterator[str]:
        self._list_states()
        return super().__iter__()

    def keys(self) -> Any:
        self._list_states()
        return super().keys()

    def items(self) -> Any:
        self._list_states()
        return super().items()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, dict) and dict(self.items()) == dict(other.items())

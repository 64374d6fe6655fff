"""The attributes of a vector environment's lanes, as if each were an environment of its own."""

import functools
import inspect
from collections.abc import Sequence
from typing import Any

from peekgym import _attributes
from peekgym._remote import UNKNOWN_SEED
from peekgym.errors import InvalidInput

_SINGLE = {"action_space": "single_action_space", "observation_space": "single_observation_space"}
_METHODS = {"render": "_render_lane", "render_ticks": "_render_ticks_of_lane"}


def read(envs: Any, name: str, lanes: Sequence[int]) -> list[Any]:
    """A lane has what was written to it, and otherwise what the batch has."""
    if name == "np_random_seed" and envs.np_random_seed != UNKNOWN_SEED:
        seeds = envs._by_lane(envs.np_random_seed)
        return [seeds[lane] for lane in lanes]
    if name in _METHODS:
        return [functools.partial(getattr(envs, _METHODS[name]), lane) for lane in lanes]
    written = _written(envs).get(name, {})
    return [written[lane] if lane in written else _shared(envs, name) for lane in lanes]


def write(envs: Any, name: str, values: dict[int, Any]) -> None:
    """The values are by lane."""
    _attributes.check_assignment(envs, envs._batch, name)
    if not hasattr(envs, name):
        _written(envs).setdefault(name, {}).update(values)
        return
    if len(values) != envs.num_envs or any(value is not values[0] for value in values.values()):
        raise _attributes.ReadOnly(f"the lanes share {name}, so it can only be set to one value for them all")
    setattr(envs, _SINGLE.get(name, name), values[0])


def spread(values: Any, count: int) -> dict[int, Any]:
    """As in Gymnasium, a list or a tuple has a value for each lane, and anything else is for them all."""
    if not isinstance(values, list | tuple):
        return dict.fromkeys(range(count), values)
    if len(values) != count:
        raise InvalidInput(f"got {len(values)} values for {count} lanes")
    return dict(enumerate(values))


def _written(envs: Any) -> dict[str, dict[int, Any]]:
    written: dict[str, dict[int, Any]] = vars(envs).setdefault("_lane_attributes", {})
    return written


def _shared(envs: Any, name: str) -> Any:
    value = getattr(envs, _SINGLE.get(name, name))
    if inspect.ismethod(value) and value.__self__ is envs:
        raise AttributeError(f"a lane has no method {name!r}: call it on the vector environment, for all of them")
    return value

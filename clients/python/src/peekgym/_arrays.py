"""Lays a model of NumPy or SciPy arrays out for the server, as compressed rows. The server checks what they mean."""

import json
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym import _plain
from peekgym._attachment import Attachment
from peekgym._names import Names
from peekgym._tables import Tables
from peekgym.errors import InvalidInput

Array = NDArray[Any]
_KEYS = ("P", "R", "states", "actions", "start", "terminal", "discount", "idle", "sensors")
_P_SHAPES = (
    "P must be an array of shape (actions, states, states), or a list with a (states, states) matrix for each action"
)


@dataclass
class _Action:
    """State s has the outcomes ``first[s]:first[s + 1]``. ``reward`` is by state, ``paid`` by outcome."""

    first: Array
    next: Array
    chance: Array
    reward: Array | None = None
    paid: Array | None = None
    ends: Array | None = None

    def rows(self) -> Array:
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))


def _holds_arrays(value: Any) -> bool:
    if isinstance(value, list | tuple) and value:
        value = value[0]
    return isinstance(value, np.ndarray) or _plain.is_sparse(value)


def recognises(model: Any) -> bool:
    if isinstance(model, Mapping):
        return "R" in model or _holds_arrays(model.get("P"))
    if isinstance(model, list | tuple) and len(model) == 2:
        return _holds_arrays(model[0]) or (isinstance(model, tuple) and not _is_toy_text(model[0]))
    return isinstance(model, Tables)


def _is_toy_text(state: Any) -> bool:
    """Such a table has, for a state and an action, outcomes that end in a flag."""
    try:
        return isinstance(state, Mapping) or isinstance(state[0][0][3], bool | np.bool_)
    except (LookupError, TypeError):
        return False


def attachment(model: Any) -> Attachment:
    if isinstance(model, Tables):
        rest = {"states": model.states, "actions": model.actions, "start": model.start, "discount": model.discount}
        return _lay_out(_of_tables(model), rest | {"idle": model.idle}, model.max_ticks)
    given = model if isinstance(model, Mapping) else {"P": model[0], "R": model[1]}
    if given.get("P") is None or given.get("R") is None or any(key not in _KEYS for key in given):
        raise InvalidInput(
            f"model: one of arrays has the keys P and R, and may have {', '.join(_KEYS[2:])}; not {list(given)}"
        )
    actions = [_compress(matrix) for matrix in _matrices(given["P"])]
    _add_rewards(actions, given["R"])
    return _lay_out(actions, given, None)


def _numbers(value: Any, name: str) -> Array:
    if hasattr(value, "columns"):
        raise InvalidInput(
            f"model: {name} goes by position, and would ignore a DataFrame's labels; give it in a dict of actions"
        )
    try:
        array = np.asarray(value.toarray() if _plain.is_sparse(value) else value)
        return (
            array
            if array.dtype.kind in "biuf"
            else array.astype(float, casting="unsafe" if array.dtype == object else "safe")
        )
    except (TypeError, ValueError):
        raise InvalidInput(f"model: {name} must be an array of real numbers, with rows of one length") from None


def _is_list(value: Any) -> bool:
    """pymdptoolbox also keeps matrices in an array of objects."""
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object)


def _matrices(p: Any) -> list[Any]:
    if _is_list(p):
        matrices = [matrix if _plain.is_sparse(matrix) else _numbers(matrix, "P") for matrix in p]
    elif _plain.is_sparse(p) or _numbers(p, "P").ndim != 3:
        raise InvalidInput(f"model: {_P_SHAPES}; this has shape {np.shape(p)}")
    else:
        matrices = list(_numbers(p, "P"))
    shapes = {matrix.shape for matrix in matrices}
    if len(shapes) == 1 and len(matrices[0].shape) == 2 and matrices[0].shape[0] == matrices[0].shape[1]:
        return matrices
    hint = ""
    if len(shapes) == 1 and matrices[0].shape[1:] == (len(matrices),):
        hint = ". If it is by (state, action, next), give P.transpose(1, 0, 2)"
    raise InvalidInput(
        f"model: {_P_SHAPES}; this has {len(matrices)} of shape {', '.join(map(str, sorted(shapes)))}{hint}"
    )


def _compress(matrix: Any) -> _Action:
    if _plain.is_sparse(matrix):
        rows = matrix.tocsr()
        count = rows.indptr[-1]
        return _Action(rows.indptr, rows.indices[:count], _numbers(rows.data[:count], "P"))
    states = len(matrix)
    kept = matrix != 0
    places = np.flatnonzero(kept)
    row_starts = np.arange(states + 1) * states
    first = np.searchsorted(places, row_starts)
    return _Action(first, places - np.repeat(row_starts[:-1], np.diff(first)), matrix[kept])


def _add_rewards(actions: list[_Action], r: Any) -> None:
    states = len(actions[0].first) - 1
    by_outcome = len(actions), states, states
    if _is_list(r) and len(r) and _plain.is_sparse(r[0]):
        shape = (len(r), *r[0].shape) if all(matrix.shape == r[0].shape for matrix in r) else (len(r),)
        shape = shape if shape == by_outcome else (*shape, "sparse")
    else:
        r = _numbers(list(r) if _is_list(r) else r, "R")
        shape = r.shape
    if shape not in ((states,), (states, len(actions)), by_outcome):
        raise InvalidInput(
            f"model: R has shape {shape}, and must have (states,) = ({states},), "
            f"(states, actions) = ({states}, {len(actions)}) or (actions, states, states) = {by_outcome}"
        )
    for number, action in enumerate(actions):
        if shape == by_outcome:
            _add_paid(action, r[number])
        else:
            action.reward = r if len(shape) == 1 else r[:, number]


def _add_paid(action: _Action, rewards: Any) -> None:
    if _plain.is_sparse(rewards):
        rewards = rewards.tocsr()
    action.paid = _numbers(rewards[action.rows(), action.next], "R").ravel()
    # An unavailable action may have no outcome to carry its -inf.
    action.reward = np.zeros(len(action.first) - 1)
    for state in np.flatnonzero(np.diff(action.first) == 0):
        if np.isneginf(_numbers(rewards[[state]], "R")).any():
            action.reward[state] = -np.inf


def _of_tables(tables: Tables) -> list[_Action]:
    outcomes = tables.outcomes[np.lexsort((tables.outcomes["state"], tables.outcomes["action"]))]
    edges = np.searchsorted(outcomes["action"], np.arange(len(tables.actions) + 1))
    actions = []
    for number in range(len(tables.actions)):
        own = outcomes[edges[number] : edges[number + 1]]
        first = np.searchsorted(own["state"], np.arange(len(tables.states) + 1))
        reward = np.zeros(len(tables.states))
        if tables.available is not None:
            reward[~tables.available[:, number]] = -np.inf
        actions.append(_Action(first, own["next"], own["probability"], reward, own["reward"], own["ends"]))
    return actions


def _names(kind: str, given: Any, count: int) -> Names:
    if given is None or (isinstance(given, numbers.Integral) and given == count):
        return Names(kind, range(count))
    labels = [_plain.name(label) for label in given] if np.iterable(given) else []
    if len(labels) != count or len(set(labels)) != count:
        raise InvalidInput(f"model: {kind}s must have a name of its own for each of the arrays' {count} {kind}s")
    return Names(kind, labels)


def _starts(start: Any, states: Names) -> Array:
    chances = np.zeros(len(states.names))
    if start is None:
        chances[0] = 1
    elif hasattr(start, "items"):
        for state, chance in start.items():
            chances[states.find(state)] = _numbers(chance, "start")
    elif np.ndim(start) == 0 or (isinstance(start, tuple) and states.has(start)):
        chances[states.find(start)] = 1
    elif np.shape(start) == chances.shape:
        chances[:] = _numbers(start, "start")
    else:
        raise InvalidInput(f"model: start must be a state, or have shape {chances.shape}; not {np.shape(start)}")
    return chances


def _terminal(terminal: Any, states: Names) -> dict[int, float]:
    if terminal is None:
        return {}
    if hasattr(terminal, "items"):
        return {states.find(state): float(_numbers(reward, "terminal")) for state, reward in terminal.items()}
    is_one = (
        not np.iterable(terminal) or isinstance(terminal, str) or (isinstance(terminal, tuple) and states.has(terminal))
    )
    listed = [terminal] if is_one else list(terminal)
    if len(listed) == len(states.names) and all(isinstance(flag, bool | np.bool_) for flag in listed):
        return dict.fromkeys(np.flatnonzero(listed).tolist(), 0.0)
    found = dict.fromkeys((states.find(state) for state in listed), 0.0)
    if len(found) < len(listed):
        raise InvalidInput("model: terminal lists a state twice; name each once, or give True or False for every state")
    return found


def _lay_out(actions: Sequence[_Action], rest: Mapping[str, Any], max_ticks: int | None) -> Attachment:
    states = _names("state", rest.get("states"), len(actions[0].first) - 1)
    names = _names("action", rest.get("actions"), len(actions))
    header = {
        "version": 1,
        "states": len(states.names),
        "names": None if isinstance(states.names, range) else states.names,
        "actions": [
            {"name": str(name), "outcomes": len(own.next), "paid": own.paid is not None, "ends": own.ends is not None}
            for name, own in zip(names.names, actions, strict=True)
        ],
        "terminal": _terminal(rest.get("terminal"), states),
        "idle": None if rest.get("idle") is None else names.find(rest["idle"]),
        "discount": None if rest.get("discount") is None else float(_numbers(rest["discount"], "discount")),
        "max_ticks": max_ticks,
    }
    if rest.get("sensors") is not None:
        header["sensors"] = _plain.sensors(rest["sensors"])
    try:
        line = json.dumps(header, allow_nan=False)
    except ValueError:
        raise InvalidInput("model: the discount and the rewards of terminal states must be finite") from None
    pieces: list[Any] = [f"peekgym arrays\n{line}\n".encode()]
    size = len(pieces[0])
    arrays: list[tuple[Array | None, str]] = [(_starts(rest.get("start"), states), "<f8")]
    for own in actions:
        arrays += [(own.first, "<i4"), (own.next, "<i4"), (own.chance, "<f8")]
        arrays += [(own.reward, "<f8"), (own.paid, "<f8"), (own.ends, "u1")]
    for array, dtype in arrays:
        if array is not None:
            padding = bytes(-size % 8)
            pieces += [padding, np.ascontiguousarray(array, dtype).view(np.uint8)]
            size += len(padding) + len(pieces[-1])
    return Attachment("", pieces)

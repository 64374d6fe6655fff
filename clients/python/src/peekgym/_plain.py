"""Turns a model that was written in Python into what JSON can carry.

The server judges what a model means. Only what JSON would lose is checked here: labels, and a sparse matrix's shape.
pandas and SciPy are recognised by their attributes, so that neither is imported.
"""

import collections
import contextlib
import enum
import json
import math
from collections.abc import Callable, Iterable, Iterator, KeysView, Mapping, Sequence
from collections.abc import Set as AbstractSet
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from peekgym.errors import InvalidInput

# A float holds every whole number up to this one.
_LARGEST_EXACT = 2**53
# The server takes no more, and refuses a larger count itself.
_MOST_STATES = 1_000_000


def plain(value: Any) -> Any:
    """Returns a model, or any other option, in JSON's types."""
    if isinstance(value, Mapping) and isinstance(value.get("actions"), Mapping):
        return _model(value)
    return _data(value)


def name(value: Any) -> str:
    """Returns the name by which the server knows a state or an action."""
    label = _scalar(value)
    return label if isinstance(label, str) else json.dumps(label, default=str)


def _scalar(value: Any) -> Any:
    """Returns a state or an action as one of JSON's scalars."""
    if type(value) in (str, int):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, tuple | np.ndarray):
        return repr(_bare(value))
    if isinstance(value, enum.Enum):
        # A member that is also a str or an int equals its value, and may be written as that.
        return value.value if isinstance(value, str | int) else str(value)
    if isinstance(value, Fraction | Decimal):
        return str(value)
    return value


def _bare(value: Any) -> Any:
    """Strips what would show when a tuple is printed: NumPy's types, and the names of fields."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, tuple | list):
        return tuple(_bare(item) for item in value)
    return value


def _data(value: Any) -> Any:
    """Converts numbers and what holds them. One that JSON lacks becomes text, which the server reads or refuses."""
    if isinstance(value, float):
        return value if math.isfinite(value) else str(float(value))
    if isinstance(value, enum.Enum):
        return _scalar(value)
    if isinstance(value, int | str):
        return value
    if isinstance(value, list | tuple | range):
        return [_data(item) for item in value]
    if isinstance(value, Mapping):
        return _by_name(value, [_data(item) for item in value.values()])
    if isinstance(value, np.ndarray | np.generic):
        return _array(value)
    if isinstance(value, Fraction):
        is_short = max(abs(value.numerator), value.denominator) <= _LARGEST_EXACT
        return str(value) if is_short else float(value)
    if isinstance(value, Decimal):
        return str(value)
    return value


def _array(array: Any) -> Any:
    if array.dtype.kind == "f":
        array = array.astype(np.float64)
    is_ready = array.dtype.kind in "biu" or (array.dtype.kind == "f" and np.isfinite(array).all())
    return array.tolist() if is_ready else _data(array.tolist())


def _by_name(keys: Iterable[Any], values: list[Any]) -> dict[Any, Any]:
    names = [_scalar(key) for key in keys]
    named = dict(zip(names, values, strict=True))
    if len(named) < len(names):
        twice, _ = collections.Counter(names).most_common(1)[0]
        raise InvalidInput(f"duplicate key {_quoted(twice)}")
    return named


def _quoted(label: Any) -> str:
    return json.dumps(name(label), ensure_ascii=False)


@contextlib.contextmanager
def _within(place: str) -> Iterator[None]:
    """Says where in the model an error is."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{place}: {error}") from None


def _is_frame(value: Any) -> bool:
    return hasattr(value, "columns") and hasattr(value, "iloc")


def _is_series(value: Any) -> bool:
    return hasattr(value, "iloc") and not hasattr(value, "columns")


def is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsr")


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | enum.Enum)


def _model(model: Mapping[Any, Any]) -> dict[Any, Any]:
    with _within("model"):
        given = model.get("states")
        states = _States(_first_index(model["actions"]) if given is None else given)
        readers: dict[str, Callable[[Any], Any]] = {
            "start": states.row,
            "terminal": states.some,
            "idle": _scalar,
            "sensors": sensors,
            "regimes": states.regimes,
        }
        parts = dict(model)
        parts["states"] = states.plain
        parts["actions"] = states.actions(model["actions"])
        for key, value in model.items():
            if key not in ("states", "actions"):
                with _within(key):
                    parts[key] = readers.get(key, _data)(value)
    return parts


def _first_index(actions: Mapping[Any, Any]) -> Any:
    """Returns the labels of the first DataFrame's rows, if there is one."""
    for label, action in actions.items():
        for key, part in action.items() if isinstance(action, Mapping) else ():
            if _is_frame(part):
                with _within(f"action {_quoted(label)}: {key}"):
                    return _distinct(part.index)
    return None


def _distinct(labels: Iterable[Any]) -> list[Any]:
    by_name = {}
    for label in labels:
        if name(label) in by_name:
            raise InvalidInput(f"duplicate label: state {_quoted(label)}")
        by_name[name(label)] = label
    return list(by_name.values())


def _records(kind: str, records: Any, readers: Mapping[str, Callable[[Any], Any]]) -> Any:
    """Converts {name: {key: value}}, with a reader for some of the keys."""
    if not isinstance(records, Mapping):
        return _data(records)
    converted = []
    for label, record in records.items():
        if not isinstance(record, Mapping):
            converted.append(_data(record))
            continue
        parts = {}
        for key, value in record.items():
            with _within(f"{kind} {_quoted(label)}: {key}"):
                parts[key] = readers.get(key, _data)(value)
        converted.append(parts)
    return _by_name(records, converted)


def sensors(given: Any) -> Any:
    """Returns a model's sensors in JSON's types."""
    return _records("sensor", given, {"readings": _readings})


def _readings(value: Any) -> Any:
    """Converts a sensor's rows. A DataFrame has a row for each state, and a column for each reading."""
    if _is_frame(value):
        return _by_name(value.index, [_by_name(value.columns, _data(row)) for row in value.to_numpy()])
    if is_sparse(value):
        return _data(value.toarray())
    if isinstance(value, Mapping) or _is_series(value):
        return _by_name(value.keys(), [_row_of_names(row) for _, row in value.items()])
    return _data(value)


def _row_of_names(value: Any) -> Any:
    """Converts one reading or regime, or the probabilities of several."""
    if _is_series(value):
        return _by_name(value.index, _data(value.to_numpy()))
    return _data(value)


class _States:
    """A model's states, and the parts of it that refer to them."""

    def __init__(self, given: Any) -> None:
        if isinstance(given, AbstractSet) and not isinstance(given, KeysView):
            raise InvalidInput("states must be in order, and a set has none: pass sorted(states)")
        self.has_tuples = False
        self.names: list[str] = []
        if _is_collection(given):
            members = list(given)
            self.has_tuples = any(isinstance(member, tuple | np.ndarray) for member in members)
            self.plain = [_scalar(member) for member in members]
            self.names = [name(label) for label in self.plain]
        else:
            self.plain = _data(given)
            if isinstance(self.plain, int) and self.plain <= _MOST_STATES:
                self.names = [str(number) for number in range(self.plain)]
        self.positions = {label: position for position, label in enumerate(self.names)}

    def actions(self, actions: Mapping[Any, Any]) -> dict[Any, Any]:
        return _by_name(actions, [self._action(label, action) for label, action in actions.items()])

    def _action(self, label: Any, action: Any) -> Any:
        if not isinstance(action, Mapping):
            return _data(action)
        readers = {
            "transitions": self._transitions,
            "rewards": self._rewards,
            "costs": self._rewards,
            "only": self.some,
        }
        parts = {}
        for key, value in action.items():
            with _within(f"action {_quoted(label)}: {key}"):
                if key in ("rewards", "costs") and self._is_thin(value, action):
                    parts[key] = [self._non_zeros(row) for row in np.where(action["transitions"] > 0, value, 0)]
                else:
                    parts[key] = readers.get(key, _data)(value)
        return parts

    def regimes(self, regimes: Any) -> Any:
        readers = {"actions": self._replaced_actions, "next": _row_of_names}
        return _records("regime", regimes, readers)

    def _replaced_actions(self, actions: Any) -> Any:
        return self.actions(actions) if isinstance(actions, Mapping) else _data(actions)

    def _is_thin(self, rewards: Any, action: Mapping[Any, Any]) -> bool:
        """Says whether a matrix of rewards means the same without its zeros, and those that are never paid."""
        chances: Any = action.get("transitions")
        is_matrix = isinstance(chances, np.ndarray) and chances.dtype.kind in "fiu"
        if "only" in action or not is_matrix or not self._is_mostly_zeros(rewards):
            return False
        return np.shape(chances) == rewards.shape and bool(np.isfinite(rewards).all())

    def some(self, value: Any) -> Any:
        """Converts one state, several, or a mapping from them."""
        if isinstance(value, Mapping):
            return _data(value)
        if _is_series(value) or _is_frame(value):
            raise InvalidInput("its labels or its values could be meant: pass a list of states")
        if not _is_collection(value) or self._is_state(value):
            return _scalar(value)
        is_unknown_state = (
            self.has_tuples and isinstance(value, tuple) and value and not any(map(self._is_state, value))
        )
        if is_unknown_state:
            return _scalar(value)
        names = [_scalar(item) for item in value]
        # A model's text should be the same in every process.
        return sorted(names, key=name) if isinstance(value, AbstractSet) else names

    def row(self, value: Any) -> Any:
        """Converts one state, or probabilities."""
        if _is_series(value):
            return self._series(value)
        if self.has_tuples and isinstance(value, tuple) and (self._is_state(value) or len(value) != len(self.names)):
            return _scalar(value)
        return _data(value)

    def _is_state(self, value: Any) -> bool:
        return not isinstance(value, list | np.ndarray) and name(value) in self.positions

    def _transitions(self, value: Any) -> Any:
        if _is_frame(value):
            return self._frame_transitions(value)
        if is_sparse(value):
            return self._sparse(value)
        if self._is_mostly_zeros(value):
            return [self._non_zeros(row) for row in np.asarray(value)]
        if _is_series(value):
            value = dict(zip(_distinct(value.index), value, strict=True))
        if isinstance(value, Mapping):
            return _by_name(value, [self.row(row) for row in value.values()])
        if isinstance(value, list | tuple):
            return [self.row(row) for row in value]
        return _data(value)

    def _rewards(self, value: Any) -> Any:
        if _is_frame(value):
            return _data(self._frame(value))
        if _is_series(value):
            return self._series(value)
        if is_sparse(value):
            return self._sparse(value)
        return _data(value)

    def _is_mostly_zeros(self, value: Any) -> bool:
        if not isinstance(value, np.ndarray) or value.dtype.kind not in "fiu":
            return False
        return value.shape == (len(self.names), len(self.names)) and 2 * int(np.count_nonzero(value)) < value.size

    def _non_zeros(self, row: Any) -> dict[str, Any]:
        columns = np.flatnonzero(row)
        return self._sparse_row(columns.tolist(), _data(row[columns]))

    def _sparse_row(self, columns: Sequence[int], values: Sequence[Any]) -> dict[str, Any]:
        return {self.names[column]: value for column, value in zip(columns, values, strict=True)}

    def _sparse(self, matrix: Any) -> list[dict[str, Any]]:
        """Returns a row for every state, so that one of zeros is not taken for a state that was left out."""
        if self.plain is None:
            raise InvalidInput("a sparse matrix has no labels, so the model needs the key states: names, or a count")
        count = len(self.names)
        if matrix.shape != (count, count):
            raise InvalidInput(f"the matrix has shape {matrix.shape}, and there are {count} states")
        rows = matrix.tocsr(copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        first = rows.indptr.tolist()
        columns = rows.indices.tolist()
        values = _data(rows.data)
        spans = [slice(first[state], first[state + 1]) for state in range(count)]
        return [self._sparse_row(columns[span], values[span]) for span in spans]

    def _find(self, labels: Iterable[Any]) -> list[int]:
        """Returns the position of each label among the states."""
        names = [name(label) for label in _distinct(labels)]
        for label in names:
            if label not in self.positions:
                raise InvalidInput(
                    f"unknown state {_quoted(label)} among its labels; the states are {self.names!r:.200}"
                )
        return [self.positions[label] for label in names]

    def _series(self, series: Any) -> Any:
        """Returns a list in the order of the states, with 0 for any that is left out."""
        positions = self._find(series.index)
        for row in np.flatnonzero(series.isna().to_numpy()):
            raise InvalidInput(f"state {_quoted(series.index[row])}: the value is NaN; write 0 if that is meant")
        values = [0] * len(self.names)
        for position, value in zip(positions, series.tolist(), strict=True):
            values[position] = value
        return _data(values)

    def _frame(self, frame: Any) -> Any:
        """Returns a matrix in the order of the states, with 0 for any that is left out."""
        rows = self._find(frame.index)
        columns = self._find(frame.columns)
        for row, column in np.argwhere(frame.isna().to_numpy()):
            place = f"state {_quoted(frame.index[row])}: to {_quoted(frame.columns[column])}"
            raise InvalidInput(f"{place}: the cell is NaN; use fillna(0) if that is meant")
        cells = frame.to_numpy()
        matrix = np.zeros((len(self.names), len(self.names)), cells.dtype)
        matrix[np.ix_(rows, columns)] = cells
        return matrix

    def _frame_transitions(self, frame: Any) -> list[Any]:
        matrix = self._frame(frame)
        given = set(self._find(frame.index))
        # As in a dict, a state that is left out stays where it is.
        return [self._non_zeros(row) if state in given else self.names[state] for state, row in enumerate(matrix)]

"""Exact answers for tabular tasks, computed by the server."""

import contextlib
import numbers
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym._connection import Address, Connection
from peekgym._model import Task, resolve
from peekgym.errors import InvalidInput


class Record(dict[str, Any]):
    """A reply: a dict whose keys are also attributes, and which prints as the command line would."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        super().__init__({key: _records(value) for key, value in fields.items()})
        self._text = self.pop("text", None)

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __str__(self) -> str:
        return self._text or repr(self)


def _records(value: Any) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [Record(item) for item in value]
    return Record(value) if isinstance(value, dict) else value


def ask(verb: str, task: Task, keywords: dict[str, Any], budget: float = 0, /, **arguments: Any) -> dict[str, Any]:
    """Runs one of the server's jobs. The keywords are those of ``gymnasium.make``."""
    address, options = Address.split(keywords)
    name, options = resolve(task, options, to_play=False)
    with contextlib.closing(Connection(address)) as connection:
        connection.extend_timeout(budget)
        return connection.call(verb, task=name, options=options, arguments=arguments)


def solve(
    task: Task, *, objective: str | None = None, search: str = "exhaustive", budget: float | None = None, **options: Any
) -> Record:
    """Finds the best policy: ``start_value``, ``upper_bound``, ``optimal``, and a decision for each of ``states``.

    Intervals are capped only if ``max_interval`` is given, and the ``objective`` is "horizon" only if ``max_ticks`` is.
    ``budget`` is the work of the search under plan and skip, in seconds. ``search`` may be the 1993 paper's "unimodal".
    """
    seconds = budget if isinstance(budget, int | float) and 0 < budget < 1e6 else 2
    # A budget is counted in operations, which a slow or busy machine takes longer over.
    return Record(ask("solve", task, options, 10 * seconds, objective=objective, search=search, budget=budget))


class PolicyValue(Record):
    @property
    def values(self) -> list[float | None]:  # type: ignore[override]
        """Each state's value. It stands in place of dict's method."""
        return self["values"]  # type: ignore[no-any-return]


def policy_value(task: Task, policy: Sequence[Any] | Mapping[Any, Any], **options: Any) -> PolicyValue:
    """Returns a policy's exact ``start_value``, and ``values`` by state, for the question that ``solve`` would answer.

    The policy has an entry for each state, in order or by name: under full, an action; under interval,
    (action, ticks until the next look, or None for never); under plan and skip, the actions up to the look.
    An action is its name or its number. The ``states`` of a solution also serve.
    """
    reply = ask("tables", task, options, outcomes=False)
    states, actions = _Names("state", reply["states"]), _Names("action", reply["actions"])
    if isinstance(policy, Mapping):
        by_state = {states.find(state): entry for state, entry in policy.items()}
        if len(by_state) < len(policy):
            raise InvalidInput("the policy has two entries for one state")
        policy = [by_state.get(state) for state in range(len(reply["states"]))]
    choices = [_choice(entry, reply["sensing"], actions) for entry in policy]
    return PolicyValue(ask("value", task, options, policy=choices))


class _Names:
    """A model's states or actions. A number stands for a position only where it could not be taken for a name."""

    def __init__(self, kind: str, names: list[Any]) -> None:
        self.kind, self.names = kind, names
        self.positions = {str(name): position for position, name in enumerate(names)}
        self.numbers_are_names = any(re.fullmatch(r"-?\d+", name) for name in self.positions)

    def find(self, name: Any) -> int:
        if isinstance(name, numbers.Real | np.bool_) and float(name).is_integer() and str(name) not in self.positions:
            name = position = int(float(name))
            if not self.numbers_are_names and 0 <= position < len(self.names):
                return position
        if str(name) not in self.positions:
            raise InvalidInput(f"unknown {self.kind} {name!r}; the task has {self.names!r:.200}")
        return self.positions[str(name)]


def _choice(entry: Any, sensing: str, names: _Names) -> dict[str, Any]:
    if entry is None:
        return {}
    if isinstance(entry, Mapping):
        return {"controls": entry["controls"], "interval": entry["interval"]}
    actions = [entry] if np.isscalar(entry) else list(entry)
    if sensing != "interval":
        return {"controls": [names.find(action) for action in actions]}
    if len(actions) != 2:
        raise InvalidInput(f"under interval a policy's entry is (action, ticks), not {entry!r}")
    action, ticks = actions
    if isinstance(ticks, float | np.floating) and ticks.is_integer():
        ticks = int(ticks)
    return {"controls": [names.find(action)], "interval": ticks}


@dataclass(frozen=True)
class Tables:
    """A task's model. ``outcomes`` holds it sparsely, and the properties spell it out."""

    states: list[Any]
    actions: list[Any]
    start: NDArray[np.float64]
    discount: float
    #: A record array with the fields state, action, next, probability, reward and ends.
    outcomes: NDArray[np.void]

    @property
    def transitions(self) -> NDArray[np.float64]:
        """The probabilities, by action, state and next state."""
        dense, o = np.zeros((len(self.actions), len(self.states), len(self.states))), self.outcomes
        np.add.at(dense, (o["action"], o["state"], o["next"]), o["probability"])
        return dense

    @property
    def rewards(self) -> NDArray[np.float64]:
        """The expected task rewards, by state and action."""
        dense, o = np.zeros((len(self.states), len(self.actions))), self.outcomes
        np.add.at(dense, (o["state"], o["action"]), o["probability"] * o["reward"])
        return dense


_OUTCOME = [("state", int), ("action", int), ("next", int), ("probability", float), ("reward", float), ("ends", bool)]


def tables(task: Task, **options: Any) -> Tables:
    """Returns the tables that the sampler and the solvers read."""
    reply = ask("tables", task, options, outcomes=True)
    outcomes = np.array([tuple(row) for row in reply["outcomes"]], _OUTCOME)
    return Tables(reply["states"], reply["actions"], np.array(reply["start"], float), reply["discount"], outcomes)

"""Exact answers for tabular tasks, computed by the server."""

import contextlib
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
    name, options = resolve(task, options)
    with contextlib.closing(Connection(address)) as connection:
        connection.extend_timeout(budget)
        return connection.call(verb, task=name, options=options, arguments=arguments)


def solve(task: Task, *, search: str = "exhaustive", budget: float | None = None, **options: Any) -> Record:
    """Finds the best policy: ``start_value``, ``upper_bound``, ``optimal``, and a decision for each of ``states``.

    ``budget`` is the seconds to search for under plan and skip. ``search`` may be the 1993 paper's "unimodal".
    """
    seconds = budget if isinstance(budget, int | float) and 0 < budget < 1e6 else 2
    return Record(ask("solve", task, options, seconds, search=search, budget=budget))


def policy_value(task: Task, policy: Sequence[Any] | Mapping[Any, Any], **options: Any) -> Record:
    """Returns a policy's exact ``start_value``, and ``values`` by state.

    The policy has an entry for each state, in order or by name: under full, an action; under interval,
    (action, ticks until the next look); under plan and skip, the actions up to the look. An action is its
    name or its number. The ``states`` of a solution also serve.
    """
    reply = ask("tables", task, options, outcomes=False)
    if isinstance(policy, Mapping):
        if unknown := policy.keys() - set(reply["states"]) - set(range(len(reply["states"]))):
            raise InvalidInput(f"the policy names states that the task does not have: {sorted(map(str, unknown))}")
        policy = [policy.get(state, policy.get(number)) for number, state in enumerate(reply["states"])]
    choices = [_choice(entry, reply["sensing"], reply["actions"]) for entry in policy]
    return Record(ask("value", task, options, policy=choices))


def _choice(entry: Any, sensing: str, names: list[Any]) -> dict[str, Any]:
    if entry is None:
        return {}
    if isinstance(entry, Mapping):
        return {"controls": entry["controls"], "interval": entry["interval"]}
    actions, interval = [entry] if isinstance(entry, str) or np.isscalar(entry) else list(entry), None
    if sensing == "interval":
        if len(actions) != 2:
            raise InvalidInput(f"under interval a policy's entry is (action, ticks), not {entry!r}")
        interval = actions.pop()
    if unknown := [action for action in actions if isinstance(action, str) and action not in names]:
        raise InvalidInput(f"unknown action {unknown[0]!r}; the task has {names}")
    return {"controls": [names.index(a) if isinstance(a, str) else a for a in actions], "interval": interval}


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

"""Exact answers for tabular tasks, computed by the server."""

import base64
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from peekgym import _arrays, _files, _spare
from peekgym._connection import Address, Connection
from peekgym._dialog import Dialog
from peekgym._model import Task, resolve
from peekgym._names import Names
from peekgym._progress import Progress
from peekgym._record import Record
from peekgym._solution import Solution
from peekgym._tables import Tables
from peekgym.errors import InvalidInput


def _is_own(address: Address) -> bool:
    return not (address.url or os.environ.get("PEEKGYM_URL"))


def ask(verb: str, task: Task, keywords: dict[str, Any], budget: float = 0, /, **arguments: Any) -> dict[str, Any]:
    """Runs one of the server's jobs. The keywords are those of ``gymnasium.make``."""
    address, options = Address.split(keywords)
    # Those who solve arrays tend to solve many, and each takes less time than the server does to start.
    keeps = _is_own(address) and _arrays.recognises(options.get("model", task))
    name, options = resolve(task, options, to_play=False)
    connection = (_spare.take() if keeps else None) or Connection(address)
    try:
        connection.set_timeout(address.timeout + budget)
        return connection.call(verb, task=name, options=options, arguments=arguments)
    finally:
        if keeps and not connection.broken:
            _spare.keep(connection)
        else:
            connection.close()


_COUNTING = {None: "if_quick", True: "always", False: "never"}


def solve(
    task: Task,
    *,
    objective: str | None = None,
    search: str = "exhaustive",
    budget: float | None = None,
    expected: bool | None = None,
    progress: bool | None = None,
    picture: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Record:
    """Finds the best policy: ``start_value``, ``upper_bound``, ``optimal``, and a decision for each of ``states``.

    Intervals are capped only if ``max_interval`` is given, and the ``objective`` is "horizon" only if ``max_ticks`` is.
    ``budget`` is the work of a search of strings or beliefs, in seconds. ``search`` may be the 1993 paper's "unimodal".
    ``expected`` says whether to count the looks, fees and uses of each action. They are counted
    unless the model has over 2,000 states and is always seen, where counting takes longer than solving.

    A task that must be planned on beliefs has a ``graph`` in place of ``states``. Its search shows its ``progress``
    on a terminal, and Ctrl-C makes it return what it has.

    ``picture`` names a PNG file in which to draw the policy.
    """
    seconds = budget if isinstance(budget, int | float) and 0 < budget < 1e6 else 2
    # A budget is counted in operations, which a slow or busy machine takes longer over.
    arguments = {
        "objective": objective,
        "search": search,
        "budget": budget,
        "expected": _COUNTING[expected],
        "arrays": True,
    }
    if picture is not None:
        _files.check(picture)
        arguments["picture"] = True
    reply = ask("solve", task, options, 10 * seconds, **arguments, aloud=_is_own(Address.split(options)[0]))
    if reply.get("aloud"):
        reply = _solve_aloud(task, options, arguments, progress)
    if picture is not None:
        _files.write(picture, base64.b64decode(reply.pop("picture")))
    return Solution(reply) if "arrays" in reply else Record(reply)


def _solve_aloud(
    task: Task, options: dict[str, Any], arguments: dict[str, Any], progress: bool | None
) -> dict[str, Any]:
    with Progress(progress) as line:
        dialog = Dialog(task, {name: value for name, value in options.items() if name not in ("url", "token")}, line)
        reply = dialog.run("solve_aloud", arguments, {})
    if dialog.failure is not None and not (reply and isinstance(dialog.failure, KeyboardInterrupt)):
        raise dialog.failure
    return reply


class PolicyValue(Record):
    @property
    def values(self) -> list[float | None]:  # type: ignore[override]
        """Each state's value. It stands in place of dict's method."""
        return self["values"]  # type: ignore[no-any-return]


def policy_value(
    task: Task, policy: Sequence[Any] | Mapping[Any, Any], *, objective: str | None = None, **options: Any
) -> PolicyValue:
    """Returns a policy's exact ``start_value``, and ``values`` by state, for the question that ``solve`` would answer.

    The policy has an entry for each state, in order or by name: under full, an action; under interval,
    (action, ticks until the next look, or None for never); under plan and skip, the actions up to the look.
    An action is its name or its number. The ``states`` of a solution also serve.
    """
    reply = ask("tables", task, options, outcomes=False)
    states, actions = Names("state", reply["states"]), Names("action", reply["actions"])
    if isinstance(policy, Mapping):
        by_state = {states.find(state): entry for state, entry in policy.items()}
        if len(by_state) < len(policy):
            raise InvalidInput("the policy has two entries for one state")
        policy = [by_state.get(state) for state in range(len(reply["states"]))]
    choices = [_choice(entry, reply["sensing"], actions) for entry in policy]
    return PolicyValue(ask("value", task, options, policy=choices, objective=objective))


def _choice(entry: Any, sensing: str, names: Names) -> dict[str, Any]:
    if entry is None:
        return {}
    if isinstance(entry, Mapping):
        return {"controls": entry["controls"], "interval": entry["interval"]}
    actions = [entry] if np.isscalar(entry) or names.has(entry) else list(entry)
    if sensing != "interval":
        return {"controls": [names.find(action) for action in actions]}
    if len(actions) != 2:
        raise InvalidInput(f"under interval a policy's entry is (action, ticks), not {entry!r}")
    action, ticks = actions
    if isinstance(ticks, float | np.floating) and ticks.is_integer():
        ticks = int(ticks)
    return {"controls": [names.find(action)], "interval": ticks}


_OUTCOME = [("state", int), ("action", int), ("next", int), ("probability", float), ("reward", float), ("ends", bool)]


def tables(task: Task, **options: Any) -> Tables:
    """Returns the tables that the sampler and the solvers read."""
    reply = ask("tables", task, options, outcomes=True, arrays=True)
    states, actions, arrays = reply["states"], reply["actions"], reply["arrays"]
    outcomes = np.empty(len(arrays["state"]), _OUTCOME)
    for name, _ in _OUTCOME:
        outcomes[name] = arrays[name]
    available = ~arrays["unavailable"].reshape(len(states), len(actions)) if len(arrays["unavailable"]) else None
    idle = None if reply["idle"] is None else actions[reply["idle"]]
    start = np.array(reply["start"], float)
    return Tables(states, actions, start, reply["discount"], outcomes, idle, reply["max_ticks"], available)

"""Compares agents over prices and training seeds."""

import contextlib
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from peekgym import training
from peekgym._dialog import Dialog
from peekgym._model import AnyTask
from peekgym._progress import Progress
from peekgym._record import Record
from peekgym.errors import InvalidInput, attach
from peekgym.evaluation import evaluate
from peekgym.policy import Policy

PathLike = str | os.PathLike[str]


def bench(
    task: AnyTask,
    agents: Iterable[Any] | Mapping[str, Any] = (),
    costs: Iterable[float] | None = None,
    *,
    seeds: int = 3,
    steps: int | None = None,
    settings: Mapping[str, Any] | None = None,
    episodes: int = 1000,
    seed: int = 0,
    include: Iterable[PathLike] = (),
    out: PathLike | None = None,
    callback: training.Callback | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Record:
    """Does what ``peekgym bench`` does, and returns its table, whose ``rows`` are an agent at a price.

    An agent is a built-in one's name, or a policy to play as it is at every price. A mapping names the policies.
    ``settings`` is ``{agent: {key: value}}``. With ``out``, that folder gets the CSV, the plots and each run.
    ``callback(curve)`` gets a run's learning curve as it grows; its points name their ``agent``, ``cost`` and ``seed``.
    Whatever stops the sweep, the exception's ``table`` holds the runs that were finished.
    """
    built_in, policies = _sort(agents)
    prices = None if costs is None else [float(cost) for cost in costs]

    def on_curve(call: dict[str, Any]) -> None:
        run = {key: call[key] for key in ("agent", "cost", "seed")}
        training.report(callback, [Record(run | point) for point in call["curve"]])

    with Progress(progress) as line, contextlib.ExitStack() as cleanup:
        dialog = Dialog(task, options, line)
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="peekgym-")))
        included: list[PathLike] = [include] if isinstance(include, str | os.PathLike) else list(include)
        for name, policy in policies.items():
            for price in dict.fromkeys(prices) if prices else [options.get("cost")]:
                priced: dict[str, Any] = options | {"cost": price}
                line.say(f"evaluating {name}")
                included.append(scratch / f"{len(included)}.json")
                evaluate(policy, task, episodes, seed, name=name, **priced).save(included[-1])
        plan = {
            "agents": built_in,
            "costs": prices,
            "settings": _by_dotted_name(settings or {}),
            "steps": 0 if steps is None else _whole("steps", steps),
            "seeds": seeds,
            "episodes": episodes,
            "seed": seed,
            "include": [_absolute(path) for path in included],
            "folder": _absolute(scratch / "results" if out is None else out),
        }
        reply = dialog.run(
            "bench", plan, {"curve": on_curve, "warning": lambda call: warnings.warn(call["text"], stacklevel=1)}
        )
    table = Record(reply.get("table", {"rows": []}) | {"text": reply.get("text")})
    if dialog.failure is None or isinstance(dialog.failure, training.Enough):
        return table
    if table.rows:
        attach(dialog.failure, "table", table, "the runs that were finished")
    raise dialog.failure


def _sort(agents: Iterable[Any] | Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """Returns the names of built-in agents, and the policies by name."""
    if isinstance(agents, str):
        agents = agents.split(",")
    named = list(agents.items()) if isinstance(agents, Mapping) else [(None, agent) for agent in agents]
    built_in: list[str] = []
    policies: dict[str, Any] = {}
    for name, agent in named:
        if isinstance(agent, str):
            if name not in (None, agent):
                raise InvalidInput(f"the built-in agent {agent} keeps its own name, and cannot be {name}")
            built_in.append(agent)
        elif callable(agent):
            policies[name or _name_for(agent, policies)] = agent
        else:
            raise InvalidInput(f"an agent must be a name or a policy, not {agent!r:.60}")
    return built_in, policies


def _name_for(policy: Any, taken: Mapping[str, Any]) -> str:
    stem = f"{policy.agent} policy" if isinstance(policy, Policy) else "python policy"
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem} {number}"
    return name


def _by_dotted_name(settings: Mapping[str, Any]) -> dict[str, Any]:
    dotted: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, Mapping):
            dotted |= {f"{name}.{key}": own for key, own in value.items()}
        else:
            dotted[name] = value
    return dotted


def _whole(name: str, value: float) -> int:
    if value < 1 or value != int(value):
        raise InvalidInput(f"{name} must be a whole number of at least 1, not {value!r}")
    return int(value)


def _absolute(path: PathLike) -> str:
    """The server may have been started in another folder."""
    return str(Path(path).expanduser().absolute())

"""Registers a server's tasks with Gymnasium."""

import contextlib
import json
import subprocess
import sys
from typing import Any

import gymnasium

from peekgym import _limits, _listings, _server, _tokens
from peekgym._connection import Address, Connection


class Version(int):
    """An id's version, which outdates no other: a lower one is another task, such as a paper's physics.

    Gymnasium warns if the highest registered version is greater than the plain number in the id that was asked for.
    """

    def __gt__(self, other: int) -> bool:
        return isinstance(other, Version) and int(self) > int(other)


def register(url: str | None = None, token: str | None = None, timeout: float = 60) -> list[str]:
    """Registers the tasks of the server at ``url``, for one that has tasks of its own. Returns their ids."""
    with contextlib.closing(Connection(Address(url, token, timeout))) as connection:
        names = [_add(task) for task in connection.call("list")["tasks"]]
    if openai_gym := sys.modules.get("peekgym._openai_gym"):
        openai_gym.register()
    return names


def register_local() -> None:
    """Registers the tasks of the binary that this process would start."""
    for binary in (_server.binary(), _server.BUNDLED):
        # If PEEKGYM_SERVER is broken, the first environment says how; an import is no place for that.
        with contextlib.suppress(OSError, ValueError, subprocess.SubprocessError):
            listing = subprocess.run(
                [binary, "envs", "--json"], stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=10
            )
            for task in json.loads(listing.stdout):
                _add(task)
            return


def _add(task: dict[str, Any]) -> str:
    name = f"peekgym/{task['id']}"
    horizon = _limits.Default(task["max_ticks"]) if task["max_ticks"] else None
    _listings.BY_ID[task["id"]] = task
    if name not in gymnasium.registry:
        gymnasium.register(
            name,
            entry_point="peekgym:Env",
            vector_entry_point="peekgym:VectorEnv",
            reward_threshold=task.get("reward_threshold"),
            max_episode_steps=horizon,
            kwargs=_tokens.Keywords(task=task["id"], horizon=horizon),
        )
        spec = gymnasium.registry[name]
        if spec.version is not None:
            spec.version = Version(spec.version)
    return name

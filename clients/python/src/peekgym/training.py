"""Trains the built-in agents."""

import base64
import contextlib
import os
import tempfile
from collections.abc import Callable
from typing import Any

from peekgym._dialog import Dialog
from peekgym._model import AnyTask
from peekgym._progress import Progress
from peekgym._record import Record
from peekgym.errors import attach
from peekgym.policy import Policy

Callback = Callable[[list[Record]], object]


class Enough(BaseException):
    """A callback's wish to stop. An environment's own StopIteration is a failure like any other."""


def report(callback: Callback | None, curve: list[Record]) -> None:
    try:
        if callback is not None:
            callback(curve.copy())
    except StopIteration:
        raise Enough from None


def train(
    task: AnyTask,
    agent: str = "ppo",
    seed: int = 0,
    steps: int | None = None,
    settings: dict[str, Any] | None = None,
    *,
    callback: Callback | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Policy:
    """Returns an agent's policy for an id, a model file, or a function that makes a Gymnasium environment.

    ``callback(curve)`` is called as the learning curve grows. It may raise StopIteration, to end training there.
    Whatever else stops it, Ctrl-C too, the exception's ``policy`` holds what was learnt.
    """
    curve: list[Record] = []

    def add_point(call: dict[str, Any]) -> None:
        curve.append(Record(call["point"]))
        report(callback, curve)

    with Progress(progress) as line:
        dialog = Dialog(task, options, line)
        arguments = {"agent": agent, "seed": seed, "steps": steps, "settings": settings or {}}
        reply = dialog.run("train", arguments, {"point": add_point})
    if not reply.get("policy"):
        assert dialog.failure is not None
        raise dialog.failure
    policy = Policy(base64.b64decode(reply["policy"]), curve)
    if dialog.failure is None or isinstance(dialog.failure, Enough):
        return policy
    attach(dialog.failure, "policy", policy, f"what was learnt in {policy.steps} steps{_rescue(policy)}")
    raise dialog.failure


def _rescue(policy: Policy) -> str:
    """A script dies of the exception, and its attributes with it."""
    with contextlib.suppress(OSError):
        descriptor, path = tempfile.mkstemp(prefix="peekgym-", suffix=".safetensors")
        os.close(descriptor)
        policy.save(path)
        return f", which is also saved in {path}"
    return ""

"""Refuses assignments that would seem to change a task, which lives on the server and would never see them."""

from typing import Any

from peekgym import _listings
from peekgym._batch import Batch
from peekgym.errors import InvalidInput

# What the step and reset of Gymnasium's own environments read. Physics is listed by the start of our ids.
_STATE = {"state", "s", "steps_beyond_terminated"}
_TABLES = {"P", "initial_state_distrib"}
_PHYSICS = {
    "Pendulum": {"m", "l", "dt", "max_speed", "max_torque"},
    "CartPole": {
        "gravity",
        "masscart",
        "masspole",
        "total_mass",
        "length",
        "polemass_length",
        "force_mag",
        "tau",
        "kinematics_integrator",
        "theta_threshold_radians",
        "x_threshold",
        "_sutton_barto_reward",
    },
}


class ReadOnly(InvalidInput, AttributeError):
    """An attribute of the task cannot be assigned to."""


def check_assignment(env: Any, batch: Batch | None, name: str) -> None:
    """Lets any name pass that means nothing to the task, since wrappers and libraries keep things of their own."""
    if batch is None:  # The environment is still being made.
        return
    advice = _advice(batch, name)
    if name == "max_episode_steps" and hasattr(env, "num_envs"):  # Only a vector environment of Gymnasium's reads it.
        advice = "pass max_episode_steps=... when you make the environment"
    if advice:
        raise ReadOnly(f"{name} cannot be set, because {batch.spec['task']} runs on a server: {advice}")


def _advice(batch: Batch, name: str) -> str | None:
    task = batch.spec["task"]
    if name in _listings.option_names(task) or name in batch.spec["rules"] or name in batch.options:
        return f"pass {name}=... when you make the environment"
    if name in _STATE:
        return "return to a state with snapshot() and restore(), or choose the start with reset's seed and options"
    if name in _TABLES:
        return "make Tabular-v0 with model={'P': ..., 'start': ...}"
    for family, names in _PHYSICS.items():
        if task.startswith(family) and name in names:
            return f"`peekgym envs {task}` lists the options that it can be made with"
    return None

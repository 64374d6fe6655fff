"""A model as ``peekgym.tables`` gives it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Tables:
    """A task's model. ``outcomes`` holds it sparsely, and the properties spell it out. It is a model too."""

    states: list[Any]
    actions: list[Any]
    start: NDArray[np.float64]
    discount: float
    #: A record array with the fields state, action, next, probability, reward and ends.
    outcomes: NDArray[np.void]
    #: The action between looks, if there is one, and the time limit.
    idle: Any = None
    max_ticks: int = 200
    #: By state and action, or None if all are. The outcomes of an unavailable action are those of its stand-in.
    available: NDArray[np.bool_] | None = None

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

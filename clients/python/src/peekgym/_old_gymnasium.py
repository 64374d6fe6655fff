"""Stand-ins for what Gymnasium lacks before version 1.1. CleanRL, among others, pins 0.29.1."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.core import ActType, ObsType
from gymnasium.utils import seeding

from peekgym._remote import UNKNOWN_SEED
from peekgym.errors import Error

HAS_VECTORS = hasattr(gymnasium.vector, "AutoresetMode")
HAS_SEEDS = hasattr(gymnasium.Env, "np_random_seed")


class VectorEnv:
    def __init__(self, *_: Any, **__: Any) -> None:
        raise Error(
            f"peekgym's native vector environment needs Gymnasium 1.1 or later, and this is {gymnasium.__version__}; "
            "upgrade it, or put single environments in gymnasium.vector.SyncVectorEnv"
        )


class Env(gymnasium.Env[ObsType, ActType]):
    """It remembers its seed, as an environment of version 1 does."""

    _np_random_seed: int | None = None

    @property
    def np_random_seed(self) -> int:
        if self._np_random_seed is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random_seed

    @property
    def np_random(self) -> np.random.Generator:
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random = generator
        self._np_random_seed = UNKNOWN_SEED

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        if seed is not None:
            self._np_random, self._np_random_seed = seeding.np_random(seed)

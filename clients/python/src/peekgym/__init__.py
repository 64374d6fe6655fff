"""Gymnasium environments in which looking costs something. Importing this registers them as ``peekgym/ID``."""

import importlib.metadata
from typing import TYPE_CHECKING

from peekgym import _old_gymnasium
from peekgym._registry import register, register_local
from peekgym.env import Env
from peekgym.errors import ConnectionLost, Error, InvalidInput, ResetNeeded, Timeout
from peekgym.evaluation import evaluate
from peekgym.legacy import FourValueEnv
from peekgym.policy import Policy, load
from peekgym.solving import policy_value, solve, tables
from peekgym.sweeps import bench
from peekgym.tracing import record
from peekgym.training import train
from peekgym.wrapping import wrap

if TYPE_CHECKING or _old_gymnasium.HAS_VECTORS:
    from peekgym.vector import VectorEnv
else:
    from peekgym._old_gymnasium import VectorEnv

__all__ = [
    "ConnectionLost",
    "Env",
    "Error",
    "FourValueEnv",
    "InvalidInput",
    "Policy",
    "ResetNeeded",
    "Timeout",
    "VectorEnv",
    "bench",
    "evaluate",
    "load",
    "policy_value",
    "record",
    "register",
    "solve",
    "tables",
    "train",
    "wrap",
]
__version__ = importlib.metadata.version("peekgym")

register_local()

"""Gymnasium environments in which looking costs something. Importing this registers them as ``peekgym/ID``."""

import importlib.metadata

from peekgym._registry import register, register_local
from peekgym.env import Env
from peekgym.errors import ConnectionLost, Error, InvalidInput, ResetNeeded, Timeout
from peekgym.evaluation import evaluate
from peekgym.legacy import FourValueEnv
from peekgym.solving import policy_value, solve, tables
from peekgym.vector import VectorEnv

__all__ = [
    "ConnectionLost",
    "Env",
    "Error",
    "FourValueEnv",
    "InvalidInput",
    "ResetNeeded",
    "Timeout",
    "VectorEnv",
    "evaluate",
    "policy_value",
    "register",
    "solve",
    "tables",
]
__version__ = importlib.metadata.version("peekgym")

register_local()

"""Turns a model that was written in Python into what JSON can carry."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {k.item() if isinstance(k, np.generic) else k: plain(v) for k, v in value.items()}
    return value


def name(value: Any) -> str:
    return str(value)

"""A vector environment's ``info``, as ``SyncVectorEnv`` would merge those of single environments."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peekgym._batch import Batch


def of_lanes(batch: Batch, lanes: NDArray[Any]) -> dict[str, Any]:
    """Returns that of the lanes in a mask."""
    info: dict[str, Any] = {}
    if not lanes.any():
        return info
    for name, column in batch.info.items():
        info[name] = column.copy()
        info[name][~lanes] = 0
        info[f"_{name}"] = lanes.copy()
    return info


def with_endings(batch: Batch, ended: NDArray[Any], finals: Iterable[Any]) -> dict[str, Any]:
    """Returns that of a step which has reset some lanes, whose last observations are ``finals``."""
    last = np.full(len(ended), None, object)
    last[ended] = np.fromiter(finals, object)
    return {
        "final_obs": last,
        "_final_obs": ended.copy(),
        "final_info": of_lanes(batch, ended),
        "_final_info": ended.copy(),
        **of_lanes(batch, ~ended),
    }

"""The server's spaces and arrays, as Gymnasium's."""

from types import ModuleType
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from peekgym.errors import Error, refusal


def build(space: dict[str, Any], spaces: ModuleType = gymnasium.spaces) -> Any:
    low, high = (
        np.array([field.get(bound, absent) for field in space["fields"]], np.float32)
        for bound, absent in (("low", -np.inf), ("high", np.inf))
    )
    if space["kind"] == "box":
        return spaces.Box(low, high, dtype=np.float32)
    counts = high.astype(np.int64) + 1
    return spaces.Discrete(int(counts[0])) if space["kind"] == "discrete" else spaces.MultiDiscrete(counts)


def _bad(message: str) -> Error:
    return refusal("bad_action", message, "actions")


def conform(actions: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Converts actions to the wire's type, and refuses those that the conversion would disguise."""
    try:
        array = np.asarray(actions)
    except ValueError:
        raise _bad(f"an action must have shape {shape}, and this one's rows differ in length") from None
    if array.dtype.kind not in "biuf":
        raise _bad(f"an action must be numbers of shape {shape}, not {actions!r:.60}")
    if array.shape != shape:
        raise _bad(f"an action must have shape {shape}, not {array.shape}")
    if array.dtype.kind == "f" and dtype.kind == "i":
        # Only the server knows which lanes' actions count, so it is sent its mark for "not a whole number".
        whole = (array == np.floor(array)) & (np.abs(array) < 2**31)
        return np.where(whole, array.astype(np.float64), -(2.0**63)).astype(dtype)
    if array.dtype.kind == "f" and array.dtype.itemsize > dtype.itemsize:
        try:
            with np.errstate(over="raise"):
                return array.astype(dtype)
        except FloatingPointError:
            largest = np.finfo(dtype).max
            return np.where(np.isfinite(array), array.clip(-largest, largest), array).astype(dtype)
    return array.astype(dtype)

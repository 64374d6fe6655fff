"""The server's spaces and arrays, as Gymnasium's."""

from types import ModuleType
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from peekgym.errors import Error, InvalidInput, refusal


def bounds(space: dict[str, Any]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    low = np.array([field.get("low", -np.inf) for field in space["fields"]], np.float32)
    high = np.array([field.get("high", np.inf) for field in space["fields"]], np.float32)
    return low, high


def as_rows(observation: Any, space: dict[str, Any]) -> NDArray[np.float32]:
    """Returns an observation as a row, or a batch as a row for each."""
    try:
        rows = np.asarray(observation, np.float32)
    except (TypeError, ValueError):
        raise InvalidInput(f"an observation must be numbers, not {observation!r:.60}") from None
    if space["kind"] == "discrete":
        rows = rows[..., np.newaxis]
    width = len(space["fields"])
    if rows.ndim not in (1, 2) or rows.shape[-1] != width or not rows.size:
        wanted = "be one number" if space["kind"] == "discrete" else f"have {width} numbers"
        raise InvalidInput(
            f"an observation must {wanted}, or a batch one for each lane; this has shape {np.shape(observation)}"
        )
    return rows


def build(space: dict[str, Any], spaces: ModuleType = gymnasium.spaces) -> Any:
    low, high = bounds(space)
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

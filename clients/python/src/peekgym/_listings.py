"""What the servers have said of their tasks when they were registered."""

from typing import Any

BY_ID: dict[str, dict[str, Any]] = {}
METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 20}


def option_names(task: str) -> set[str]:
    return {option["name"] for option in BY_ID.get(task, {}).get("options", ())}


def metadata(task: str) -> dict[str, Any]:
    """Returns a new dictionary, since Gymnasium's wrappers write into it."""
    fps = BY_ID.get(task, {}).get("render_fps", METADATA["render_fps"])
    return {"render_modes": list(METADATA["render_modes"]), "render_fps": fps}

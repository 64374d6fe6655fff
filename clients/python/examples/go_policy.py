"""Plays a policy that Go trained, with NumPy alone.

peekgym train PendulumSkip-v0 --agent ppo --out skip.safetensors
python go_policy.py skip.safetensors
"""

import json
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

import peekgym

OLDEST = 32  # A policy sees no greater age than this.
Space = dict[str, Any]


class Policy:
    """A ppo or trpo policy, for any task and sensing."""

    def __init__(self, path: str) -> None:
        with safe_open(path, "numpy") as file:
            names, metadata = file.keys(), file.metadata()
            self.tensors = {name: file.get_tensor(name) for name in names}
        if metadata["agent"] not in ("ppo", "trpo"):
            raise ValueError(f"this plays ppo and trpo, not {metadata['agent']}: use peekgym eval --policy")
        self.task = metadata["task"]
        self.options = json.loads(metadata["options"])
        self.settings = json.loads(metadata["settings"])
        fit = json.loads(metadata["fit"])
        self.observation_space = fit["observation_space"]
        self.action_space = fit["action_space"]
        if self.settings["sample_looks"] and any(field.get("role") == "look" for field in self.action_space["fields"]):
            raise ValueError("with sample_looks the looks come from Go's random streams: use peekgym eval --policy")

    def reset(self) -> None:
        self.past: NDArray[np.float32] | None = None

    def __call__(self, observation: Any) -> Any:
        seen = encode(self.observation_space, np.atleast_1d(observation))
        if self.past is None:
            no_action = np.zeros_like(encode(self.action_space, [0] * len(self.action_space["fields"])))
            self.past = np.tile(np.concatenate([no_action, seen]), self.settings["history"])
        row = np.concatenate([seen, self.past])
        action = self.heads(self.network(row))
        self.past = np.concatenate([encode(self.action_space, action), row])[: len(self.past)]
        if self.action_space["kind"] == "discrete":
            return action[0]
        if self.options["flat_actions"]:
            return np.ravel_multi_index(action, [count(field) for field in self.action_space["fields"]])
        return action

    def network(self, row: NDArray[np.float32]) -> Any:
        x = (row - self.tensors["input.shift"]) * self.tensors["input.scale"]
        for layer in range(len(self.settings["hidden"]) + 1):
            x = np.tanh(x) if layer else x
            x = self.tensors[f"network.{2 * layer}.weight"] @ x + self.tensors[f"network.{2 * layer}.bias"]
        return x

    def heads(self, output: Any) -> list[Any]:
        """Takes the likeliest value of each field."""
        action = []
        for field in self.action_space["fields"]:
            low, high = field["low"], field["high"]
            if self.action_space["kind"] != "box" or field.get("role") == "ticks":
                width = count(field)
                action.append(low + int(np.argmax(output[:width])))
            elif field.get("role") == "look":
                width = 2
                action.append(high if output[1] > output[0] else low)
            else:
                width = 1
                action.append(np.interp(output[0], [-1, 1], [low, high]))
            output = output[width:]
        return action


def count(field: dict[str, Any]) -> int:
    return int(field["high"] - field["low"]) + 1


def encode(space: Space, values: Any) -> NDArray[np.float32]:
    """Returns an observation or an action as the network takes it."""
    row: list[float] = []
    for field, value in zip(space["fields"], values, strict=True):
        if space["kind"] != "box" and not field.get("role"):
            row.extend(np.arange(count(field)) == value)
        elif field.get("role") == "age":
            row.append(min(value, OLDEST))
        else:
            row.append(value)
    return np.array(row, np.float32)


if __name__ == "__main__":
    policy = Policy(sys.argv[1])
    print(peekgym.evaluate(policy, policy.task, episodes=100, name="numpy", **policy.options))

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


class Policy:
    """A ppo or trpo policy for a pendulum under full, noise or skip sensing."""

    def __init__(self, path: str) -> None:
        with safe_open(path, "numpy") as file:
            names, metadata = file.keys(), file.metadata()
            self.tensors = {name: file.get_tensor(name) for name in names}
        self.task, self.options = metadata["task"], json.loads(metadata["options"])
        self.settings, self.fields = (
            json.loads(metadata["settings"]),
            json.loads(metadata["fit"])["action_space"]["fields"],
        )

    def reset(self) -> None:
        self.past: NDArray[np.float32] | None = None

    def __call__(self, observation: NDArray[np.float32]) -> list[float]:
        seen = np.concatenate([observation[:3], observation[3:].clip(max=32)])  # It sees an age of at most 32.
        if self.past is None:
            self.past = np.tile(
                np.concatenate([np.zeros(len(self.fields), np.float32), seen]), self.settings["history"]
            )
        row = np.concatenate([seen, self.past])
        action = self.heads(self.network(row))
        self.past = np.concatenate([np.array(action, np.float32), row])[: len(self.past)]
        return action

    def network(self, row: NDArray[np.float32]) -> Any:
        x = (row - self.tensors["input.shift"]) * self.tensors["input.scale"]
        for layer in range(len(self.settings["hidden"]) + 1):
            x = np.tanh(x) if layer else x
            x = self.tensors[f"network.{2 * layer}.weight"] @ x + self.tensors[f"network.{2 * layer}.bias"]
        return x

    def heads(self, output: Any) -> list[float]:
        action = []
        for field in self.fields:
            if field.get("role") == "look":
                action.append(1.0 if output[1] > output[0] else -1.0)
                output = output[2:]
            else:
                action.append(float(np.interp(output[0], [-1, 1], [field["low"], field["high"]])))
                output = output[1:]
        return action


if __name__ == "__main__":
    policy = Policy(sys.argv[1])
    print(peekgym.evaluate(policy, policy.task, episodes=100, name="numpy", **policy.options))

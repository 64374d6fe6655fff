"""Reads a policy's weights with no peekgym, as for a port to a device. To play one, use ``peekgym.load``.

peekgym train Pendulum-v1 --agent ppo --out pendulum.safetensors
python read_weights.py pendulum.safetensors
"""

import sys

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file


def torque(weights: dict[str, NDArray[np.float32]], observation: NDArray[np.float32]) -> float:
    x = (observation - weights["input.shift"]) * weights["input.scale"]
    for layer in (0, 2):
        x = np.tanh(weights[f"network.{layer}.weight"] @ x + weights[f"network.{layer}.bias"])
    mean = weights["network.4.weight"] @ x + weights["network.4.bias"]
    return float(2 * np.clip(mean[0], -1, 1))


if __name__ == "__main__":
    print(torque(load_file(sys.argv[1]), np.array([1, 0, 0.1], np.float32)))

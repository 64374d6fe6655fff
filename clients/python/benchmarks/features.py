"""Times every task and sensing from Python, and the other things that a user can call."""

import contextlib
import subprocess
import sys
from collections import defaultdict
from typing import Any

import gymnasium as gym
import peers
from servers import as_json, serving
from timing import Call, race, table

import peekgym
from peekgym import _server

SIZES = [1, 100, 5000, 200000]
PLAIN = "peekgym/Pendulum-v1"
MODEL = {"states": 50, "actions": {"mix": {"transitions": [[0.02] * 50] * 50}, "stay": {}}}


def variants() -> dict[str, tuple[str, dict[str, Any]]]:
    names = [name for name in gym.registry if name.startswith("peekgym/") and not name.endswith("/Pendulum-v0")]
    found: dict[str, tuple[str, dict[str, Any]]] = {
        name.removeprefix("peekgym/"): (name, {"model": MODEL} if "Tabular" in name else {}) for name in names
    }
    for key, value in (("gust", 0.1), ("sensing", "interval"), ("sensing", "plan")):
        found[f"Pendulum-v1, {key}={value}"] = PLAIN, {key: value}
    return found | {f"Chain-v0, sensing={s}": ("peekgym/Chain-v0", {"sensing": s}) for s in ("skip", "plan")}


def tasks() -> None:
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    for lanes in SIZES:
        times = race(
            {label: peers.by_id(name, lanes, **options) for label, (name, options) in variants().items()}, 5, 0.06
        )
        for label, time in times.items():
            rows[label][f"{lanes:,}"] = time / times["Pendulum-v1"]
    del rows["Pendulum-v1"]
    table("a step ÷ Pendulum-v1's, by environments", [f"{lanes:,}" for lanes in SIZES], rows)


def frame(name: str) -> Call:
    env = gym.make(name, render_mode="rgb_array")
    env.reset(seed=0)
    for _ in range(100):
        env.step(env.action_space.sample())
    return env.render


def start_up() -> None:
    with gym.make(PLAIN) as env:
        env.reset()


def command(line: str) -> Call:
    return lambda: subprocess.run([_server.binary(), *line.split()], check=True, stdout=subprocess.DEVNULL)


def others() -> None:
    times = race({"start a server, reset, and stop it": start_up}, 3)
    with serving() as url, contextlib.ExitStack() as stack:
        calls = {
            "a frame of Gymnasium's pendulum": frame("Pendulum-v1"),
            "a frame of PendulumSkip-v0": frame("peekgym/PendulumSkip-v0"),
        }
        calls |= {f"a JSON step of {n:,} pendulums": as_json(stack, url, PLAIN, n, [0.5]) for n in (100, 5000)}
        calls["solve ChainInterval-v0, from Python"] = lambda: peekgym.solve("ChainInterval-v0")
        calls["evaluate a Python policy, 1,000 episodes"] = lambda: peekgym.evaluate(lambda _: 0, "Chain-v0")
        calls["import peekgym, with Gymnasium"] = lambda: subprocess.run(
            [sys.executable, "-c", "import peekgym"], check=True
        )
        for line in (
            "solve Chain-v0 -o length=10000 -o sensing=interval -o cost=1",
            "solve FrozenLake-v1 -o map_name=8x8 -o sensing=plan -o cost=0.01",
            "eval PendulumSkip-v0 --agent random --episodes 100000",
            "eval ChainInterval-v0 --agent gaussian-q",
        ):
            calls[f"peekgym {line}"] = command(line)
        times |= race(calls, 3)
    table("other calls", ["ms"], {name: {"ms": time / 1000} for name, time in times.items()})


if __name__ == "__main__":
    tasks()
    others()

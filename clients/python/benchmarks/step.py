"""Times Pendulum-v1's step through each library's public API, in one run."""

import sys
from collections import defaultdict

import peers
from timing import race, table

import peekgym  # noqa: F401 - registers the ids

SIZES = [1, 8, 64, 1024, 4096, 65536]


def main(sizes: list[int]) -> None:
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    for lanes in sizes:
        calls = {"peekgym": peers.by_id("peekgym/Pendulum-v1", lanes)}
        if lanes <= 1024:  # Its time only grows with the batch.
            calls["Gymnasium"] = peers.by_id("Pendulum-v1", lanes)
        calls |= {"EnvPool": peers.envpool(lanes, 0), "one thread": peers.envpool(lanes, 1)}
        calls |= {"NumPy": peers.numpy(lanes), "JAX": peers.jax(lanes)}
        times = race(calls)
        times["EnvPool"] = min(times["EnvPool"], times.pop("one thread"))
        ours, fastest = times["peekgym"], min(time for name, time in times.items() if name != "peekgym")
        times |= {"times the fastest peer": fastest / ours, "times EnvPool": times["EnvPool"] / ours}
        for name, value in times.items():
            rows[name][f"{lanes:,}"] = value
    table("µs per step, by environments", [f"{lanes:,}" for lanes in sizes], rows)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or SIZES)

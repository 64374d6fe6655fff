"""Times Pendulum-v1's step through each library's public API, in one run."""

import argparse
from collections import defaultdict
from typing import Any

import gymnasium as gym
import peers
from servers import serving
from timing import race, table

import peekgym  # noqa: F401 - registers the ids

NAME = "peekgym/Pendulum-v1"
OURS = ("peekgym", "peekgym by url")


def measure(lanes: int, url: str) -> dict[str, float]:
    calls = {OURS[0]: peers.by_id(NAME, lanes), OURS[1]: peers.by_id(NAME, lanes, url=url)}
    # Gymnasium's times only grow with the batch.
    if lanes <= 1024:
        calls["Gymnasium"] = peers.by_id("Pendulum-v1", lanes)
    if 1 < lanes <= 8:
        calls["Gymnasium, async"] = peers.vector(gym.make_vec("Pendulum-v1", lanes, "async", {"context": "spawn"}))
    calls |= {"EnvPool": peers.envpool(lanes, 0), "one thread": peers.envpool(lanes, 1)}
    calls |= {"NumPy": peers.numpy(lanes), "JAX": peers.jax(lanes)}
    times = race(calls)
    times["EnvPool"] = min(times["EnvPool"], times.pop("one thread"))
    return times


def draw(times: dict[int, dict[str, float]], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 4.2), layout="constrained")
    axes: Any = figure.subplots()
    looks = {OURS[0]: ("#0072b2", "o-"), OURS[1]: ("#56b4e9", "o--"), "NumPy": ("#e69f00", "s-")}
    looks |= {"JAX": ("#000000", "^-"), "EnvPool": ("#cc79a7", "D-"), "Gymnasium": ("#888888", "x-")}
    for name, (colour, style) in looks.items():
        sizes = [lanes for lanes in times if name in times[lanes]]
        axes.loglog(sizes, [times[lanes][name] for lanes in sizes], style, color=colour, label=name, markersize=4)
    axes.set(xlabel="environments", ylabel="µs for one call of step", title="Pendulum-v1 from Python: lower is better")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1, 3, 8, 64, 100, 1024, 4096, 5000, 65536, 200000])
    parser.add_argument("--plot", help="a PNG file to draw")
    arguments = parser.parse_args()
    with serving() as url:
        times = {lanes: measure(lanes, url) for lanes in arguments.sizes}
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    ratios: dict[str, dict[str, float]] = defaultdict(dict)
    for lanes, row in times.items():
        column, fastest = f"{lanes:,}", min(time for name, time in row.items() if name not in OURS)
        for name, time in row.items():
            rows[name][column] = time
        for name in OURS:
            ratios[f"fastest peer ÷ {name}"][column] = fastest / row[name]
        ratios["EnvPool ÷ peekgym"][column] = row["EnvPool"] / row[OURS[0]]
    table("µs a step, by environments", [f"{lanes:,}" for lanes in times], rows | ratios)
    if arguments.plot:
        draw(times, arguments.plot)


if __name__ == "__main__":
    main()

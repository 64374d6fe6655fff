"""Checks that polling for the other process does no harm when cores are scarce. It needs Linux."""

import os
import statistics
import subprocess
import sys
import time

import peers
from timing import table

import peekgym  # noqa: F401 - registers the ids

CORES = sorted(os.sched_getaffinity(0))[:2]


def client(cores: int) -> None:
    os.sched_setaffinity(0, CORES[:cores])  # Its server inherits this.
    step = peers.by_id("peekgym/Pendulum-v1", 8)
    print(flush=True)
    sys.stdin.readline()
    start, steps = time.perf_counter(), 0
    while time.perf_counter() < start + 0.7:
        step()
        steps += 1
    print(steps / (time.perf_counter() - start))


def microseconds(poll: str, clients: int, cores: int, busy: int) -> float:
    command, pipe = [sys.executable, __file__, str(cores)], subprocess.PIPE
    group = [
        subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | {"PEEKGYM_POLL": poll})
        for _ in range(clients)
    ]
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(busy)]
    try:
        for hog in hogs:
            os.sched_setaffinity(hog.pid, CORES)
        for process in group:
            assert process.stdout
            process.stdout.readline()
        for process in group:
            assert process.stdin
            os.write(process.stdin.fileno(), b"\n")
        return 1e6 / statistics.mean(float(process.communicate()[0]) for process in group)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def main() -> None:
    cases = {
        "two idle cores": (1, 2, 0),
        "one core busy": (1, 2, 1),
        "a single core": (1, 1, 0),
        "eight clients": (8, 2, 0),
    }
    rows = {}
    for name, case in cases.items():
        rounds = [(microseconds("1", *case), microseconds("0", *case)) for _ in range(5)]
        polling, blocking = (statistics.median(column) for column in zip(*rounds, strict=True))
        rows[name] = {"default": polling, "blocking reads": blocking, "ratio": polling / blocking}
    table("µs a step of 8 pendulums, with", ["default", "blocking reads", "ratio"], rows)


if __name__ == "__main__":
    client(int(sys.argv[1])) if len(sys.argv) > 1 else main()

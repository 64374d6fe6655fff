"""Times contestants in alternating rounds, so that a slow spell of the machine falls on all alike."""

import statistics
import time
from collections.abc import Callable, Mapping

Call = Callable[[], object]


def _seconds(call: Call, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return time.perf_counter() - start


def _count_for(call: Call, seconds: float) -> int:
    call()
    count = 1
    while (spent := _seconds(call, count)) < seconds / 4:
        count *= 2
    return max(1, round(count * seconds / spent))


def race(calls: Mapping[str, Call], rounds: int = 5, seconds: float = 0.2) -> dict[str, float]:
    """Returns each call's microseconds: the median, over rounds, of the round's mean."""
    counts = {name: _count_for(call, seconds) for name, call in calls.items()}
    samples: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            samples[name].append(_seconds(call, counts[name]) / counts[name] * 1e6)
    return {name: statistics.median(values) for name, values in samples.items()}


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table(title: str, columns: list[str], rows: Mapping[str, Mapping[str, float]]) -> None:
    """Prints a Markdown table. A row may leave columns out."""
    print(f"\n| {title} | " + " | ".join(columns) + " |\n|---|" + "---:|" * len(columns))
    for name, row in rows.items():
        print(f"| {name} | " + " | ".join(figure(row[c]) if c in row else "" for c in columns) + " |", flush=True)

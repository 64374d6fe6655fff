"""Evaluation of Python policies."""

import numpy as np
import pytest
from conftest import command, serving

import peekgym


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(("task", "sensing"), [("ChainInterval-v0", "interval"), ("FrozenLake-v1", "full")])
def test_evaluate_agrees_with_the_command(task, sensing, batched):
    limit = 1000  # Too far off to matter, so the optimum does not change with time.
    states = peekgym.solve(task).states
    table = np.array([[(state.controls or [0])[0], state.interval - 1] for state in states])
    table = table if sensing == "interval" else table[:, 0]
    ours = peekgym.evaluate(table.__getitem__, task, episodes=200, seed=7, batched=batched, max_ticks=limit)
    theirs = command("eval", task, "--agent", "optimal", "--episodes", 200, "--seed", 7, "-o", f"max_ticks={limit}")
    for measure in ("return", "task_return", "discounted_return", "cost", "looks"):
        assert ours[measure] == pytest.approx(theirs[measure])
    assert ours.optimum.gap.mean == pytest.approx(0, abs=1e-12)


def test_a_policy_with_memory_is_reset():
    class EveryFourth:
        def reset(self):
            self.tick = 0

        def __call__(self, _):
            self.tick += 1
            return [0, 1 if self.tick % 4 == 0 else -1]

    result = peekgym.evaluate(EveryFourth(), "PendulumSkip-v0", episodes=3, max_ticks=7)
    assert result.totals.looks == [1, 1, 1]
    assert result["return"].mean == pytest.approx(result.task_return.mean + 0.6)
    assert "optimum" not in result


def restart_and_wait(states):
    return np.stack([states == 4, np.full_like(states, 9)], axis=-1)


def test_more_episodes_than_a_message_holds():
    whole = peekgym.evaluate(restart_and_wait, "ChainInterval-v0", 40_000, batched=True)
    with serving("--max-message", "1") as (url, _):
        parts = peekgym.evaluate(restart_and_wait, "ChainInterval-v0", 40_000, batched=True, url=url)
    assert parts == whole


def test_an_exception_holds_the_finished_episodes():
    calls = iter(range(110))
    with pytest.raises(StopIteration) as stopped:
        peekgym.evaluate(lambda state: [state == 4, 9 + 0 * next(calls)], "ChainInterval-v0")
    whole = peekgym.evaluate(restart_and_wait, "ChainInterval-v0", 5)
    assert (stopped.value.evaluation.totals, stopped.value.evaluation.cost) == (whole.totals, whole.cost)


def test_episodes_outlive_their_server(tmp_path):
    with serving() as (url, process):
        calls = iter(range(200))

        def policy(state):
            if next(calls) == 70:
                process.kill()
                process.wait()
            return restart_and_wait(state)

        with pytest.raises(peekgym.ConnectionLost) as lost:
            peekgym.evaluate(policy, "ChainInterval-v0", url=url)
    lost.value.evaluation.save(tmp_path / "kept.json")
    (row,) = command("bench", "ChainInterval-v0", "--episodes", 3, "--include", tmp_path, "--out", tmp_path)["rows"]
    assert row["return"] == peekgym.evaluate(restart_and_wait, "ChainInterval-v0", 3)["return"]


def test_copies_of_an_evaluation_count_once(tmp_path):
    first, second = (peekgym.evaluate(restart_and_wait, "ChainInterval-v0", 5) for _ in range(2))
    for name, result in {"a": first, "copy": first, "b": second}.items():
        result.save(tmp_path / f"{name}.json")
    flags = ["--episodes", 5, "--include", tmp_path, "--include", tmp_path / "a.json", "--out", tmp_path / "out"]
    rows = command("bench", "ChainInterval-v0", "--agents", "clock, clock", *flags)["rows"]
    assert [(row["agent"], row["runs"]) for row in rows] == [("clock", 1), ("python", 2)]


def test_a_failed_save_leaves_nothing(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(OSError, match="folder"):
        peekgym.evaluate(restart_and_wait, "ChainInterval-v0", 2).save(tmp_path / "folder")
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]


def test_a_policy_may_answer_as_stable_baselines_does():
    result = peekgym.evaluate(lambda state: (restart_and_wait(state), None), "ChainInterval-v0", 5)
    assert result == peekgym.evaluate(restart_and_wait, "ChainInterval-v0", 5)

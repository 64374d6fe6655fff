"""Solvers, users' models and evaluation, from Python."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from conftest import PUMP, command

import peekgym

TABLE_2 = [("null", 11), ("null", 8), ("null", 5), ("null", 2), ("restart", 11)]


def test_solve():
    solution = peekgym.solve("peekgym/ChainInterval-v0")
    assert solution.start_value == solution["upper_bound"] == pytest.approx(-4.9845, abs=1e-4)
    assert [(state.actions[0], state.interval) for state in solution.states] == TABLE_2
    assert "monitoring interval  11" in str(solution)
    assert pickle.loads(pickle.dumps(solution)) == solution
    with pytest.raises(peekgym.InvalidInput, match="has no tables"):
        peekgym.solve("Pendulum-v1")


def test_policy_value():
    solution = peekgym.solve("ChainInterval-v0")
    for policy in (
        TABLE_2,
        dict(enumerate(TABLE_2)),
        np.array([[0, 11], [0, 8], [0, 5], [0, 2], [1, 11]]),
        solution.states,
    ):
        assert peekgym.policy_value("ChainInterval-v0", policy).start_value == pytest.approx(solution.start_value)
    clock = peekgym.policy_value("ChainInterval-v0", [[0] * 10] * 4 + [[1] + [0] * 9], sensing="plan")
    assert clock.start_value == pytest.approx(-5.818, abs=1e-4)
    with pytest.raises(peekgym.InvalidInput, match="in state 4 the policy looks after 33 ticks"):
        peekgym.policy_value("ChainInterval-v0", [*TABLE_2[:4], (1, 33)])


def test_the_tables_give_the_solvers_values():
    model = peekgym.tables(PUMP)
    values = np.zeros(len(model.states))
    for _ in range(2000):
        values = (model.rewards.T + model.discount * model.transitions @ values).max(axis=0)
    np.testing.assert_allclose([state.value for state in peekgym.solve(PUMP).states], values, atol=1e-8)


@pytest.mark.parametrize(
    "options", [{}, {"map_name": "8x8"}, {"is_slippery": False}, {"desc": ["SFH", "FSG"]}], ids=str
)
def test_the_lake_is_gymnasiums(options):
    theirs = gym.make("FrozenLake-v1", **options).unwrapped
    want = [(s, a, to, p, r, ends) for s in theirs.P for a in theirs.P[s] for p, to, r, ends in theirs.P[s][a]]
    for ours in (peekgym.tables("FrozenLake-v1", **options), peekgym.tables("Tabular-v0", model=theirs)):
        np.testing.assert_allclose(ours.outcomes.tolist(), want, rtol=1e-15)
        np.testing.assert_array_equal(ours.start, theirs.initial_state_distrib)
    assert peekgym.tables("FrozenLake-v1", desc=theirs.desc).states == list(theirs.P)


def test_toy_text_tables():
    cliff = gym.make("CliffWalking-v1" if "CliffWalking-v1" in gym.registry else "CliffWalking-v0")
    assert peekgym.solve("Tabular-v0", model=cliff).start_value == pytest.approx(-13)
    assert peekgym.solve("Tabular-v0", model=cliff.unwrapped.P).states[36].value == pytest.approx(-13)


def test_a_dict_keeps_its_order_and_its_names():
    actions = {
        "z🙂": {"transitions": np.full((2, 2), 0.5)},
        None: {"transitions": {np.int64(1): {"no": 1}}, "rewards": 1e-7},
    }
    model = peekgym.tables("Tabular-v0", model={"states": ["no", 1], "actions": actions})
    assert (model.states, model.actions) == (["no", "1"], ["z🙂", "null"])
    np.testing.assert_array_equal(model.transitions, [[[0.5, 0.5], [0.5, 0.5]], [[1, 0], [1, 0]]])
    assert model.rewards[0, 1] == 1e-7


def test_model_files(tmp_path):
    wide = tmp_path / "wide.yaml"
    wide.write_text(PUMP.read_text().replace("\n", "\r\n"), encoding="utf-16")
    assert peekgym.solve(str(wide)) == peekgym.solve(PUMP)
    wide.write_text(PUMP.read_text().replace("0.95", "0.85"))
    with pytest.raises(peekgym.InvalidInput, match=r'wide.yaml: line 10: action "pump": state "clean": .* sum to 0.9'):
        gym.make("peekgym/Tabular-v0", model=wide)
    with pytest.raises(FileNotFoundError):
        gym.make("peekgym/Tabular-v0", model="absent.yaml")


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(("task", "sensing"), [("ChainInterval-v0", "interval"), ("FrozenLake-v1", "full")])
def test_evaluate_agrees_with_the_command(task, sensing, batched):
    states = peekgym.solve(task).states
    table = np.array([[(state.controls or [0])[0], state.interval - 1] for state in states])
    table = table if sensing == "interval" else table[:, 0]
    ours = peekgym.evaluate(table.__getitem__, task, episodes=200, seed=7, batched=batched)
    theirs = command("eval", task, "--agent", "optimal", "--episodes", 200, "--seed", 7)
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

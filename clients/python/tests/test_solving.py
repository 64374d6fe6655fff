"""Solvers and users' models, from Python."""

import pickle
import time

import gymnasium as gym
import numpy as np
import pytest
from conftest import PUMP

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
        np.array([[0, 11], [0, 8], [0, 5], [0, 2], [1, 11]], np.float32),
        solution.states,
    ):
        assert peekgym.policy_value("ChainInterval-v0", policy).start_value == pytest.approx(solution.start_value)
    clock = peekgym.policy_value("ChainInterval-v0", [[0] * 10] * 4 + [[1] + [0] * 9], sensing="plan")
    assert clock.start_value == pytest.approx(-5.818, abs=1e-4)
    with pytest.raises(peekgym.InvalidInput, match="in state 4 the policy looks after 33 ticks"):
        peekgym.policy_value("ChainInterval-v0", [*TABLE_2[:4], (1, 33)], max_interval=32)


def test_a_policy_that_never_looks_again():
    solution = peekgym.solve("ChainInterval-v0", cost=100)
    assert [state.interval for state in solution.states] == [None] * 5
    for policy in (solution.states, [("null", None)] * 4 + [("restart", None)]):
        assert peekgym.policy_value("ChainInterval-v0", policy, cost=100).start_value == pytest.approx(-110.4238)


def test_names_that_are_numbers_are_not_positions():
    run = {"transitions": {2: {2: 0.9, 1: 0.1}, 1: {1: 0.8, 0: 0.2}}, "rewards": {2: 1, 1: 0.5}}
    mend = {"transitions": {1: 2, 0: 2}, "rewards": -2}
    for first, second in (("run", "mend"), (1, 2), (1, 0)):
        model = {"states": [2, 1, 0], "discount": 0.9, "actions": {first: run, second: mend}}
        value = peekgym.policy_value("Tabular-v0", {2: first, 1: first, 0: second}, model=model)
        assert value.start_value == value.values[0] == pytest.approx(7.57639)
    with pytest.raises(peekgym.InvalidInput, match="unknown action 0"):
        peekgym.policy_value("Tabular-v0", [0, 1, 2], model=model | {"actions": {1: run, 2: mend}})


def test_long_clocks_are_ruled_out_together_with_no_discount():
    taxi = gym.make(max(name for name in gym.registry if name.startswith("Taxi-")))
    began = time.monotonic()
    solution = peekgym.solve("Tabular-v0", model=taxi, sensing="interval", cost=0.1)
    assert time.monotonic() - began < 4, "range by range, it takes several hundred times the usual 0.03 s"
    assert solution.start_value == pytest.approx(7.364)
    assert solution.best_clock == {"period": 1, "start_value": pytest.approx(6.623)}


def test_a_time_limit_asks_for_a_horizon_only_if_it_is_given():
    lake = gym.make("FrozenLake-v1")
    assert peekgym.solve("Tabular-v0", model=lake).objective == "total"
    short = peekgym.solve("Tabular-v0", model=lake, max_ticks=100)
    assert (short.objective, short.start_value) == ("horizon", pytest.approx(0.7442, abs=1e-4))
    assert peekgym.evaluate(lambda _: 0, "Tabular-v0", episodes=2, model=lake).optimum.value == short.start_value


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


def test_an_endless_total_gives_way_to_the_average():
    options = {"sensing": "interval", "cost": 1, "discount": 1}
    solution = peekgym.solve("Chain-v0", **options)
    assert solution.objective == "average"
    assert solution.start_value == pytest.approx(-0.28331, abs=1e-5)
    assert solution.intervals.tolist() == [11, 7, 4, 2, 11]
    assert solution.expected.per == "tick"
    assert sum(use.uses for use in solution.expected.actions) == pytest.approx(1)
    assert peekgym.policy_value("Chain-v0", solution.states, **options).start_value == pytest.approx(
        solution.start_value
    )
    with pytest.raises(peekgym.Error, match="not finite"):
        peekgym.policy_value("Chain-v0", solution.states, objective="total", **options)


def test_a_large_plain_model_is_counted_on_request():
    assert peekgym.solve("Chain-v0", length=3000).expected is None
    assert peekgym.solve("Chain-v0", length=3000, expected=True).expected.per == "discounted"
    assert peekgym.solve("Chain-v0", expected=False).expected is None


@pytest.mark.parametrize("task", ["peekgym/ChainInterval-v0", "peekgym/ChainDrift-v0"])
def test_solve_draws_the_policy(task, tmp_path):
    solution = peekgym.solve(task, budget=0.1, picture=tmp_path / "policy.png")
    assert (tmp_path / "policy.png").read_bytes().startswith(b"\x89PNG")
    assert "picture" not in solution
    assert "value from the start" in str(solution)
    with pytest.raises(FileNotFoundError, match="absent"):
        peekgym.solve(task, picture=tmp_path / "absent" / "policy.png")

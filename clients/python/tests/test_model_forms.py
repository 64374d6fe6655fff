"""One model, in each of the forms in which people hold it."""

import collections
import enum
import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import peekgym
from peekgym._plain import plain

STATES = ["good", "worn", "broken"]
RUN = np.array([[0.75, 0.25, 0], [0, 0.5, 0.5], [0, 0, 1]])
MEND = np.array([[1.0, 0, 0]] * 3)
EARNED = np.array([2.0, 1, 0])
SHUFFLED = ["broken", "good", "worn"]


def machine(run=None, mend=None, **rest):
    actions = {
        "run": {"transitions": RUN, "rewards": EARNED} | (run or {}),
        "mend": {"transitions": MEND, "rewards": -3} | (mend or {}),
    }
    return {"states": STATES, "discount": 0.9, "actions": actions} | rest


def frame(matrix):
    return pd.DataFrame(matrix, STATES, STATES).loc[SHUFFLED, STATES[::-1]]


def tables(model):
    return peekgym.tables("Tabular-v0", model=model)


def values(model):
    return [state.value for state in peekgym.solve("Tabular-v0", model=model).states]


def iterated(rewards):
    """Value iteration, with rewards by action and state."""
    value = np.zeros(3)
    for _ in range(400):
        value = (np.array(rewards) + 0.9 * np.array([RUN, MEND]) @ value).max(axis=0)
    return pytest.approx(value)


@pytest.mark.parametrize(
    "run",
    [
        {"transitions": frame(RUN)},
        {"transitions": frame(RUN).drop("broken")},
        {"transitions": frame(RUN).astype("Float64")},
        {"transitions": sparse.csr_array(RUN)},
        {"transitions": sparse.csc_matrix(RUN)},
        {"transitions": sparse.coo_array(([0.5, 0.25, 0.25, 0.5, 0.5, 1], ([0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 2, 2])))},
        {"transitions": tuple(map(tuple, RUN))},
        {"transitions": [[Fraction(p) for p in row] for row in RUN]},
        {"transitions": [[Decimal(p) for p in row] for row in RUN]},
        {"transitions": [[f"{p:.0%}" for p in row] for row in RUN]},
        {"transitions": {state: frame(RUN).loc[state] for state in STATES}},
        {"rewards": pd.Series(EARNED, STATES)[SHUFFLED]},
        {"rewards": None, "costs": pd.Series({"worn": -1, "good": -2})},
        {"rewards": {"good": {"worn": 8}, "worn": 1}},
        {"rewards": frame([[0, 8, 99], [99, 2, 0], [99, 99, 0]])},
        {"rewards": sparse.csr_array([[0, 8, 0], [0, 2, 0], [0, 0, 0]])},
    ],
)
def test_every_form_gives_the_same_tables(run):
    model = tables(machine(run))
    np.testing.assert_array_equal(model.transitions, [RUN, MEND])
    np.testing.assert_array_equal(model.rewards.T, [EARNED, [-3] * 3])


def test_labels_give_the_states_and_the_start():
    model = machine({"transitions": frame(RUN), "rewards": 0}, start=pd.Series({"worn": 0.25, "good": 0.75}))
    del model["states"]
    assert tables(model).states == SHUFFLED
    assert tables(model).start.tolist() == [0, 0.75, 0.25]


@pytest.mark.parametrize(
    "mend",
    [
        {"only": "broken"},
        {"only": {"broken"}},
        {"only": ("broken",), "transitions": sparse.csr_array(MEND * [[0], [0], [1]])},
        {"only": ["broken"], "transitions": frame(MEND)},
        {"rewards": np.array([-np.inf, -np.inf, -3], np.float32)},
        {"rewards": {"good": float("-inf"), "worn": -np.inf, "broken": -3}},
        {"rewards": None, "costs": pd.Series([np.inf, Decimal("inf"), 3], STATES)},
    ],
)
def test_an_action_is_chosen_only_where_it_is_available(mend):
    worn_is_poor = {"rewards": [2, -5, 0]}
    assert values(machine(worn_is_poor, mend)) == iterated([[2, -5, 0], [-np.inf, -np.inf, -3]])
    assert values(machine(worn_is_poor)) == iterated([[2, -5, 0], [-3, -3, -3]])


def test_tuples_are_names_unless_they_are_rows():
    Cell = collections.namedtuple("Cell", "row column")
    east = {"transitions": {Cell(0, 0): (np.int64(0), 1), (0, 1): (0, 0.5, 0.5)}, "costs": 1, "only": {(0, 0), (0, 1)}}
    model = {
        "states": [(0, 0), (np.int64(0), np.int8(1)), Cell(1, 1)],
        "start": (0, 0),
        "terminal": (1, 1),
        "idle": ("go", 1),
        "actions": {("go", 1): east, "fly": {"transitions": {(0, 1): {(1, 1): 1}}, "costs": 9, "only": (0, 1)}},
    }
    assert (tables(model).states, tables(model).actions) == (["(0, 0)", "(0, 1)", "(1, 1)"], ["('go', 1)", "fly"])
    assert values(model) == pytest.approx([-3, -2, 0])
    policy = {(0, 0): "('go', 1)", (0, 1): "fly"}
    assert peekgym.policy_value("Tabular-v0", policy, model=model).start_value == pytest.approx(-10)
    with pytest.raises(peekgym.InvalidInput, match=r'start: unknown state "\(5, 5\)"'):
        tables(model | {"start": (5, 5)})


def test_enums_and_ranges_are_names():
    Light = enum.Enum("Light", "ON OFF")
    Move = enum.Enum("Move", "FLIP")
    flip = {"transitions": {Light.ON: Light.OFF}, "rewards": {Light.ON: 4}}
    model = {
        "states": Light,
        "start": Light.ON,
        "terminal": {Light.OFF},
        "idle": Move.FLIP,
        "actions": {Move.FLIP: flip},
    }
    assert peekgym.policy_value("Tabular-v0", {Light.ON: "Move.FLIP"}, model=model).start_value == 4
    counted = {"states": range(1, 4), "terminal": range(2, 4), "actions": {"go": {"transitions": {1: 3}, "rewards": 7}}}
    assert values(counted) == [7, 0, 0]


def test_fractions_are_not_rounded():
    third = Fraction(1, 3)
    assert tables(machine(start=[third] * 3)).start.tolist() == [1 / 3] * 3
    with pytest.raises(peekgym.InvalidInput, match=r"sum to 0\.99,"):
        tables(machine(start=[Fraction(33, 100)] * 3))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_zeros_are_not_sent(form):
    count = 500
    ring = np.roll(np.eye(count), 1, axis=1)
    model = {"states": count, "actions": {"go": {"transitions": form(ring)}}}
    assert len(json.dumps(plain(model))) < 20 * count
    np.testing.assert_array_equal(tables(model).transitions[0], ring)


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ({"transitions": frame(RUN).replace(0.25, np.nan)}, 'state "good": to "worn": the cell is NaN'),
        ({"transitions": frame(RUN).rename(index={"worn": "good"})}, 'duplicate label: state "good"'),
        ({"transitions": frame(RUN).rename(columns={"worn": "good"})}, 'duplicate label: state "good"'),
        ({"transitions": frame(RUN).rename(columns={"worn": "warn"})}, 'unknown state "warn"'),
        ({"transitions": pd.DataFrame(RUN)}, 'unknown state "0"'),
        ({"transitions": sparse.eye(4)}, r"shape \(4, 4\), and there are 3 states"),
        ({"transitions": sparse.csr_array(RUN * [[1], [0], [1]])}, 'state "worn": the probabilities sum to 0'),
        ({"transitions": np.diag([1, np.nan, 1])}, 'state "worn": to "worn": .* finite'),
        ({"rewards": pd.Series([1, None, 3], STATES)}, 'state "worn": the value is NaN'),
        ({"rewards": pd.Series([1, 2], ["good", "good"])}, 'duplicate label: state "good"'),
        ({"rewards": [0, np.inf, 0]}, 'state "worn": .* finite'),
        ({"rewards": {(0, 1): 1, "(0, 1)": 2}}, r'duplicate key "\(0, 1\)"'),
    ],
)
def test_an_error_names_the_action_and_the_state(run, cause):
    with pytest.raises(peekgym.InvalidInput, match=f'action "run": .*{cause}'):
        tables(machine(run))


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (machine(states=set(STATES)), "a set has none"),
        (machine({"transitions": sparse.eye(3)}, states=None), "needs the key states"),
        (machine(start=pd.Series({"new": 1})), 'start: unknown state "new"'),
        (machine(terminal=pd.Series({"broken": 1})), "terminal: its labels or its values"),
    ],
)
def test_states_are_not_guessed(model, cause):
    with pytest.raises(peekgym.InvalidInput, match=cause):
        tables(model)

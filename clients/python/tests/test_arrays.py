import copy
import pickle

import numpy as np
import pytest
from conftest import PUMP, command
from scipy import sparse

import peekgym


def random_model(seed, states=7, actions=3):
    random = np.random.default_rng(seed)
    p = random.random((actions, states, states)) * (random.random((actions, states, states)) < 0.4)
    p[:, np.arange(states), random.integers(states, size=states)] += 0.1
    return p / p.sum(axis=2, keepdims=True), random.normal(size=(states, actions))


def written(p, r):
    actions = {a: {"transitions": p[a].tolist(), "rewards": r[:, a].tolist()} for a in range(len(p))}
    return {"states": p.shape[1], "actions": actions}


def unsorted(matrix):
    """Its rows run backwards, and hold zeros and repeats."""
    states = len(matrix)
    data = np.tile(matrix[:, ::-1] / 2, 2).ravel()
    columns = np.tile(np.arange(states)[::-1], 2 * states)
    return sparse.csr_matrix((data, columns, np.arange(states + 1) * 2 * states), shape=matrix.shape)


def forms(p, r):
    by_outcome = np.broadcast_to(r.T[:, :, None], p.shape)
    objects = np.empty(len(p), object)
    objects[:] = [sparse.csr_matrix(matrix) for matrix in p]
    return {
        "dense": (p, r),
        "lists": (p.tolist(), r.tolist()),
        "views": (np.ascontiguousarray(p.transpose(1, 0, 2)).transpose(1, 0, 2), np.asfortranarray(r)),
        "by outcome": [p, by_outcome],
        "objects": (objects, [sparse.csr_matrix(matrix) for matrix in by_outcome]),
        "coo": ([sparse.coo_array(matrix) for matrix in p], r),
        "unsorted": ([unsorted(matrix) for matrix in p], r),
        "dict": {"P": p, "R": r, "start": 0},
        "tables": peekgym.tables(written(p, r)),
    }


@pytest.mark.parametrize("sensing", ["full", "interval"])
@pytest.mark.parametrize("seed", range(3))
def test_every_form_gives_one_answer(seed, sensing, where):
    p, r = random_model(seed)
    options = {"discount": 0.9, "sensing": sensing, "cost": 0.1} | where
    want = peekgym.solve(written(p, r), **options)
    for name, model in forms(p, r).items():
        got = peekgym.solve(model, **options)
        np.testing.assert_allclose(got.values, want.values, rtol=1e-10, err_msg=name)
        assert (got.policy.tolist(), got.intervals.tolist()) == (want.policy.tolist(), want.intervals.tolist())


def test_a_seed_plays_one_episode_whatever_the_form():
    p, r = random_model(4)
    want = peekgym.record(lambda state: state % 3, written(p, r), 3)["truth"]
    for name, model in forms(p, r).items():
        if name != "unsorted":
            np.testing.assert_array_equal(peekgym.record(lambda state: state % 3, model, 3)["truth"], want, name)


@pytest.mark.parametrize("task", ["ChainInterval-v0", "FrozenLake-v1", PUMP])
def test_the_tables_of_a_task_are_a_model_of_it(task):
    options = {"sensing": "interval", "cost": 0.05, "fee_timing": "look"}
    want, got = peekgym.solve(task, **options), peekgym.solve(peekgym.tables(task), **options)
    assert [(s.state, s.actions, s.interval) for s in got.states] == [
        (s.state, s.actions, s.interval) for s in want.states
    ]
    np.testing.assert_allclose(got.values, want.values, rtol=1e-10)


def test_the_rest_of_a_model_goes_beside_its_arrays():
    p = np.array([[[0.5, 0.5, 0], [0, 0.333, 0.666], [0, 0, 0]], [[0, 0, 0], [1, 0, 0], [0, 0, 1]]], np.float32)
    model = {"P": p, "R": [[1, -np.inf], [2, -1], [0, 0]], "states": ["new", "worn", "dead"], "actions": ["run", "fix"]}
    model |= {"start": {"worn": 1}, "terminal": {"dead": -30}, "discount": 0.5, "idle": "run"}
    solution = peekgym.solve(model)
    # new = 1 + (new + worn) / 4, and worn = -1 + new / 2.
    np.testing.assert_allclose(solution.values, [1.2, -0.4, 0])
    assert [state.actions for state in solution.states] == [["run"], ["fix"], []]
    assert (solution.policy.tolist(), solution.start_value) == ([0, 1, -1], pytest.approx(-0.4))
    assert peekgym.solve(peekgym.tables(model)).start_value == pytest.approx(-0.4)
    assert peekgym.tables(model).available.tolist() == [[True, False], [True, True], [True, True]]
    with pytest.raises(peekgym.InvalidInput, match="available only in some states"):
        peekgym.solve(model, sensing="skip")


def changed(array, place, value):
    array = array.copy()
    array[place] = value
    return array


P, R = random_model(0)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ((P.transpose(1, 0, 2), R), r"shape \(actions, states, states\).*transpose\(1, 0, 2\)"),
        ((P[0], R), r"this has shape \(7, 7\)"),
        ((P, R.T), r"R has shape \(3, 7\).*\(7,\).*\(7, 3\).*\(3, 7, 7\)"),
        ((changed(P, (1, 2), P[1, 2] * 0.9), R), 'action "1": state "2": the probabilities sum to 0.9'),
        ((changed(P, (2, 3, 0), np.nan), R), 'action "2": state "3": the probability NaN'),
        ((changed(P, (2, 3, 0), -0.5), R), 'action "2": state "3": the probability -0.5'),
        ((P, changed(R, (4, 1), np.inf)), 'action "1": state "4": a reward must be'),
        ((P, changed(R, 5, -np.inf)), 'state "5" has no available action'),
        ((P.astype(complex), R), "real numbers"),
        ({"P": P}, "has the keys P and R"),
        ({"P": P, "R": R, "gamma": 0.9}, "may have states"),
        ({"P": P, "R": R, "start": 7}, "unknown state 7"),
        ({"P": P, "R": R, "start": [0.5, 0.5]}, r"shape \(7,\)"),
        ({"P": P, "R": R, "terminal": [1]}, 'action "0": state "1": it is terminal'),
        ({"P": P, "R": R, "states": "abc"}, "a name of its own"),
        ({"P": P, "R": R, "discount": 2}, "discount must be"),
    ],
)
def test_an_error_says_where_and_why(model, words):
    with pytest.raises(peekgym.InvalidInput, match=words):
        peekgym.solve(model)


def test_an_environment_keeps_the_arrays_that_it_was_made_with(tmp_path):
    p, r = random_model(1)
    policy = peekgym.train((p, r), "optimal", discount=0.9)
    policy.save(tmp_path / "policy")
    assert command("eval", "--policy", tmp_path / "policy", "--episodes", 5)["optimum"]["gap"]["mean"] == 0
    with peekgym.Env((p, r)) as env:
        env.reset(seed=0)
        r[:] = 0
        with pickle.loads(pickle.dumps(env)) as other:
            assert other.step(1) == env.step(1)


@pytest.mark.parametrize(("discount", "reach"), [(0.5, 3000), (0.999, 3000), (0.99, 4)])
def test_a_large_model_meets_bellmans_equation(discount, reach):
    states = 3000
    random = np.random.default_rng(0)
    rows = np.repeat(np.arange(states), 4)
    p = []
    for _ in range(3):
        columns = (rows + random.integers(reach, size=len(rows))) % states
        p.append(sparse.csr_array((random.dirichlet(np.ones(4), states).ravel(), (rows, columns)), (states, states)))
    r = random.random((states, 3))
    solution = peekgym.solve((p, r), discount=discount)
    q = r + discount * np.stack([matrix @ solution.values for matrix in p], axis=1)
    allowed = 1e-9 * (1 - discount) * solution.values.max()
    np.testing.assert_allclose(q.max(axis=1), solution.values, rtol=0, atol=allowed)
    np.testing.assert_allclose(q[np.arange(states), solution.policy], solution.values, rtol=0, atol=allowed)
    assert solution.optimal
    assert len(str(solution).splitlines()) < 30
    assert copy.deepcopy(solution).states[17] == {
        "state": 17,
        "actions": [solution.policy[17]],
        "controls": [solution.policy[17]],
        "interval": 1,
        "value": solution.values[17],
    }


def test_terminal_states_may_drain_into_another():
    p = np.zeros((1, 4, 4))
    p[0, 0, :3] = 0.5, 0.375, 0.125
    p[0, 1:, 3] = 1
    r = np.zeros_like(p)
    r[0, :, 1] = 1
    by_action = {"states": 4, "actions": {"go": {"transitions": p[0], "rewards": r[0]}}}
    for model in ({"P": p, "R": r}, by_action):
        assert peekgym.solve(model | {"terminal": [1, 2, 3]}).start_value == pytest.approx(0.75)
        with pytest.raises(peekgym.Error, match='can never move to "3"'):
            peekgym.solve(model | {"terminal": {1: 0, 2: 0, 3: 5}})

"""Times solving, from arrays to values, beside QuantEcon and mdpsolver. Each builds its model anew on every call."""

import functools
import importlib.resources
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import mdpsolver
import numpy as np
import quantecon
from numpy.typing import NDArray
from scipy import sparse
from timing import Call, race, table

import peekgym
from peekgym import _server

ACTIONS, SUCCESSORS, DISCOUNT, ACCURACY = 4, 5, 0.99, 1e-8


def random_model(states: int, reach: int) -> tuple[list[Any], NDArray[np.float64]]:
    """Each state leads to some within reach of it, counted from the one before."""
    random = np.random.default_rng(states)
    rows = np.repeat(np.arange(states), SUCCESSORS)
    p = []
    for _ in range(ACTIONS):
        columns = (rows - 1 + random.integers(reach, size=len(rows))) % states
        chances = random.dirichlet(np.ones(SUCCESSORS), states).ravel()
        p.append(sparse.csr_matrix((chances, (rows, columns)), (states, states)))
    return p, random.random((states, ACTIONS))


def contestants(p: list[Any], r: NDArray[np.float64]) -> dict[str, Call]:
    """Each is given the model in the form that it likes best."""
    states = len(r)
    pairs = sparse.vstack(p).tocsr()[np.arange(ACTIONS * states).reshape(ACTIONS, states).T.ravel()]
    indices = np.repeat(np.arange(states), ACTIONS), np.tile(np.arange(ACTIONS), states)

    def by_state(values: Any) -> list[Any]:
        rows = [row.tolist() for row in np.split(values, pairs.indptr[1:-1])]
        return [rows[state * ACTIONS : (state + 1) * ACTIONS] for state in range(states)]

    lists = {"rewards": r.tolist(), "tranMatProbs": by_state(pairs.data), "tranMatColumns": by_state(pairs.indices)}

    def with_quantecon() -> Any:
        problem = quantecon.markov.DiscreteDP(r.ravel(), pairs, DISCOUNT, *indices)
        return problem.solve("modified_policy_iteration", epsilon=ACCURACY).v

    def with_mdpsolver() -> Any:
        model = mdpsolver.model()
        model.mdp(discount=DISCOUNT, **lists)
        model.solve(tolerance=ACCURACY)
        return model.getValueVector()

    def ours() -> Any:
        return peekgym.solve((p, r), discount=DISCOUNT).values

    np.testing.assert_allclose(ours(), with_quantecon(), rtol=0, atol=ACCURACY)
    return {"peekgym": ours, "QuantEcon": with_quantecon, "mdpsolver": with_mdpsolver}


def milliseconds(calls: dict[str, Call], rounds: int = 5) -> dict[str, float]:
    return {name: time / 1000 for name, time in race(calls, rounds).items()}


def beside_peers() -> None:
    rows = {}
    for states in (5_000, 50_000, 500_000):
        times = milliseconds(contestants(*random_model(states, states)), rounds=5 if states < 500_000 else 3)
        rows[f"{states:,} states"] = times | {
            "fastest peer ÷ peekgym": min(times["QuantEcon"], times["mdpsolver"]) / times["peekgym"]
        }
    table("ms to solve a random model", list(rows["5,000 states"]), rows)


def drifting() -> None:
    models = {"random": random_model(10_000, 10_000), "ring": random_model(10_000, 5)}
    cases: dict[str, dict[str, Any]] = {
        "full": {},
        "interval up to 32": {"sensing": "interval", "cost": 0.1, "max_interval": 32},
        "interval": {"sensing": "interval", "cost": 0.1},
    }
    rows = {}
    for name, options in cases.items():
        calls: dict[str, Call] = {
            kind: functools.partial(peekgym.solve, {"P": p, "R": r, "idle": 0}, discount=0.999, **options)
            for kind, (p, r) in models.items()
        }
        rows[name] = milliseconds(calls, rounds=1)
    table("ms for 10,000 states at discount 0.999", list(models), rows)


def sepsis() -> dict[str, Call]:
    with importlib.resources.as_file(importlib.resources.files("icu_sepsis") / "envs/assets/dynamics.npz") as path:
        arrays = dict(np.load(path))
    model = {"P": arrays["tx_mat"].transpose(1, 0, 2), "R": arrays["r_mat"].transpose(1, 0, 2), "start": arrays["d_0"]}
    model["terminal"] = [713, 714, 715]
    return {
        "icu-sepsis": functools.partial(peekgym.solve, model),
        "icu-sepsis, interval up to 32": functools.partial(
            peekgym.solve, model, sensing="interval", cost=0.01, max_interval=32
        ),
    }


def json_file(folder: str) -> dict[str, Call]:
    p, r = random_model(50_000, 50_000)
    actions = {}
    for action, matrix in enumerate(p):
        rows = zip(
            np.split(matrix.indices, matrix.indptr[1:-1]),
            np.split(matrix.data.round(9), matrix.indptr[1:-1]),
            strict=True,
        )
        transitions = {
            state: dict(zip(to.tolist(), chances.tolist(), strict=True)) for state, (to, chances) in enumerate(rows)
        }
        actions[action] = {"transitions": transitions, "rewards": r[:, action].round(6).tolist()}
    path = Path(folder, "model.json")
    path.write_text(json.dumps({"states": len(r), "discount": DISCOUNT, "actions": actions}, separators=(",", ":")))
    solve = functools.partial(subprocess.run, [_server.binary(), "solve", str(path)], check=True, capture_output=True)
    return {f"peekgym solve, a JSON file of {path.stat().st_size / 1e6:.0f} MB": solve}


if __name__ == "__main__":
    beside_peers()
    with tempfile.TemporaryDirectory() as scratch:
        others = milliseconds(sepsis() | json_file(scratch), rounds=3)
    table("other models", ["ms"], {name: {"ms": time} for name, time in others.items()})
    drifting()

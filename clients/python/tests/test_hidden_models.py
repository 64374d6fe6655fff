"""Models with sensors and regimes, and noise on a discrete state."""

import enum

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, assert_same
from gymnasium.utils.env_checker import check_env

import peekgym

FILTER = ROOT / "docs/models/filter.yaml"
BELT = ROOT / "docs/models/belt.yaml"
STATES = ["good", "worn"]
P = np.array([[[0.75, 0.25], [0, 1]], [[1, 0], [1, 0]]])
R = np.array([[1, -3], [-1, -3]])
READINGS = {"good": {"quiet": 0.75, "loud": 0.25}, "worn": {"quiet": 0.5, "loud": 0.5}}


class Sound(enum.Enum):
    QUIET = 1
    LOUD = 2


def pump(**more):
    actions = {name: {"transitions": P[a], "rewards": R[:, a]} for a, name in enumerate(["run", "repair"])}
    return {"states": STATES, "actions": actions} | more


def played(model):
    with gym.make("peekgym/Tabular-v0", model=model) as env:
        env.action_space.seed(0)
        return [env.reset(seed=1), *(env.step(env.action_space.sample()) for _ in range(60))]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("model", "options"),
    [
        (FILTER, {}),
        (FILTER, {"sensors": {"pressure": 1}, "show_age": False}),
        (FILTER, {"loss": 0.2, "delay": 1, "max_looks": 3, "flat_actions": True}),
        (BELT, {"sensing": "select"}),
        (BELT, {"sensing": "noise", "max_looks": 1.6}),
    ],
)
def test_check_env(model, options):
    with gym.make("peekgym/Tabular-v0", model=model, render_mode="rgb_array", **options) as env:
        check_env(env.unwrapped)


def test_a_sensor_keeps_its_last_reading_and_is_paid_for():
    with gym.make("peekgym/Tabular-v0", model=FILTER) as env:
        assert env.reset(seed=0)[0].tolist() == [2, 3, 0, 0]
        observation, reward, _, _, info = env.step([1, 0, 1])
        assert (observation.tolist(), reward, info["bought"].tolist()) == ([2, 0, 1, 0], -13.5, [False, True])
        assert env.step([1, 0, 0])[0].tolist() == [2, 0, 2, 1]


@pytest.mark.parametrize(
    "readings",
    [
        pd.DataFrame(READINGS).T,
        {state: pd.Series(row) for state, row in READINGS.items()},
        {state: dict(zip(Sound, row.values(), strict=True)) for state, row in READINGS.items()},
        np.array([[0.75, 0.25], [0.5, 0.5]], np.float32),
    ],
)
def test_every_form_of_readings_plays_alike(readings):
    want = played(pump(sensors={"ear": {"cost": 0.5, "readings": READINGS}, "eye": {"cost": 2}}))
    sensors = {"ear": {"cost": np.float32(0.5), "readings": readings}, "eye": 2}
    assert_same(played(pump(sensors=sensors)), want)
    assert_same(played({"P": P, "R": R, "states": STATES, "sensors": sensors}), want)


def test_a_regime_takes_the_forms_of_an_action():
    harsh = {"good": {"good": 0.25, "worn": 0.75}}

    def model(transitions, following):
        return pump(regimes={"mild": {"next": following}, "harsh": {"actions": {"run": {"transitions": transitions}}}})

    want = played(model(harsh, {"mild": 0.5, "harsh": 0.5}))
    assert_same(played(model(pd.DataFrame(harsh).T, pd.Series({"harsh": 0.5, "mild": 0.5}))), want)
    assert_same(played(model(np.array([[0.25, 0.75], [0, 1]]), np.array([0.5, 0.5]))), want)


def test_a_trace_has_the_regime_and_the_sample_has_not():
    trace = peekgym.record(lambda _: [0, 9], "ChainDrift-v0", episodes=2, seed=0)
    assert set(trace["truth"][:, 1]) == {0, 1}
    assert trace["sample"].shape == (2000, 1)


@pytest.mark.parametrize("model", [FILTER, BELT])
def test_tables_that_would_mislead_are_refused(model):
    with pytest.raises(peekgym.InvalidInput, match=r"has (sensors|regimes)"):
        peekgym.tables(model)


def test_noise_draws_a_wrapped_discrete_state_evenly():
    # Up never moves from the lake's first cell.
    with peekgym.wrap(gym.make("FrozenLake-v1", is_slippery=False, max_episode_steps=2000), sensing="noise") as env:
        env.reset(seed=0)
        seen = [env.step([3, 2])[0] for _ in range(1000)]
    assert set(seen) == set(range(16))
    assert seen.count(0) / 1000 == pytest.approx(0.5 + 0.5 / 16, abs=0.06)

"""A Gymnasium environment as a model: its table is used only where it describes how the environment plays."""

import inspect

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv, TaxiEnv
from limits import steps_of

import peekgym


def lake(**options):
    return gym.make("FrozenLake-v1", is_slippery=False, **options)


def value(model):
    return peekgym.solve("Tabular-v0", model=model, discount=0.5).start_value


BARE = 0.5**5  # The goal is six moves away.


class Scaled(gym.RewardWrapper):
    def reward(self, reward):
        return 100 * reward


class SharesTheTable(Scaled):
    def __init__(self, env):
        super().__init__(env)
        self.P = env.unwrapped.P


class HasATable(Scaled):
    def __init__(self, env):
        super().__init__(env)
        self.P = {
            state: {action: [(p, to, 100 * r, ends) for p, to, r, ends in row] for action, row in rows.items()}
            for state, rows in env.unwrapped.P.items()
        }


class StartsLate(gym.Wrapper):
    def reset(self, **keywords):
        _, info = super().reset(**keywords)
        self.unwrapped.s = 14
        return 14, info


class ShapedLake(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward - 1, *rest


@pytest.mark.parametrize(
    ("wrap", "cause"),
    [
        (lambda env: wrappers.TransformReward(env, lambda r: 100 * r), "TransformReward may change rewards"),
        (lambda env: wrappers.RecordEpisodeStatistics(Scaled(env)), "Scaled may change"),
        (lambda env: wrappers.StickyAction(env, 0.5), "StickyAction may change"),
        (wrappers.FlattenObservation, "FlattenObservation may change"),
        (SharesTheTable, "SharesTheTable may change"),
        (lambda env: Scaled(HasATable(env)), "Scaled may change"),
        (StartsLate, "StartsLate may change how episodes start"),
        (lambda _: ShapedLake(), "ShapedLake may change"),
        (lambda _: gym.make("CartPole-v1"), "no table P"),
    ],
)
def test_what_the_table_does_not_describe_is_refused(wrap, cause):
    with pytest.raises(peekgym.InvalidInput, match=cause):
        value(wrap(lake()))


@pytest.mark.skipif("fickle_passenger" not in inspect.signature(TaxiEnv).parameters, reason="an older Gymnasium")
def test_a_fickle_passenger_is_refused():
    assert len(peekgym.tables("Tabular-v0", model=TaxiEnv()).states) == 500
    with pytest.raises(peekgym.InvalidInput, match="fickle_passenger"):
        value(TaxiEnv(fickle_passenger=True))


def test_harmless_wrappers_pass(tmp_path):
    recorded = wrappers.RecordVideo(lake(render_mode="rgb_array"), str(tmp_path / "videos"))
    for env in (lake(render_mode="rgb_array_list"), wrappers.RecordEpisodeStatistics(recorded), gym.Wrapper(lake())):
        assert value(env) == pytest.approx(BARE)


def test_the_outermost_table_and_start_are_used():
    assert value(wrappers.RecordEpisodeStatistics(HasATable(lake()))) == pytest.approx(100 * BARE)
    late = StartsLate(lake())
    late.initial_state_distrib = np.eye(16)[14]
    assert value(late) == pytest.approx(1)


def test_an_unknown_start_is_refused():
    env = lake()
    del env.unwrapped.initial_state_distrib
    with pytest.raises(peekgym.InvalidInput, match="where it starts"):
        value(env)


@pytest.mark.parametrize("limit", [100, 230])
def test_its_time_limit_is_the_default(limit):
    model = lake(max_episode_steps=limit)
    assert peekgym.evaluate(lambda _: 0, "Tabular-v0", episodes=2, model=model).looks.mean == limit
    for make in (gym.make, gym.make_vec, peekgym.Env):
        assert steps_of(make("peekgym/Tabular-v0", model=model), 0) == limit
        assert steps_of(make("peekgym/Tabular-v0", model=model, sensing="interval"), [0, 1]) == limit / 2
        assert steps_of(make("peekgym/Tabular-v0", model=model, max_ticks=240), 0) == 240
        assert steps_of(make("peekgym/Tabular-v0", model=model, max_episode_steps=240), 0) == 240

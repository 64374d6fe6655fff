"""A .pomdp file as a task."""

import collections

import gymnasium as gym
import numpy as np
import pytest
from conftest import ROOT, assert_same, command
from gymnasium.utils.env_checker import check_env

import peekgym

VALVE = ROOT / "docs/models/valve.pomdp"
SOUND, WORN = 0, 1
RUN, TEST, REPLACE = 0, 1, 2
QUIET, RATTLE, NOTHING_YET = 0, 1, 2


@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_it(where):
    with gym.make("peekgym/Tabular-v0", model=VALVE, **where) as env:
        check_env(env.unwrapped)
        assert (env.action_space, env.observation_space) == (gym.spaces.Discrete(3), gym.spaces.Discrete(3))
        assert env.reset(seed=0)[0] == NOTHING_YET


def test_rewards_and_signals_are_the_files_own():
    random = np.random.default_rng(0)
    trace = peekgym.record(lambda _: random.choice(3, p=[0.8, 0.15, 0.05]), VALVE, episodes=50)
    signals, after = trace["truth"].T
    before = np.where(trace["tick"] == 1, SOUND, np.roll(after, 1))
    actions = trace["control"].ravel()
    paid = collections.defaultdict(set)
    for action, state, signal, reward in zip(actions, before, signals, trace["task_reward"], strict=True):
        paid[action, state, signal].add(reward)
    assert paid == {
        (RUN, SOUND, QUIET): {2},
        (RUN, SOUND, RATTLE): {2},
        (RUN, WORN, QUIET): {-1},
        (RUN, WORN, RATTLE): {-3},
        **{(TEST, state, signal): {-0.5} for state in (SOUND, WORN) for signal in (QUIET, RATTLE)},
        **{(REPLACE, state, QUIET): {-8} for state in (SOUND, WORN)},
    }
    np.testing.assert_array_equal(trace["observation"].ravel(), signals)
    for action, state, chance in [(RUN, SOUND, 0.3), (RUN, WORN, 0.5), (TEST, SOUND, 0.05), (TEST, WORN, 0.9)]:
        assert signals[(actions == action) & (after == state)].mean() == pytest.approx(chance, abs=0.04)


def test_each_way_to_give_it_plays_alike(tmp_path, url):
    def play(model, **where):
        envs = gym.make_vec("peekgym/Tabular-v0", num_envs=4, model=model, **where)
        envs.reset(seed=0)
        steps = [envs.step(np.zeros(4, int))[:2] for _ in range(30)]
        envs.close()
        return steps

    renamed = tmp_path / "valve.txt"
    renamed.write_bytes(VALVE.read_bytes())
    expected = play(VALVE)
    for model in (str(VALVE), VALVE.read_text(), renamed):
        assert_same(play(model), expected)
    assert_same(play(VALVE, url=url), expected)


def test_a_policy_learns_and_remembers_its_model(tmp_path, url):
    model, saved = tmp_path / "VALVE.POMDP", tmp_path / "valve.safetensors"
    model.write_bytes(VALVE.read_bytes())
    policy = peekgym.train(str(model), "ppo", steps=50_000)
    policy.save(saved)
    ours = peekgym.evaluate(policy, str(model), episodes=200).discounted_return.mean
    assert ours > command("eval", model, "--agent", "random", "--episodes", 200)["discounted_return"]["mean"] + 30
    model.unlink()
    for where in ([], ["--url", url]):
        theirs = command("eval", "--policy", saved, "--episodes", 200, *where)
        assert theirs["discounted_return"]["mean"] == pytest.approx(ours)


def test_a_fault_names_the_file_and_the_line(tmp_path):
    model = tmp_path / "valve.pomdp"
    model.write_text(VALVE.read_text().replace("O: run : worn", "O: run : wron"))
    with pytest.raises(peekgym.InvalidInput, match=r'valve\.pomdp: line 16: unknown state "wron"; did you mean "worn"'):
        gym.make("peekgym/Tabular-v0", model=model)

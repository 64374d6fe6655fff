"""Every limit that is given is obeyed, and a default never cuts one."""

import copy
import functools
import pickle

import gymnasium as gym
import pytest
from conftest import IDS, PUMP, assert_same
from gymnasium.envs.registration import EnvSpec
from gymnasium.wrappers import TimeLimit
from limits import LONGEST, PLAYS, assert_obeys_limits, steps_of

import peekgym

CHAIN = "peekgym/Chain-v0"
make = functools.partial(gym.make, CHAIN)
make_vec = functools.partial(gym.make_vec, CHAIN, 2)


@pytest.fixture(autouse=True, scope="module")
def _one_server():
    with make():
        yield


def spec_of(env):
    env.close()
    return env.spec


def through_json(env):
    return EnvSpec.from_json(spec_of(env).to_json())


WAYS = {
    "make": make,
    "make_vec": make_vec,
    "sync": functools.partial(make_vec, "sync"),
    "Env": functools.partial(peekgym.Env, CHAIN),
    "VectorEnv": functools.partial(peekgym.VectorEnv, CHAIN, 2),
    "spec": lambda **options: gym.make(spec_of(make(**options))),
    "spec, then keywords": lambda **options: gym.make(spec_of(make()), **options),
    "json": lambda **options: gym.make(through_json(make(**options))),
    "json to vector": lambda **options: gym.make_vec(through_json(make(**options)), 2),
    "vector's json": lambda **options: gym.make_vec(through_json(make_vec(**options))),
    "deepcopy": lambda **options: copy.deepcopy(make(**options)),
    "pickle": lambda **options: pickle.loads(pickle.dumps(make_vec(**options))),
}


@pytest.mark.parametrize("play", PLAYS, ids=str)
@pytest.mark.parametrize("way", WAYS)
def test_every_limit_is_obeyed(way, play):
    assert_obeys_limits(WAYS[way], *play)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_worker_processes_obey():
    grid = [{}, {"max_ticks": 750}, {"max_episode_steps": 200}, {"max_ticks": 750, "max_episode_steps": 200}]
    assert_obeys_limits(functools.partial(make_vec, "async"), *PLAYS[2], grid)


def test_five_thousand_ticks():
    with gym.make("peekgym/ChainInterval-v0", max_ticks=5000) as env:
        env.reset(seed=0)
        assert [env.step([0, 0])[3] for _ in range(5000)] == [False] * 4999 + [True]
        assert env.spec.max_episode_steps == 5000


@pytest.mark.parametrize("name", IDS)
def test_the_spec_has_gymnasiums_limit(name):
    limit = {"FrozenLake-v1": 100, "MeasuringValue-v0": 100, "CartPole-v1": 500}.get(name.removeprefix("peekgym/"), 200)
    with gym.make(name, **({"model": PUMP} if "Tabular" in name else {})) as env:
        assert env.spec.max_episode_steps == gym.spec(name).max_episode_steps == limit


@pytest.mark.parametrize("play", PLAYS, ids=str)
def test_a_wrapper_of_ones_own_replaces_the_default(play):
    sensing, action, _ = play
    for bare in (make(sensing=sensing, max_interval=3).unwrapped, peekgym.Env(CHAIN, sensing=sensing, max_interval=3)):
        assert steps_of(TimeLimit(bare, 230), action) == 230


def test_wrapping_in_mid_episode_keeps_the_episode():
    env = peekgym.Env("PendulumGust-v0")
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    TimeLimit(env, 500)
    assert_same(env.step([1, 1]), twin.step([1, 1]))


def test_unwrapping_drops_the_default_as_in_gymnasium():
    assert steps_of(make().unwrapped, 0) == LONGEST


def test_other_environments_keep_their_wrappers():
    assert steps_of(gym.make("Pendulum-v1"), 0.0) == 200
    assert steps_of(gym.make("Pendulum-v1", max_episode_steps=30), 0.0) == 30


@pytest.mark.parametrize("steps", [0, -2, "many"])
def test_a_bad_number_of_steps(steps):
    with pytest.raises(peekgym.InvalidInput, match="max_episode_steps must be"):
        make_vec(max_episode_steps=steps)


def test_an_evaluation_obeys_steps():
    assert peekgym.evaluate(lambda _: 0, "Chain-v0", episodes=2, max_episode_steps=230).looks.mean == 230


def test_a_snapshot_leaves_the_limit_to_the_environment():
    short = peekgym.Env(CHAIN, max_ticks=50)
    short.reset(seed=0)
    for _ in range(10):
        short.step(0)
    snapshot = short.snapshot()
    longer = peekgym.Env(CHAIN, max_episode_steps=60)
    longer.restore(snapshot)
    assert [longer.step(0)[3] for _ in range(50)] == [False] * 49 + [True]
    with pytest.raises(peekgym.InvalidInput, match="damaged"):
        longer.restore(snapshot[:-9] + b"x" + snapshot[-8:])
    with pytest.raises(peekgym.InvalidInput, match="another p_up"):
        peekgym.Env(CHAIN, p_up=0.5).restore(snapshot)
    with pytest.raises(peekgym.InvalidInput, match="cannot be in"):
        peekgym.Env(CHAIN, max_ticks=5).restore(snapshot)

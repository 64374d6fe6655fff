"""Every limit that is given is obeyed, and Gymnasium's default never cuts a given max_ticks."""

import copy
import functools
import pickle

import gymnasium as gym
import pytest
from conftest import IDS, PUMP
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
@pytest.mark.filterwarnings("error:this spec")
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
    limits = {"FrozenLake-v1": 100, "MeasuringValue-v0": 100, "ChainDrift-v0": 1000}
    limits |= {"CartPole-v1": 500, "CartPoleNoise-v0": 500}
    limit = limits.get(name.removeprefix("peekgym/"), 200)
    with gym.make(name, **({"model": PUMP} if "Tabular" in name else {})) as env:
        assert env.spec.max_episode_steps == gym.spec(name).max_episode_steps == limit


def test_a_wrapper_of_ones_own_only_adds_a_limit():
    assert steps_of(TimeLimit(peekgym.Env(CHAIN), 230), 0) == 200
    assert steps_of(TimeLimit(make(max_ticks=250), 200), 0) == 200
    assert steps_of(TimeLimit(make(max_episode_steps=-1), 230), 0) == 230


def test_the_json_of_a_sync_batch_warns_where_it_is_uncertain():
    spec = through_json(make_vec("sync", max_ticks=250))
    with pytest.warns(UserWarning, match="pass max_decisions=200"):
        assert steps_of(gym.make_vec(spec), 0) == 250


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
    every_tick = peekgym.evaluate(lambda _: [0, 0], "ChainInterval-v0", episodes=2, max_episode_steps=-1)
    assert every_tick.looks.mean == 200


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
    with pytest.raises(peekgym.InvalidInput, match="reached this environment's max_ticks of 5"):
        peekgym.Env(CHAIN, max_ticks=5).restore(snapshot)

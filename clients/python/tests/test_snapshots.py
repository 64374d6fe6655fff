"""Snapshots, and the copies and worker processes that stand on them."""

import copy
import functools
import pickle

import gymnasium as gym
import pytest
from conftest import PUMP, assert_same

import peekgym


def play(env, steps):
    env.action_space.seed(steps)
    return [env.step(env.action_space.sample()) for _ in range(steps)]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"])
@pytest.mark.parametrize("make", [gym.make, functools.partial(gym.make_vec, num_envs=3)], ids=["single", "vector"])
@pytest.mark.parametrize("name", ["PendulumGust-v0", "PendulumNoise-v0", "ChainInterval-v0", "ChainDrift-v0"])
def test_a_copy_carries_on_alike(name, make, clone, where):
    env = make(f"peekgym/{name}", **where)
    assert_same(clone(env).reset(seed=1), env.reset(seed=1))
    play(env, 3)
    twin = clone(env)
    assert_same(play(twin, 3), play(env, 3))
    assert_same(twin.reset(), env.reset())


def test_a_snapshot_moves_between_servers(url):
    here, there = (gym.make_vec("peekgym/Tabular-v0", 2, model=PUMP, sensing="skip", url=u) for u in (None, url))
    here.reset(seed=0)
    last = play(here, 9)[-1][0]
    snapshot = here.snapshot()
    assert_same(there.restore(snapshot), last)
    for damaged in (snapshot[:-1], b"", snapshot[:-9] + b"x" + snapshot[-8:]):
        with pytest.raises(peekgym.InvalidInput, match="snapshot"):
            there.restore(damaged)
    assert_same(play(there, 300), play(here, 300))
    with pytest.raises(peekgym.InvalidInput, match="another cost"):
        gym.make_vec("peekgym/Tabular-v0", 2, model=PUMP, sensing="skip", cost=1).restore(snapshot)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_async_vector_env(context, where):
    name = "peekgym/PendulumGust-v0"
    native = gym.make_vec(name, 2, **where)
    workers = gym.make_vec(name, 2, "async", {"context": context}, **where)
    assert_same(workers.reset(seed=0), native.reset(seed=0))
    assert_same(play(workers, 5), play(native, 5))
    workers.close()
    play(native, 1)

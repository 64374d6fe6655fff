"""The attributes of Gymnasium's environments act as they do there, or say what to do."""

import copy
import functools

import gymnasium as gym
import numpy as np
import pytest
from conftest import assert_same

import peekgym

PENDULUM = "peekgym/Pendulum-v1"
either_kind = pytest.mark.parametrize(
    "make", [gym.make, functools.partial(gym.make_vec, num_envs=3)], ids=["single", "vector"]
)


@either_kind
@pytest.mark.parametrize(
    ("task", "name", "advice"),
    [
        ("Pendulum-v1", "state", "snapshot"),
        ("Pendulum-v1", "g", "pass g="),
        ("PendulumSkip-v0", "max_torque", "lists the options"),
        ("PendulumSkip-v0", "cost", "pass cost="),
        ("CartPole-v1", "length", "lists the options"),
        ("Chain-v0", "length", "pass length="),
        ("FrozenLake-v1", "s", "snapshot"),
        ("FrozenLake-v1", "desc", "pass desc="),
        ("FrozenLake-v1", "P", "Tabular-v0"),
    ],
)
def test_an_assignment_is_not_ignored(make, task, name, advice):
    env = make(f"peekgym/{task}")
    for target in (env, copy.deepcopy(env)):
        with pytest.raises(peekgym.InvalidInput, match=advice):
            setattr(target.unwrapped, name, 1)


@pytest.mark.parametrize("task", ["Pendulum-v1", "CartPole-v1"])
def test_every_number_of_gymnasiums_physics_is_refused(task):
    theirs = gym.make(task).unwrapped
    names = [name for name, value in vars(theirs).items() if type(value) in (int, float) and "screen" not in name]
    assert len(names) > 5
    with gym.make(f"peekgym/{task}") as env:
        for name in names:
            with pytest.raises(AttributeError, match="cannot be set"):
                setattr(env.unwrapped, name, 1)


def test_setting_through_wrappers():
    with pytest.raises(peekgym.InvalidInput, match="pass g="):
        gym.make(PENDULUM).set_wrapper_attr("g", 1)
    with pytest.raises(peekgym.InvalidInput, match="pass g="):
        gym.make_vec(PENDULUM, 2, "sync").set_attr("g", 1)
    with pytest.raises(peekgym.InvalidInput, match="pass max_episode_steps="):
        gym.make_vec(PENDULUM, 2).max_episode_steps = 5


def test_others_keep_attributes_of_their_own():
    env = gym.Wrapper(gym.make(PENDULUM))
    env.state = "the wrapper's"
    env.set_wrapper_attr("state", "still its own")
    env.set_wrapper_attr("level", 1)
    env.unwrapped.tau = 2
    assert (env.state, env.get_wrapper_attr("level"), env.unwrapped.tau) == ("still its own", 1, 2)


@either_kind
@pytest.mark.parametrize("prepare", [lambda env: env, copy.deepcopy], ids=["made", "copied"])
def test_np_random_seed_repeats_an_unseeded_reset(make, prepare):
    env = prepare(make(PENDULUM))
    first, second = env.reset(), env.reset()
    assert not np.array_equal(first[0], second[0])
    assert_same(env.reset(seed=env.np_random_seed), first)
    assert_same(env.reset(), second)


def test_np_random_seed_gives_gymnasiums_start():
    env = gym.make(PENDULUM)
    seed = env.np_random_seed
    np.testing.assert_allclose(env.reset()[0], gym.make("Pendulum-v1").reset(seed=seed)[0], atol=1e-6)


def test_np_random_seed_of_lanes_seeded_apart():
    envs = gym.make_vec(PENDULUM, 3)
    envs.reset(seed=[None, 5, None])
    start = envs.reset(seed=10, options={"reset_mask": np.array([False, False, True])})
    assert envs.np_random_seed[1:] == (5, 12)
    assert_same(envs.reset(seed=envs.np_random_seed), start)


@either_kind
def test_a_lost_connection_brings_a_new_seed(make):
    env = make(PENDULUM)
    old = env.reset(seed=1)
    env.unwrapped._batch.connection.close()
    new = env.reset()
    assert not np.array_equal(old[0], new[0])
    assert_same(env.reset(seed=env.np_random_seed), new)


@either_kind
def test_an_assigned_generator_decides_the_starts(make):
    def starts():
        env = make(PENDULUM)
        env.np_random = np.random.default_rng(3)
        return [env.reset()[0] for _ in range(2)]

    first, second = starts()
    assert not np.array_equal(first, second)
    assert_same(starts(), [first, second])

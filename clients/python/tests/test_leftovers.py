"""Neither an interrupt nor close leaves anything behind unnoticed."""

import functools
import sys

import gymnasium as gym
import numpy as np
import pytest
from conftest import python
from interrupts import assert_no_interrupt_passes_unnoticed

import peekgym

NAME = "peekgym/PendulumGust-v0"
either_kind = pytest.mark.parametrize(
    "make",
    [peekgym.Env, functools.partial(gym.make_vec, num_envs=2, autoreset_mode="SameStep", max_ticks=2)],
    ids=["single", "vector"],
)


@either_kind
@pytest.mark.parametrize("method", ["step", "reset", "restore"])
def test_an_interrupt_never_passes_unnoticed(make, method, where):
    with peekgym.Env(NAME, **where):  # It keeps a self-started server running.
        env = make(NAME, **where)
        env.reset(seed=1)
        saved = env.snapshot()
        step = functools.partial(env.step, np.ones(env.action_space.shape, np.float32))
        calls = {"step": step, "reset": env.reset, "restore": functools.partial(env.restore, saved)}
        begin = functools.partial(env.reset, seed=0)
        assert_no_interrupt_passes_unnoticed(calls[method], begin=begin, step=step, snapshot=env.snapshot)


@either_kind
def test_a_mistake_that_never_reached_the_server_loses_nothing(make):
    class Unreadable:
        def __array__(self, *_, **__):
            raise RuntimeError

    env = make(NAME)
    env.reset(seed=0)
    before = env.snapshot()
    with pytest.raises(RuntimeError):
        env.step(Unreadable())
    with pytest.raises(TypeError):
        env.restore("not bytes")
    assert env.snapshot() == before


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("make", ["gym.make", "gym.make_vec"])
def test_close_leaves_no_descriptor(make, where):
    code = f"""
    import gc, os, gymnasium as gym, peekgym
    gc.disable()
    print(sorted(os.listdir("/proc/self/fd")))
    env = {make}("peekgym/ChainInterval-v0", render_mode="rgb_array", **{where!r})
    results = env.reset(), env.step(env.action_space.sample()), env.render()
    env.close()
    print(sorted(os.listdir("/proc/self/fd")))
    """
    before, after = python(code).splitlines()
    assert after == before

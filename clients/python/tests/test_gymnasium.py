"""The contracts of Gymnasium's Env and VectorEnv."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from conftest import IDS, PUMP, SENSINGS, assert_same
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import peekgym


def options_for(name, sensing):
    return {"sensing": sensing, "fee_timing": "look", "max_interval": 5} | (
        {"model": PUMP} if "Tabular" in name else {}
    )


def valid_pairs():
    return [(name, sensing) for name in IDS for sensing in SENSINGS]


@pytest.mark.filterwarnings("ignore:.*(symmetric and normalized|imum value is -?infinity)")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "sensing"), valid_pairs())
def test_check_env(name, sensing):
    with gym.make(name, **options_for(name, sensing)) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("name", "sensing"), valid_pairs())
def test_vector_equals_sync(name, sensing, mode, where):
    options = options_for(name, sensing) | {"max_episode_steps": 6} | where
    ours = gym.make_vec(name, 3, autoreset_mode=mode, **options)
    oracle = gym.make_vec(name, 3, "sync", {"autoreset_mode": mode}, **options)
    assert isinstance(ours, peekgym.VectorEnv)
    assert ours.metadata["autoreset_mode"] is mode
    assert (ours.action_space, ours.observation_space) == (oracle.action_space, oracle.observation_space)
    ours.action_space.seed(1)
    assert_same(ours.reset(seed=2**70), oracle.reset(seed=2**70))
    for step in range(20):
        actions = ours.action_space.sample()
        result = ours.step(actions)
        assert_same(result, oracle.step(actions))
        mask = result[2] | result[3] if mode is AutoresetMode.DISABLED else np.zeros(3, bool)
        mask[1] |= step == 8
        if mask.any():
            given, seeds = {"reset_mask": mask}, [None, 5, None]
            assert_same(ours.reset(seed=seeds, options=given), oracle.reset(seed=seeds, options=dict(given)))
            assert list(given) == ["reset_mask"]
    ours.close()
    oracle.close()


def episode_length(env):
    env.reset(seed=0)
    action = np.zeros(env.action_space.shape, env.action_space.dtype)
    return next(steps for steps in range(1, 2000) if np.all(env.step(action)[3]))


@pytest.mark.parametrize(
    ("options", "steps"), [({}, 200), ({"max_episode_steps": 500}, 500), ({"max_ticks": 50}, 50)], ids=str
)
def test_time_limits(options, steps):
    assert episode_length(gym.make("peekgym/PendulumSkip-v0", **options)) == steps
    for mode in AutoresetMode:
        assert episode_length(gym.make_vec("peekgym/PendulumSkip-v0", 2, autoreset_mode=mode, **options)) == steps


def test_the_engine_counts_ticks_under_interval():
    env = gym.make("peekgym/ChainInterval-v0")
    env.reset(seed=0)
    steps = [env.step([0, 29]) for _ in range(7)]
    assert [(step[4]["ticks"], step[3]) for step in steps] == [(30, False)] * 6 + [(20, True)]


def test_results_never_change_later(where):
    envs = gym.make_vec("peekgym/PendulumSkip-v0", 4, autoreset_mode="SameStep", max_ticks=3, **where)
    results, copies = [envs.reset(seed=0)], []
    for _ in range(8):
        copies.append(copy.deepcopy(results[-1]))
        results.append(envs.step(envs.action_space.sample()))
    assert_same(results[:-1], copies)
    assert all(array.flags.writeable and array.flags.aligned for array in results[-1][:4])


def test_actions_in_any_form(where):
    def play(name, lanes, action):
        env = gym.make_vec(name, lanes, **where) if lanes else gym.make(name, **where)
        env.reset(seed=3)
        return env.step(action)

    wide = np.arange(12, dtype=np.float32).reshape(3, 4) / 8
    for form in (wide[:, ::2], wide[:, ::2].tolist(), np.asfortranarray(wide[:, ::2], np.float64)):
        assert_same(play("peekgym/PendulumSkip-v0", 3, form), play("peekgym/PendulumSkip-v0", 3, wide[:, ::2].copy()))
    for form in (np.int8(1), np.uint64(1), np.array(1), 1.0, True):
        assert_same(play("peekgym/Chain-v0", 0, form), play("peekgym/Chain-v0", 0, 1))
    assert_same(play("peekgym/Pendulum-v1", 0, [1e300]), play("peekgym/Pendulum-v1", 0, [2]))


@pytest.mark.parametrize(
    ("name", "good", "bad", "cause"),
    [
        ("PendulumGust-v0", [1, 1], [np.nan, 1], "torque of lane 0 is NaN"),
        ("PendulumGust-v0", [1, 1], np.float32([0, np.inf]), "look of lane 0 is \\+Inf"),
        ("PendulumGust-v0", [1, 1], [1], r"shape \(2,\), not \(1,\)"),
        ("PendulumGust-v0", [1, 1], [1, None], "must be numbers"),
        ("PendulumGust-v0", [1, 1], [1, [2]], "differ in length"),
        ("Chain-v0", 0, 2, "is 2, which is not in"),
        ("Chain-v0", 0, -1, "is -1, which is not in"),
        ("Chain-v0", 0, 2**40, "not in"),
        ("Chain-v0", 0, 0.5, "not a whole number"),
        ("Chain-v0", 0, np.nan, "not a whole number"),
    ],
)
def test_a_bad_action_changes_nothing(name, good, bad, cause, where):
    troubled, calm = (gym.make(f"peekgym/{name}", **where).unwrapped for _ in range(2))
    with pytest.raises(gym.error.ResetNeeded, match="before reset"):
        troubled.step(good)
    assert_same(troubled.reset(seed=1), calm.reset(seed=1))
    for _ in range(30):
        for _ in range(3):
            assert_same(troubled.step(good), calm.step(good))
        with pytest.raises(ValueError, match=cause):
            troubled.step(bad)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cots": 1}, 'did you mean "cost"'),
        ({"cost": np.nan}, "cost cannot be used: it holds NaN"),
        ({"cost": object()}, "cost cannot be used"),
        ({"url": "http://127.0.0.1"}, "url must look like"),
        ({"timeout": 0}, "timeout must be"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(peekgym.InvalidInput, match=cause):
        gym.make("peekgym/Pendulum-v1", **options)


def test_close_twice():
    env = gym.make("peekgym/Pendulum-v1")
    env.reset()
    env.close()
    env.close()
    with pytest.raises(peekgym.Error, match="closed"):
        env.step([0])


@pytest.mark.parametrize("lanes", [4, 5, 2978, 2979, 70000])
def test_replies_of_every_frame_size(lanes, url):
    remote, own = (
        gym.make_vec("peekgym/Pendulum-v1", lanes, autoreset_mode="SameStep", max_ticks=2, url=u) for u in (url, None)
    )
    assert_same(remote.reset(seed=0), own.reset(seed=0))
    actions = own.action_space.sample()
    for _ in range(3):
        a, b = remote.step(actions), own.step(actions)
        assert_same(a[:4], b[:4])
        assert_same(a[4].get("final_obs", [])[-3:], b[4].get("final_obs", [])[-3:])


def native_and_sync(mode=AutoresetMode.NEXT_STEP, **options):
    name = "peekgym/ChainInterval-v0"
    return (
        gym.make_vec(name, 2, autoreset_mode=mode, **options),
        gym.make_vec(name, 2, "sync", {"autoreset_mode": mode}, **options),
    )


def test_the_lanes_have_attributes_as_under_sync():
    ours, oracle = native_and_sync(render_mode="rgb_array")
    for envs in (ours, oracle):
        envs.reset(seed=7)
        envs.step(np.array([[0, 2], [0, 0]]))
        envs.set_attr("level", [1, 2])
        envs.set_attr("double", lambda x: 2 * x)
        with pytest.raises(ValueError, match="3"):
            envs.set_attr("level", [1, 2, 3])
        with pytest.raises(AttributeError):
            envs.get_attr("nothing")
    for name in ("level", "action_space", "observation_space", "render_mode", "np_random_seed"):
        assert ours.get_attr(name) == oracle.get_attr(name)
    assert ours.call("double", x=4) == oracle.call("double", x=4)
    assert_same(ours.call("render"), oracle.call("render"))
    assert_same(ours.call("render_ticks"), oracle.call("render_ticks"))
    assert copy.deepcopy(ours).get_attr("level") == (1, 2)


def test_what_a_lane_cannot_do_alone_is_refused():
    envs = gym.make_vec("peekgym/Pendulum-v1", 2)
    with pytest.raises(AttributeError, match="call it on the vector environment"):
        envs.call("reset")
    with pytest.raises(peekgym.InvalidInput, match="pass g="):
        envs.set_attr("g", 1)
    with pytest.raises(peekgym.InvalidInput, match="one value for them all"):
        envs.set_attr("render_mode", ["rgb_array", None])


@pytest.mark.parametrize("mode", AutoresetMode)
def test_lists_of_frames_equal_syncs(mode):
    ours, oracle = native_and_sync(mode, render_mode="rgb_array_list", max_ticks=4)
    assert ours.autoreset_mode is oracle.autoreset_mode
    assert_same(ours.reset(seed=0), oracle.reset(seed=0))
    for step in range(9):
        for envs in (ours, oracle):
            ended = envs.step(np.array([[0, 0], [0, 1]]))[3]
            if ended.any() and (mode is AutoresetMode.DISABLED or step == 3):
                envs.reset(options={"reset_mask": ended})
        if step % 3 == 2:
            assert_same(ours.render(), oracle.render())
    assert ours.render() == ([], [])

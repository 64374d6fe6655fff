import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from conftest import assert_same
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env, data_equivalence
from simulators import Breaking, Shapes, Tank

import peekgym

pytestmark = pytest.mark.filterwarnings("ignore:.*WARN")

SCALES = [0.48, 0.4, 0.042, 0.4]
SENSINGS = [{"sensing": name} for name in ("full", "skip", "select", "interval", "plan")]
SENSINGS.append({"sensing": "noise", "noise_scale": SCALES})
ONE_TICK = [sensing for sensing in SENSINGS if sensing["sensing"] not in ("interval", "plan")]
OPTIONS = [
    {},
    {"cost": 0.5, "pricing": "bonus", "discount": 0.9, "show_age": False, "max_ticks": 13},
    {"cost": 1, "loss": 0.3, "max_looks": 5, "max_decisions": 6, "max_interval": 3, "flat_actions": True},
    {"delay": 2, "loss": 0.2},
    {"cost": 1, "fee_timing": "start"},
]
MODES = ["NextStep", "SameStep", "Disabled"]


def name(options):
    return ",".join(map(str, options.values())) if isinstance(options, dict) else None


def cartpole():
    return gym.make("CartPole-v1")


@pytest.mark.parametrize("options", OPTIONS, ids=name)
@pytest.mark.parametrize("sensing", SENSINGS, ids=name)
def test_gymnasiums_cartpole_plays_as_ours_does(sensing, options, where):
    options = sensing | options | where
    try:
        ours = gym.make("peekgym/CartPole-v1", **options)
    except peekgym.InvalidInput as refusal:
        assert refusal.field in ("delay", "fee_timing")  # noqa: PT017 - only some combinations are refused
        with pytest.raises(peekgym.InvalidInput, match=refusal.field):
            peekgym.wrap(cartpole(), **options)
        return
    with ours, peekgym.wrap(cartpole(), **options) as wrapped:
        assert wrapped.action_space == ours.action_space
        assert wrapped.observation_space == ours.observation_space
        ours.action_space.seed(1)
        for seed in (3, None, 2**70):
            assert_same(wrapped.reset(seed=seed), ours.reset(seed=seed))
            ended = False
            while not ended:
                action = ours.action_space.sample()
                got, want = wrapped.step(action), ours.step(action)
                # Our noise is added to a float64, and theirs to the float32 that it was shown as.
                np.testing.assert_allclose(got[0], want[0], rtol=0, atol=1e-6 if "noise_scale" in options else 0)
                assert_same(got[1:], want[1:])
                ended = want[2] or want[3]


@pytest.mark.parametrize("sensing", SENSINGS, ids=name)
def test_gymnasium_accepts_it(sensing):
    with peekgym.wrap(cartpole(), cost=0.1, max_looks=5, loss=0.1, **sensing) as env:
        check_env(env)


def assert_plays_as_singles(batch, make, mode, options):
    singles = gym.vector.SyncVectorEnv([lambda: peekgym.wrap(make(), **options)] * batch.num_envs, autoreset_mode=mode)
    assert isinstance(batch, gym.vector.VectorEnv)
    assert batch.metadata["autoreset_mode"] == gym.vector.AutoresetMode(mode)
    assert batch.observation_space == singles.observation_space
    assert batch.action_space == singles.action_space
    assert_same(batch.reset(seed=4), singles.reset(seed=4))
    batch.action_space.seed(0)
    endings = 0
    for _ in range(60):
        actions = batch.action_space.sample()
        want = singles.step(actions)
        assert_same(batch.step(actions), want)
        ended = want[2] | want[3]
        endings += ended.sum()
        if mode == "Disabled" and ended.any():
            assert_same(batch.reset(options={"reset_mask": ended}), singles.reset(options={"reset_mask": ended}))
    assert endings >= batch.num_envs
    batch.close()
    singles.close()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("sensing", SENSINGS, ids=name)
def test_a_batch_from_a_function_equals_a_batch_of_wrapped_ones(sensing, mode, where):
    options = sensing | where | {"cost": 0.25, "max_ticks": 15, "loss": 0.2, "max_interval": 4}
    assert_plays_as_singles(peekgym.wrap(cartpole, num_envs=3, autoreset_mode=mode, **options), cartpole, mode, options)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("sensing", ONE_TICK, ids=name)
@pytest.mark.parametrize("kind", ["sync", "async"])
def test_a_vector_environment_equals_a_batch_of_wrapped_ones(kind, sensing, mode):
    options = sensing | {"cost": 0.25, "max_ticks": 15, "delay": 1}
    envs = gym.make_vec("CartPole-v1", 3, vectorization_mode=kind, vector_kwargs={"autoreset_mode": mode})
    assert_plays_as_singles(peekgym.wrap(envs, **options), cartpole, mode, options)


def test_a_native_vector_environment_of_many_lanes_ticks_once_a_step():
    theirs = gym.make_vec("CartPole-v1", 300)
    ours = peekgym.wrap(gym.make_vec("CartPole-v1", 300), cost=0.5)
    assert_same(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    for _ in range(40):
        actions = theirs.action_space.sample()
        got, want = ours.step(actions), theirs.step(actions)
        assert_same((got[0], got[2], got[3]), (want[0], want[2], want[3]))
        np.testing.assert_array_equal(got[4]["task_reward"], want[1])
    with pytest.raises(peekgym.InvalidInput, match="reset only some lanes"):
        ours.reset(options={"reset_mask": np.arange(300) == 0})
    with pytest.raises(peekgym.InvalidInput, match="give wrap a function and num_envs"):
        peekgym.wrap(theirs, sensing="interval")
    ours.close()


IMAGE = spaces.Box(0, 255, (48, 48, 3), np.uint8)
OBSERVATIONS = {
    "float64": spaces.Box(-1, 1, (3,), np.float64),
    "bytes": spaces.Box(0, 255, (4,), np.uint8),
    "grid": spaces.Box(0, 9, (2, 3), np.int32),
    "discrete": spaces.Discrete(5, start=-2),
    "multi": spaces.MultiDiscrete([3, 4], start=[1, 0]),
    "binary": spaces.MultiBinary(3),
    "tuple": spaces.Tuple([spaces.Discrete(3), spaces.Discrete(4, start=1)]),
    "image": IMAGE,
    "dict": spaces.Dict(
        camera=IMAGE,
        gear=spaces.Discrete(3),
        mission=spaces.Text(8),
        arm=spaces.Dict(joints=spaces.Box(-1, 1, (2,)), grip=spaces.MultiDiscrete([2, 3])),
    ),
}


def sample_of(observation, space):
    if isinstance(observation, dict) and "sample" in observation:
        return observation["sample"], observation["age"][0]
    return observation[:-1].astype(space.dtype).reshape(space.shape)[()], observation[-1]


@pytest.mark.parametrize("delay", [0, 3])
@pytest.mark.parametrize("kind", OBSERVATIONS)
def test_a_sample_is_exactly_what_was_shown(kind, delay):
    space = copy.deepcopy(OBSERVATIONS[kind])
    inner = Shapes(space)
    with peekgym.wrap(inner, sensing="skip", delay=delay, loss=0.3, max_interval=999) as env:
        env.action_space.seed(0)
        for seed in range(8):
            observation, _ = env.reset(seed=seed)
            shown = [inner.shown]
            ended = False
            while not ended:
                observation, _, ended, _, _ = env.step(env.action_space.sample())
                shown.append(inner.shown)
                assert env.observation_space.contains(observation)
                sample, age = sample_of(observation, space)
                np.testing.assert_equal(sample, shown[-1 - int(age)])


@pytest.mark.parametrize("kind", OBSERVATIONS)
def test_with_nothing_to_add_the_space_is_the_environments_own(kind):
    inner = Shapes(copy.deepcopy(OBSERVATIONS[kind]))
    with peekgym.wrap(inner, sensing="interval", fee_timing="start") as env:
        assert env.observation_space is inner.observation_space
        env.reset(seed=0)
        observation = env.step([0, 4])[0]
        assert env.observation_space.contains(observation)
        np.testing.assert_equal(observation, inner.shown)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", ["float64", "discrete", "tuple", "dict"])
@pytest.mark.parametrize("inside", ["singles", "vector"])
def test_batches_of_any_observation(inside, kind, mode):
    def make():
        return Shapes(copy.deepcopy(OBSERVATIONS[kind]))

    options = {"sensing": "select", "delay": 2, "max_looks": 9}
    envs = gym.vector.SyncVectorEnv([make] * 3, autoreset_mode=mode)
    if inside == "vector":
        envs = gym.vector.VectorWrapper(envs)
    assert_plays_as_singles(peekgym.wrap(envs, **options), make, mode, options)


def test_sensors_name_positions_or_keys():
    inner = Shapes(copy.deepcopy(OBSERVATIONS["dict"]))
    sensors = {"body": {"cost": 2, "fields": ["arm", "gear"]}, "camera": 5}
    with peekgym.wrap(inner, sensing="select", sensors=sensors, max_looks=4) as env:
        first = env.reset(seed=1)[0]["sample"]
        observation, _, _, _, info = env.step([0, 1, 0])
        assert data_equivalence(observation["sample"], inner.shown | {"camera": first["camera"]})
        assert (observation["age"].tolist(), observation["looks_left"].tolist(), info["cost"]) == ([0, 1], [3], 2)
    with peekgym.wrap(cartpole(), sensing="select", sensors={"pole": {"cost": 1, "fields": [2, 3]}, 0: 0.5}) as env:
        first = env.reset(seed=1)[0]
        observation, _, _, _, info = env.step([0, 1, 0])
        assert (observation == first).tolist() == [True, False, False, False, True, False]


@pytest.mark.parametrize(
    ("space", "action", "given"),
    [
        (spaces.Discrete(3, start=-1), [-1, 1], -1),
        (spaces.MultiDiscrete([2, 3], start=[5, 0]), [6, 2, 1], [6, 2]),
        (spaces.MultiBinary(2), [1, 0, 1], [1, 0]),
        (spaces.Box(-0.4, 0.4, (2, 1), np.float64), [9, -0.25, 1], [[0.4], [-0.25]]),
        (spaces.Box(-2, 2, (1,), np.int64), [-2, 1], [-2]),
    ],
)
def test_an_action_reaches_the_environment_in_its_own_terms(space, action, given):
    inner = Shapes(spaces.Discrete(2), space)
    with peekgym.wrap(inner, sensing="skip") as env:
        env.reset(seed=0)
        env.step(action)
        np.testing.assert_equal(inner.action, given)
    for sensing in ("full", "plan"):
        with peekgym.wrap(inner, sensing=sensing) as env:
            assert (env.action_space is space) == (sensing == "full")
            for seed in range(5):
                env.reset(seed=seed)
                env.step(env.action_space.sample())


def test_noise_takes_its_scales_from_the_bounds_or_says_that_it_cannot():
    with peekgym.wrap(Tank(), sensing="noise") as env:
        assert env.observation_space == spaces.Box(-1, 11, (1,), np.float64)
        env.reset(seed=0)
        errors = [env.step([1, 4])[0][0] - 10 for _ in range(30)]
        assert 0.7 < max(np.abs(errors)) <= 1
    with pytest.raises(peekgym.InvalidInput, match=r"field 1, which has no bounds.*noise_scale"):
        peekgym.wrap(cartpole(), sensing="noise")
    for kind in ("image", "dict"):
        with pytest.raises(peekgym.InvalidInput, match="sensing=noise needs"):
            peekgym.wrap(Shapes(OBSERVATIONS[kind]), sensing="noise", noise_scale=1)
    with pytest.raises(peekgym.InvalidInput, match="noise_scale is for a continuous state"):
        peekgym.wrap(Shapes(OBSERVATIONS["discrete"]), sensing="noise", noise_scale=1)
    space = spaces.Dict(a=spaces.Box(0, 1, (2,)), b=spaces.Box(0, 9, (1,), np.int64))
    with peekgym.wrap(Shapes(space), sensing="noise", noise_scale={"a": [0.5, 0], "b": 2}) as env:
        assert env.observation_space["a"].high.tolist() == [1.5, 1]
        env.reset(seed=0)
        assert env.observation_space.contains(env.step([0, 4])[0])


def test_its_own_info_is_left_out_unless_asked_for():
    with peekgym.wrap(Tank(), sensing="skip") as env:
        assert env.reset(options={"level": 7})[1] == {}
        assert env.step([1, 0])[4].keys() == {"task_reward", "cost", "looked"}
    with peekgym.wrap(Tank(), sensing="skip", env_info=True) as env:
        assert env.reset(options={"level": 7})[1] == {"env": {"level": 7}}
        assert env.step([1, 0])[4]["env"] == {"level": 10}
    for mode in MODES:
        options = {"sensing": "skip", "env_info": True}
        assert_plays_as_singles(peekgym.wrap(Tank, num_envs=2, autoreset_mode=mode, **options), Tank, mode, options)


def crash(*_):
    raise ZeroDivisionError("mine")


@pytest.mark.parametrize(
    ("fault", "error", "words"),
    [
        (crash, ZeroDivisionError, "mine"),
        (lambda _, *rest: ([np.nan], *rest), ValueError, "NaN in field 0"),
        (lambda level, _, *rest: (level, np.inf, *rest), ValueError, "reward of .Inf"),
        (lambda _, *rest: (np.zeros(2), *rest), ValueError, r"shape \(2,\), and its space says \(1,\)"),
    ],
)
def test_after_a_fault_of_the_environment_a_reset_mends_it(fault, error, words, where):
    inner = Breaking(iter(range(2)), fault)
    with peekgym.wrap(inner, sensing="interval", **where) as env:
        first = env.reset(seed=0)
        with pytest.raises(error, match=words):
            env.step([0, 5])
        with pytest.raises(peekgym.ResetNeeded):
            env.step([0, 0])
        inner.fuse = iter(range(9))
        assert_same(env.reset(seed=0), first)
        assert env.step([0, 5])[4]["ticks"] == 6


def test_a_refused_action_does_not_reach_the_environment():
    inner = Tank()
    with peekgym.wrap(inner, sensing="skip") as env:
        env.reset(seed=0)
        for action in ([0, 2], [0], "no", [0.5, 1]):
            with pytest.raises(peekgym.InvalidInput):
                env.step(action)
        env.step([0, 1])
        assert inner.ticks == 1


@pytest.mark.parametrize("lanes", [None, 2])
def test_a_copy_carries_on_alike(lanes):
    env = peekgym.wrap(Tank, num_envs=lanes, sensing="skip", delay=2, loss=0.3)
    env.reset(seed=0)
    action = [0, 1] if lanes is None else [[0, 1]] * lanes
    env.step(action)
    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    for _ in range(8):
        want = env.step(action)
        for other in copies:
            assert_same(other.step(action), want)


def test_a_token_is_in_no_spec_or_pickle(url):
    with peekgym.wrap(cartpole(), url=url, token="a-secret-word") as env:
        assert "a-secret-word" not in repr(env.spec)
        assert b"a-secret-word" not in pickle.dumps(env)

"""What holds for every Gymnasium allowed, back to 0.29.1, which has no native vector environments."""

import copy
import functools
import importlib.util
import pickle

import gymnasium as gym
import numpy as np
import pytest
from conftest import IDS, PUMP, assert_same, python
from gymnasium import wrappers
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from limits import PLAYS, assert_obeys_limits

import peekgym

SKIP = "peekgym/PendulumSkip-v0"
CHAIN = "peekgym/Chain-v0"


@pytest.fixture(autouse=True, scope="module")
def _one_server():
    with peekgym.Env(CHAIN):
        yield


@pytest.mark.filterwarnings("ignore:.*(symmetric and normalized|imum value is -?infinity)")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", IDS)
def test_check_env(name):
    with gym.make(name, **({"model": PUMP} if "Tabular" in name else {})) as env:
        check_env(env.unwrapped)


WAYS = {
    "make": functools.partial(gym.make, CHAIN),
    "json": lambda **options: gym.make(EnvSpec.from_json(gym.make(CHAIN, **options).spec.to_json())),
    "sync": functools.partial(gym.make_vec, CHAIN, 1, "sync"),
}


@pytest.mark.parametrize("play", PLAYS[:2], ids=str)
@pytest.mark.parametrize("way", WAYS)
def test_every_limit_is_obeyed(way, play):
    assert_obeys_limits(WAYS[way], *play)
    assert gym.spec(CHAIN).kwargs["horizon"] == 200


def test_wrapped_environments_in_a_batch_follow_gymnasiums():
    def make(name):
        env = wrappers.RecordEpisodeStatistics(wrappers.FlattenObservation(gym.make(name)))
        return wrappers.NormalizeReward(wrappers.NormalizeObservation(env))

    ours, theirs = (
        gym.vector.SyncVectorEnv([functools.partial(make, name)] * 2) for name in ("peekgym/CartPole-v1", "CartPole-v1")
    )
    np.testing.assert_allclose(ours.reset(seed=1)[0], theirs.reset(seed=1)[0], atol=1e-5)
    endings = 0
    for actions in np.random.default_rng(0).integers(2, size=(100, 2)):
        a, b = ours.step(actions), theirs.step(actions)
        for got, want in zip(a[:4], b[:4], strict=True):
            np.testing.assert_allclose(got, want, atol=1e-5)
        assert a[4].keys() == b[4].keys()
        endings += a[2].sum()
    assert endings > 0


def test_an_id_imports_the_package():
    code = f"import gymnasium; print(gymnasium.make('peekgym:{SKIP}').spec.max_episode_steps)"
    assert python(code).strip() == "200"


def test_seeds_and_copies():
    env = gym.make(SKIP)
    first, second = env.reset(), env.reset()
    assert not np.array_equal(first[0], second[0])
    assert_same(env.reset(seed=env.unwrapped.np_random_seed), first)
    for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert_same(twin.reset(), second)

    starts = []
    for _ in range(2):
        env.unwrapped.np_random = np.random.default_rng(3)
        starts.append(env.reset())
    assert_same(*starts)


def test_frames_and_videos(tmp_path):
    listed = gym.make(SKIP, render_mode="rgb_array_list")
    recorded = wrappers.RecordVideo(gym.make(SKIP, render_mode="rgb_array"), str(tmp_path / "videos"))
    for env in (listed, recorded):
        env.reset()
        env.step([1, 1])
    assert [frame.shape for frame in listed.render()] == [(500, 500, 3)] * 2
    recorded.close()
    assert next(tmp_path.glob("videos/*.mp4")).stat().st_size > 1000


def test_evaluate_and_solve():
    lake = gym.make("FrozenLake-v1", is_slippery=False)
    assert peekgym.solve("Tabular-v0", model=lake, discount=0.5).start_value == pytest.approx(0.5**5)
    assert peekgym.evaluate(lambda _: 0, "Tabular-v0", 2, model=lake).looks.mean == 100
    assert peekgym.evaluate(lambda seen: np.ones((len(seen), 2)), SKIP, 3, batched=True).looks.mean == 200


@pytest.mark.skipif(hasattr(gym.vector, "AutoresetMode"), reason="a newer Gymnasium")
def test_the_native_vector_environment_says_what_it_needs():
    for make in (functools.partial(gym.make_vec, vectorization_mode="custom"), peekgym.VectorEnv):
        with pytest.raises(peekgym.Error, match=r"needs Gymnasium 1\.1 or later, and this is 0\.29"):
            make(SKIP, 2)


@pytest.mark.skipif(not importlib.util.find_spec("gym"), reason="needs OpenAI's gym")
@pytest.mark.parametrize("imports", ["gym, peekgym", "peekgym, gym"])
def test_a_gym_too_old_for_us_is_left_alone(imports):
    code = f"""
    import warnings
    warnings.showwarning = lambda message, *_: print(message)
    import {imports}
    print(gym.make("CartPole-v1").action_space)
    """
    assert python(code).strip() == "Discrete(2)"

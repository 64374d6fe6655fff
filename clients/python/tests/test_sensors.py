import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import peekgym

GUST = "peekgym/PendulumGust-v0"
EVERYTHING = {"sensing": "select", "sensors": {"speed": 0.25, "angle": 2}, "delay": 1, "loss": 0.3, "max_looks": 9}


def test_sensors_keep_their_order_and_their_prices():
    with gym.make(GUST, sensing="select", sensors={"speed": 0.25, "angle": 2}) as env:
        first, _ = env.reset(seed=0)
        observation, _, _, _, info = env.step(np.float32([1, 1, -1]))
        assert info["bought"].tolist() == [True, False]
        assert info["cost"] == 0.25
        assert "arrived" not in info
        assert observation[:2].tolist() == first[:2].tolist()
        assert observation[3:].tolist() == [0, 1]
        env.step(np.float32([1, -1, 1]))
        assert info["bought"].tolist() == [True, False], "a later step must not change it"


def test_one_sensor_has_one_flag_for_its_arrival():
    with gym.make(GUST, delay=1) as env:
        env.reset(seed=0)
        assert [env.step(np.float32([0, 1]))[4]["arrived"] for _ in range(2)] == [False, True]


@pytest.mark.filterwarnings("ignore:.*(symmetric|Box)")
@pytest.mark.parametrize("options", [EVERYTHING, {"sensing": "interval", "max_looks": 0, "loss": 0.5}])
def test_gymnasium_accepts_them(options):
    with gym.make(GUST, **options) as env:
        check_env(env.unwrapped, skip_render_check=True)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_batch_is_what_gymnasium_makes_of_single_ones(mode):
    options = EVERYTHING | {"max_ticks": 7}
    ours = gym.make_vec(GUST, 3, autoreset_mode=mode, **options)
    theirs = gym.vector.SyncVectorEnv([lambda: gym.make(GUST, **options)] * 3, autoreset_mode=mode)
    np.testing.assert_equal(ours.reset(seed=5), theirs.reset(seed=5))
    ours.action_space.seed(0)
    for _ in range(20):
        actions = ours.action_space.sample()
        got, want = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(list(got[4].pop("final_obs", [])), list(want[4].pop("final_obs", [])))
        np.testing.assert_equal(got, want)
    ours.close()
    theirs.close()


def test_a_pickle_holds_the_samples_on_their_way():
    with peekgym.Env(GUST, **EVERYTHING) as env:
        env.reset(seed=1)
        env.step(np.float32([1, 1, 1]))
        with pickle.loads(pickle.dumps(env)) as copy:
            for _ in range(8):
                np.testing.assert_equal(copy.step(np.float32([1, 1, 1])), env.step(np.float32([1, 1, 1])))


def test_an_evaluation_counts_the_sensors_bought():
    result = peekgym.evaluate(lambda _: np.float32([0, 1, 1]), GUST, episodes=2, **EVERYTHING)
    assert result.looks.mean == 9
    assert result.cost.mean == 5 * 0.25 + 4 * 2


def test_the_solver_names_what_it_cannot_handle():
    with pytest.raises(peekgym.Error, match="delay"):
        peekgym.solve("Chain-v0", sensing="skip", delay=1)

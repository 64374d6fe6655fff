"""The tasks against Gymnasium and the papers."""

import gymnasium as gym
import numpy as np
import pytest

import peekgym

# Gymnasium's 3.0 * torque is a float32 under NumPy 2, as ours is, and a float64 before. A swing magnifies the gap.
rounds_to_float32 = pytest.mark.skipif((3.0 * np.float32(1)).dtype != np.float32, reason="NumPy 1 does not round")


@pytest.mark.parametrize("torques", ["exact when tripled", pytest.param("any", marks=rounds_to_float32)])
@pytest.mark.parametrize("seed", [*range(40), 2**32, 2**64 - 1, 2**64, 2**128 + 5, 3**200])
def test_pendulum_follows_gymnasium(seed, torques):
    ours, theirs = gym.make("peekgym/Pendulum-v1"), gym.make("Pendulum-v1")
    assert (ours.action_space, ours.observation_space) == (theirs.action_space, theirs.observation_space)
    np.testing.assert_array_equal(ours.reset(seed=seed)[0], theirs.reset(seed=seed)[0])
    actions = np.random.default_rng(seed).uniform(-2.5, 2.5, (200, 1))
    if torques == "exact when tripled":
        actions = np.round(actions * 2**20) / 2**20
    for action in actions.astype(np.float32):
        a, b = ours.step(action), theirs.step(action)
        np.testing.assert_allclose([*a[0], a[1]], [*b[0], b[1]], rtol=0, atol=1e-6)
        assert a[2:] == b[2:]
    for options in ({"x_init": 0.3, "y_init": 4}, None):
        np.testing.assert_array_equal(ours.reset(options=options)[0], theirs.reset(options=options)[0])


def test_version_0_moves_the_angle_before_it_clips_the_speed():
    envs = gym.make_vec("peekgym/Pendulum-v0", 500)
    before, _ = envs.reset(seed=0, options={"y_init": 8})
    after = envs.step(np.full((500, 1), 2))[0]
    speed = before[:, 2] + (15 * before[:, 1] + 6) * 0.05
    assert (speed > 8.1).any()
    np.testing.assert_allclose(after[:, 1], np.sin(np.arctan2(before[:, 1], before[:, 0]) + speed * 0.05), atol=1e-5)
    np.testing.assert_allclose(after[:, 2], speed.clip(-8, 8), atol=1e-5)


def test_table_2():
    lanes, policy = 40000, np.array([[0, 10], [0, 7], [0, 4], [0, 1], [1, 10]])
    envs = gym.make_vec("peekgym/ChainInterval-v0", lanes)
    state, _ = envs.reset(seed=0)
    total, weight = np.zeros(lanes), np.ones(lanes)
    while weight.any():
        state, reward, _, truncated, info = envs.step(policy[state])
        total += weight * reward
        weight *= info["discount"] * ~truncated
    assert total.mean() == pytest.approx(-4.9845, abs=4 * total.std() / lanes**0.5)


def first_step(name, action, lanes=50000, **options):
    envs = gym.make_vec(name, lanes, **options)
    envs.reset(seed=0)
    return envs.step(np.tile(action, (lanes, 1)))


@pytest.mark.parametrize("beta", [0.25, 1])
def test_scenario_a_noise(beta):
    (seen, reward, _, _, info), (truth, task_reward, *_) = (
        first_step("peekgym/PendulumNoise-v0", [0, beta]),
        first_step("peekgym/Pendulum-v0", [0]),
    )
    angle = np.angle((seen[:, 0] + 1j * seen[:, 1]) / (truth[:, 0] + 1j * truth[:, 1])) / (0.4 * np.pi * beta)
    speed = (seen[:, 2] - truth[:, 2]) / (1.6 * beta)
    for error in (angle, speed):
        assert 0.999 < np.abs(error).max() < 1.00001
        np.testing.assert_allclose(np.sort(error), np.linspace(-1, 1, len(error)), atol=0.02)
    assert abs(np.corrcoef(angle, speed)[0, 1]) < 0.02
    np.testing.assert_allclose(reward, task_reward + beta, atol=1e-12)
    assert (info["looked"] == (beta < 1)).all()


def test_gusts_are_normal():
    gusty, calm = (first_step("peekgym/Pendulum-v1", [0], gust=gust)[0] for gust in (0.1, 0))
    kick = (gusty[:, 2] - calm[:, 2]) / 0.1
    np.testing.assert_allclose(np.quantile(kick, [0.0228, 0.1587, 0.5, 0.8413, 0.9772]), [-2, -1, 0, 1, 2], atol=0.05)


@pytest.mark.parametrize("name", ["peekgym/Chain-v0", "peekgym/PendulumGust-v0"])
def test_a_plan_plays_alike_through_skip(name):
    options = {"cost": 0.7, "discount": 0.9, "max_interval": 6, "show_age": False}
    planned, stepped = gym.make(name, sensing="plan", **options), gym.make(name, sensing="skip", **options)
    np.testing.assert_array_equal(planned.reset(seed=4)[0], stepped.reset(seed=4)[0])
    planned.action_space.seed(4)
    miss, done = stepped.action_space.sample().dtype.type(0 if "Chain" in name else -1), False
    while not done:
        action = planned.action_space.sample()
        ticks = action[0] + 1 if "Chain" in name else round(float(action[0]))
        seen, reward, _, done, info = planned.step(action)
        steps = [stepped.step([action[1 + t], 1 if t == ticks - 1 else miss]) for t in range(info["ticks"])]
        np.testing.assert_array_equal(seen, steps[-1][0])
        assert reward == pytest.approx(sum(0.9**t * step[1] for t, step in enumerate(steps)), abs=1e-12)
        assert done == steps[-1][3]


@pytest.mark.parametrize("seed", range(20))
def test_cartpole_follows_gymnasium(seed):
    options = {"sutton_barto_reward": seed % 2 == 1}
    ours, theirs = gym.make("peekgym/CartPole-v1", **options), gym.make("CartPole-v1", **options)
    assert (ours.action_space, ours.observation_space) == (theirs.action_space, theirs.observation_space)
    assert ours.spec.max_episode_steps == theirs.spec.max_episode_steps
    theirs.action_space.seed(seed)
    for given in ({"seed": seed}, {}, {"options": {"low": -0.1, "high": 0.02}}):
        np.testing.assert_array_equal(ours.reset(**given)[0], theirs.reset(**given)[0])
        done = False
        while not done:
            action = theirs.action_space.sample()
            a, b = ours.step(action), theirs.step(action)
            np.testing.assert_allclose(a[0], b[0], rtol=0, atol=1e-6)
            assert a[1:] == b[1:]
            done = a[2]


@pytest.mark.parametrize("options", [{"low": 0.1, "high": -0.1}, {"low": 0.06}, {"high": -0.06}], ids=str)
def test_cartpole_refuses_crossed_bounds_as_gymnasium_does(options):
    with pytest.raises(ValueError, match="Lower bound"):
        gym.make("CartPole-v1").reset(options=options)
    ours = gym.make("peekgym/CartPole-v1")
    with pytest.raises(peekgym.InvalidInput, match="low: must be at most high"):
        ours.reset(options=options)
    assert ours.reset(options={"low": 0.125, "high": 0.125})[0].tolist() == [0.125] * 4


@pytest.mark.parametrize("task", ["Pendulum-v1", "CartPole-v1", "FrozenLake-v1"])
def test_thresholds_and_frame_rates_are_gymnasiums(task):
    theirs = gym.make(task)
    for ours in (gym.make(f"peekgym/{task}"), gym.make_vec(f"peekgym/{task}", 2)):
        assert ours.spec.reward_threshold == theirs.spec.reward_threshold
        assert ours.metadata["render_fps"] == theirs.metadata["render_fps"]


@pytest.mark.filterwarnings("error")
def test_the_papers_pendulum_is_not_out_of_date():
    for make in (gym.make, gym.make_vec):
        assert make("peekgym/Pendulum-v0").spec.version == 0
    with pytest.warns(UserWarning, match="latest versioned"):
        assert gym.make("peekgym/Pendulum").spec.id == "peekgym/Pendulum-v1"

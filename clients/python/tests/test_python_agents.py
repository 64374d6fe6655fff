import csv
import os
import pickle
import signal
import threading
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from conftest import PUMP, command
from gymnasium import spaces
from simulators import Breaking, Shapes, Tank

import peekgym

MEASURES = ["return", "task_return", "discounted_return", "cost", "looks"]
SKIP = {"sensing": "skip", "cost": 0.2}


@pytest.fixture(autouse=True)
def _rescues_stay_with_the_test(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


@pytest.fixture(scope="module")
def tank_policy():
    return peekgym.train(Tank, steps=60_000, **SKIP)


def flags(options):
    return [word for key, value in options.items() for word in ("-o", f"{key}={value}")]


@pytest.mark.parametrize(
    ("task", "agent", "options"),
    [
        ("PendulumGust-v0", "ppo", {"show_age": False}),
        ("CartPole-v1", "trpo", {"sensing": "plan", "max_interval": 3, "flat_actions": True}),
        ("ChainInterval-v0", "gaussian-q", {}),
        ("ChainInterval-v0", "random", {}),
        ("FrozenLake-v1", "dyna-atmq", {"sensing": "skip", "cost": 0.01}),
        (PUMP, "optimal", {"sensing": "skip", "cost": 2}),
    ],
)
def test_python_gives_the_command_lines_file_and_figures(task, agent, options, tmp_path):
    theirs, ours = tmp_path / "theirs", tmp_path / "ours"
    command("train", task, "--agent", agent, "--seed", 2, "--steps", 9000, "--out", theirs, *flags(options))
    peekgym.train(task, agent, seed=2, steps=9000, **options).save(ours)
    assert ours.read_bytes() == theirs.read_bytes()

    policy = peekgym.load(ours)
    want = command("eval", "--policy", theirs, "--episodes", 20, "--seed", 5)
    got = peekgym.evaluate(policy, task, 20, 5, **options)
    assert [got[name] for name in MEASURES] == [want[name] for name in MEASURES]

    with peekgym.Env(task, **options) as env:
        observation, _ = env.reset(seed=6)
        policy.reset(seed=6)
        total, ended = 0, False
        while not ended:
            observation, _, terminated, truncated, info = env.step(policy(observation))
            total += info["looked"]
            ended = terminated or truncated
    assert total == got.totals.looks[1]


def test_a_policy_follows_each_lane_of_a_batch_through_its_episodes():
    options = {"sensing": "skip", "cost": 0.01}
    together, alone = (peekgym.train("FrozenLake-v1", "optimal", **options) for _ in range(2))
    envs = gym.make_vec("peekgym/FrozenLake-v1", 3, autoreset_mode="SameStep", **options)
    observations, _ = envs.reset(seed=0)
    endings = 0
    for _ in range(300):
        actions = together(observations)
        assert actions[1].tolist() == alone(observations[1]).tolist()
        observations, _, terminated, truncated, _ = envs.step(actions)
        together.reset(terminated | truncated)
        if terminated[1] or truncated[1]:
            alone.reset()
            endings += 1
    assert endings > 2
    envs.close()


def test_a_policy_refuses_what_it_cannot_read(tank_policy, tmp_path):
    policy = pickle.loads(pickle.dumps(tank_policy))
    for observation, words in ([1, 2, 3], "have 2 numbers"), ([np.nan, 0], "is not in"), ("no", "must be numbers"):
        with pytest.raises(peekgym.InvalidInput, match=words):
            policy(observation)
    assert policy([0.5, 0])[0] == 1
    with pytest.raises(peekgym.InvalidInput, match="call reset"):
        policy([[1, 0], [2, 0]])
    with pytest.raises(peekgym.InvalidInput, match="its sensing is skip, not interval"):
        peekgym.evaluate(policy, Tank, sensing="interval")
    (tmp_path / "text").write_text("not a policy")
    with pytest.raises(peekgym.InvalidInput, match="not a usable policy file"):
        peekgym.load(tmp_path / "text")


def test_ppo_learns_when_to_look_at_a_simulator(tank_policy):
    learnt = peekgym.evaluate(tank_policy, Tank, 100, **SKIP)
    assert learnt["return"].mean > -20, "random play gets about -48, and never refilling -220"
    assert learnt.looks.mean < 25
    assert tank_policy.curve[-1].discounted_return > tank_policy.curve[0].discounted_return + 15
    assert tank_policy.curve[-1].steps == tank_policy.steps


@pytest.mark.parametrize(
    ("agent", "sensing"), [("qlearn", "plan"), ("gaussian-q", "interval"), ("amrl-q", "skip"), ("dyna-atmq", "skip")]
)
def test_tabular_learners_cross_gymnasiums_lake(agent, sensing):
    def lake():
        return gym.make("FrozenLake-v1", desc=["SF", "FG"], is_slippery=False, max_episode_steps=8)

    options = {"sensing": sensing, "cost": 0.01, "max_interval": 2, "discount": 0.9}
    policy = peekgym.train(lake, agent, steps=6000, **options)
    assert peekgym.evaluate(policy, lake, 5, **options).task_return.mean == 1


def test_a_loaded_policy_takes_a_dict_and_gives_the_environments_numbers(tmp_path):
    def make():
        seen = spaces.Dict(gear=spaces.Discrete(3, start=1), joints=spaces.Box(-1, 1, (2,)))
        return Shapes(seen, spaces.Discrete(2, start=7))

    options = {"sensing": "select", "max_looks": 5}
    peekgym.train(make, steps=1, **options).save(tmp_path / "policy")
    policy = peekgym.load(tmp_path / "policy")
    envs, env = peekgym.wrap(make, num_envs=3, **options), peekgym.wrap(make, **options)
    actions = policy(envs.reset(seed=0)[0])
    assert envs.action_space.contains(actions)
    policy.reset()
    assert policy(env.reset(seed=2)[0]).tolist() == actions[2].tolist()


def test_what_agents_cannot_play_is_said():
    for task, agent, words in [
        (lambda: Shapes(spaces.Box(0, 255, (64, 64, 3), np.uint8)), "ppo", "stays in Python"),
        (lambda: Shapes(spaces.Discrete(2), spaces.Box(-np.inf, np.inf)), "ppo", "has no bounds"),
        (lambda: Shapes(spaces.Discrete(2)), "optimal", "tables of chances"),
        (Tank, "pop", 'did you mean "ppo"'),
        (Tank(), "ppo", "a function that makes one"),
        (lambda: peekgym.wrap(Tank()), "ppo", "already peekgym's"),
    ]:
        with pytest.raises(peekgym.InvalidInput, match=words):
            peekgym.train(task, agent)


def crash(*_):
    raise StopIteration("mine")


def interrupt(*result):
    signal.raise_signal(signal.SIGINT)
    return result


@pytest.mark.parametrize(
    ("fault", "error"),
    [(crash, StopIteration), (lambda _, *rest: ([np.nan], *rest), ValueError), (interrupt, KeyboardInterrupt)],
)
def test_a_failing_environment_loses_nothing(fault, error):
    fuse = iter(range(20_000))
    with pytest.raises(error) as caught:
        peekgym.train(lambda: Breaking(fuse, fault), **SKIP)
    assert 8000 < caught.value.policy.steps < 20_000
    rescued = peekgym.load(caught.value.__notes__[0].rsplit(" ", 1)[1][:-1])
    assert rescued.steps == caught.value.policy.steps
    with pytest.raises(error) as caught:
        peekgym.train(lambda: Breaking(fuse, fault), **SKIP)
    assert not hasattr(caught.value, "policy")


def test_ctrl_c_stops_a_built_in_task_and_keeps_the_policy():
    def press_soon(curve):
        if len(curve) == 1:
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()

    with pytest.raises(KeyboardInterrupt) as caught:
        peekgym.train("Pendulum-v1", steps=20_000_000, callback=press_soon)
    assert 0 < caught.value.policy.steps < 20_000_000
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_callback_sees_the_curve_grow_and_may_stop_it(capsys):
    lengths = []

    def until_balanced(curve):
        lengths.append(len(curve))
        time.sleep(0.05)  # Long enough for a line of progress to come.
        if curve[-1].discounted_return > 100:
            raise StopIteration

    policy = peekgym.train("CartPole-v1", callback=until_balanced, progress=True)
    assert lengths == list(range(1, len(policy.curve) + 1))
    assert policy.steps == policy.curve[-1].steps < 500_000


def test_bench_gives_the_command_lines_table(tmp_path):
    want = command(
        *("bench", "ChainInterval-v0", "--agents", "clock,qlearn", "--costs", "0.5,2", "--seeds", 2),
        *("--steps", 20000, "--episodes", 50, "-s", "qlearn.epsilon=0.2", "--out", tmp_path / "theirs"),
    )
    curves = []
    arguments = {"seeds": 2, "steps": 20000, "episodes": 50, "settings": {"qlearn": {"epsilon": 0.2}}}
    got = peekgym.bench("ChainInterval-v0", ["clock", "qlearn"], [0.5, 2], callback=curves.append, **arguments)
    assert got == want
    assert {(c[0].agent, c[0].cost, c[0].seed) for c in curves} == {("qlearn", p, s) for p in (0.5, 2) for s in (0, 1)}
    assert "clock" in str(got)


def test_bench_plays_given_policies_at_every_price(tank_policy, tmp_path):
    agents = ["random", "ppo", tank_policy, lambda seen: [seen[0] < 2, 1]]
    table = peekgym.bench(Tank, agents, [0.2, 1], seeds=1, steps=3000, episodes=40, out=tmp_path, sensing="skip")
    rows = {(row.agent, row.price): row for row in table.rows}
    assert len(rows) == 8
    assert rows["python policy", 1].cost.mean == 30
    assert rows["ppo policy", 0.2]["return"] == peekgym.evaluate(tank_policy, Tank, 40, **SKIP)["return"]
    assert (tmp_path / "prices.png").exists()


def test_a_sweep_never_reuses_the_runs_of_a_simulator_that_may_have_changed(tmp_path, monkeypatch):
    before = peekgym.bench(Tank, ["random"], episodes=5, out=tmp_path)
    step = Tank.step
    monkeypatch.setattr(Tank, "step", lambda self, _: step(self, 1))
    assert (
        before.rows[0]["return"].mean
        != peekgym.bench(Tank, ["random"], episodes=5, out=tmp_path).rows[0]["return"].mean
    )


def test_an_interrupted_sweep_keeps_its_finished_runs():
    def press(curve):
        if curve[0].cost == 3:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as caught:
        peekgym.bench("ChainInterval-v0", ["qlearn"], [1, 2, 3], seeds=1, steps=20000, episodes=9, callback=press)
    assert {row.price for row in caught.value.table.rows} in ({1}, {2}, {1, 2})


def refill_when_low(seen):
    return [seen[0] < 3, seen[1] >= 2]


def test_every_form_of_a_task_gives_one_evaluation():
    def evaluate(task, policy=refill_when_low, **options):
        return peekgym.evaluate(policy, task, 37, 3, **options).totals

    def for_all(seen):
        return np.stack(refill_when_low(seen.T), axis=1)

    want = evaluate(Tank, **SKIP)
    assert evaluate(Tank(), **SKIP) == want
    assert evaluate(Tank, for_all, batched=True, **SKIP) == want
    assert evaluate(gym.vector.SyncVectorEnv([Tank] * 4), for_all, **SKIP) == want
    for mode in ("NextStep", "SameStep", "Disabled"):
        assert evaluate(peekgym.wrap(Tank, num_envs=5, autoreset_mode=mode, **SKIP), for_all) == want
    env = peekgym.wrap(Tank(), env_info=True, **SKIP)
    doubled = gym.wrappers.TransformObservation(gym.wrappers.ClipReward(env, 0, 0), lambda x: 2 * x, None)
    assert evaluate(doubled, lambda seen: (refill_when_low(seen / 2), None)) == want
    doubled.reset(seed=0)
    doubled.step([0, 0])
    with pytest.raises(peekgym.InvalidInput, match="takes no more: cost"):
        evaluate(env, cost=1)


@pytest.mark.parametrize("limit", [{}, {"max_episode_steps": 7}])
@pytest.mark.parametrize("sensing", ["skip", "interval"])
def test_a_ready_made_environment_is_compared_with_the_optimum_of_its_own_length(sensing, limit):
    options = {"sensing": sensing, "cost": 1} | limit
    want = peekgym.evaluate(lambda _: [0, 1], "Chain-v0", 20, **options)
    with gym.make("peekgym/Chain-v0", **options) as env:
        got = peekgym.evaluate(lambda _: [0, 1], env, 20)
    assert (got.totals, got.get("optimum")) == (want.totals, want.get("optimum"))
    assert "optimum" in got or (sensing, limit) == ("interval", {"max_episode_steps": 7})


@pytest.mark.parametrize("options", [{"sensing": "interval"}, {"sensing": "select", "delay": 1}, {"sensing": "noise"}])
def test_a_trace_adds_up_to_its_evaluation_in_python_and_in_csv(options, tmp_path):
    options = options | {"cost": 0.5}
    policy = peekgym.train("CartPole-v1", steps=5000, **options)
    trace = peekgym.record(policy, "CartPole-v1", 40, 3, **options)
    totals = peekgym.evaluate(policy, "CartPole-v1", 40, 3, **options).totals
    np.testing.assert_allclose(np.bincount(trace["episode"], trace["task_reward"]), totals.task_return)
    np.testing.assert_allclose(np.bincount(trace["episode"], trace["cost"]), totals.cost)
    assert trace["tick"].tolist() == [tick + 1 for ticks in totals.task_return for tick in range(int(ticks))]
    np.testing.assert_array_equal(trace["observation"][:, :4], trace["sample"].astype(np.float32))

    policy.save(tmp_path / "policy")
    command("eval", "--policy", tmp_path / "policy", "--episodes", 40, "--seed", 3, "--trace", tmp_path / "trace.csv")
    with Path(tmp_path / "trace.csv").open() as file:
        heading, *rows = csv.reader(file)
    table = np.array(rows, float)
    for name, values in trace.items():
        places = [i for i, title in enumerate(heading) if title.split(".")[0] == name]
        np.testing.assert_array_equal(table[:, places].astype(values.dtype).reshape(values.shape), values)


def test_a_trace_holds_the_truth_that_the_policy_never_saw(where):
    given = []

    def policy(seen):
        given.append(seen)
        return refill_when_low(seen)

    trace = peekgym.record(policy, Tank, 2, 5, **SKIP, **where)
    second = trace["episode"] == 1
    tank = Tank()
    tank.reset(seed=6)
    assert [tank.step(control)[0].tolist() for control in trace["control"][second, 0]] == trace["truth"][
        second
    ].tolist()
    np.testing.assert_array_equal(trace["sample"][trace["looked"]], trace["truth"][trace["looked"]])
    np.testing.assert_allclose(given[31:], trace["observation"][second][:-1], rtol=1e-6)


def test_an_interrupted_recording_keeps_its_finished_episodes():
    fuse = iter(range(70))
    with pytest.raises(KeyboardInterrupt) as caught:
        peekgym.record(refill_when_low, lambda: Breaking(fuse, interrupt), **SKIP)
    assert caught.value.trace["episode"].tolist() == [0] * 30 + [1] * 30

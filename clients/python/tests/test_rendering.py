"""Frames, recordings, and watching a live run."""

import subprocess

import gymnasium as gym
import numpy as np
import pytest
from conftest import IDS, PUMP, assert_same, serving
from PIL import Image

from peekgym import _server


@pytest.mark.parametrize("name", IDS)
def test_rendering_changes_no_trajectory(name, where):
    options = where | ({"model": PUMP} if "Tabular" in name else {})
    shown, plain = gym.make_vec(name, 2, render_mode="rgb_array", **options), gym.make_vec(name, 2, **options)
    assert_same(shown.reset(seed=0), plain.reset(seed=0))
    plain.action_space.seed(0)
    frames = [shown.render()]
    for _ in range(8):
        actions = plain.action_space.sample()
        assert_same(shown.step(actions), plain.step(actions))
        frames.append(shown.render())
    assert {(frame.shape, frame.dtype) for pair in frames for frame in pair} == {((500, 500, 3), np.dtype(np.uint8))}
    assert (frames[0][0] != frames[1][0]).any()
    assert plain.render() is None


def test_each_tick_has_a_frame_and_the_command_draws_the_same(tmp_path, url):
    env = gym.make("peekgym/ChainInterval-v0", render_mode="rgb_array")
    env.reset(seed=5)
    env.step([0, 10])
    frames = env.unwrapped.render_ticks()
    assert len(frames) == 11
    np.testing.assert_array_equal(frames[-1], env.render())
    for place in ([], ["--url", url]):
        flags = ["--agent", "optimal", "--seed", "5", "--ticks", "7", "--png", tmp_path / "frame.png", *place]
        subprocess.run([_server.binary(), "watch", "ChainInterval-v0", *flags], check=True)
        np.testing.assert_array_equal(Image.open(tmp_path / "frame.png").convert("RGB"), frames[6])


def test_gymnasiums_own_wrappers(tmp_path, monkeypatch, url):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    with gym.make("peekgym/PendulumSkip-v0", render_mode="human", url=url) as env:
        env.reset()
        assert env.window.get_size() == (500, 500)
    plain = gym.make("peekgym/PendulumSkip-v0", render_mode="rgb_array", url=url)
    with gym.wrappers.RecordVideo(plain, str(tmp_path)) as env:
        env.reset()
        for _ in range(5):
            env.step([1, 1])
    assert next(tmp_path.glob("*.mp4")).stat().st_size > 1000


@pytest.fixture
def empty_server():
    with serving() as (url, _):
        yield url


def test_a_live_run_is_listed_and_recorded(tmp_path, empty_server):
    url = empty_server
    env, file = gym.make("peekgym/PendulumGust-v0", url=url, max_episode_steps=30), tmp_path / "live.gif"
    env.reset()
    for _ in range(20):
        env.step([0, 1])
    with subprocess.Popen([_server.binary(), "watch", "--url", url, "--gif", file], stdout=subprocess.PIPE) as watcher:
        while watcher.poll() is None:
            if env.step([1, 1])[3]:
                env.reset()
        assert b"PendulumGust-v0  skip" in watcher.stdout.read()
    assert Image.open(file).n_frames == 31


def test_a_build_without_the_window_says_what_to_do():
    done = subprocess.run([_server.binary(), "watch", "Chain-v0", "--agent", "random"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "--gif" in done.stderr

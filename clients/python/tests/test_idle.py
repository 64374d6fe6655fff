"""Between calls: heartbeats, a relay's pings, and leaving."""

import contextlib
import json
import queue
import subprocess
import sys
import threading
import time

import gymnasium as gym
import pytest
from conftest import assert_same, command, python, serving, through_loopback
from websockets.sync.client import connect
from websockets.sync.server import serve

import peekgym
from peekgym import _server

NAME = "peekgym/Pendulum-v1"


@contextlib.contextmanager
def relay(talk):
    with serve(talk, "127.0.0.1", 0, subprotocols=["peekgym.v1"], compression=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


@pytest.fixture
def relayed(url):
    """An environment behind a relay, and the relay's end of its connection."""
    clients = queue.Queue()

    def forward(client):
        clients.put(client)
        with connect(url, proxy=None) as upstream:
            for message in client:
                upstream.send(message)
                client.send(upstream.recv())

    with relay(forward) as address, gym.make(NAME, url=address) as env:
        yield env, clients.get()


def test_a_ping_is_answered_between_calls(relayed):
    env, client = relayed
    for seed in range(2):
        assert client.ping().wait(30)
        assert_same(env.reset(seed=seed), gym.make(NAME).reset(seed=seed))


@pytest.mark.parametrize("flags", [["--no-tls"], ["--addr", "0.0.0.0:0"]], ids=["plain", "tls"])
def test_heartbeats_change_no_reply(flags):
    with serving("--heartbeat", "100us", "--token", "secret", *flags) as (url, _):
        beaten = gym.make_vec(NAME, 3, url=through_loopback(url), token="secret")
        calm = gym.make_vec(NAME, 3)
        assert_same(beaten.reset(seed=0), calm.reset(seed=0))
        for step in range(2000):
            if step % 1000 == 0:
                time.sleep(0.6)  # Thousands of heartbeats: more than a day's.
            actions = calm.action_space.sample()
            assert_same(beaten.step(actions), calm.step(actions))


def test_heartbeats_are_cleared_and_steps_stay_on_the_fast_path(relayed, monkeypatch):
    env, client = relayed
    env.reset(seed=0)
    for _ in range(5000):
        client.pong()
    assert client.ping().wait(30), "the ping is behind the pongs, so all have been read"
    monkeypatch.delattr("peekgym._websocket.WebSocket._receive")
    assert env.step([0])[1] < 0


def test_half_a_ping_after_a_reply(url):
    def talk(client):
        rest = b""
        with connect(url, proxy=None) as upstream:
            for count, message in enumerate(client):
                upstream.send(message)
                reply = upstream.recv()
                if count < 2:
                    client.send(reply)
                    continue
                ping = b"\x89\x04\x82\x24\x82\x24"
                cut = count % len(ping)
                client.socket.sendall(rest + bytes([0x82, len(reply)]) + reply + ping[:cut])
                rest = ping[cut:]

    with relay(talk) as relayed, gym.make(NAME, url=relayed) as env:
        direct = gym.make(NAME)
        assert_same(env.reset(seed=0), direct.reset(seed=0))
        for _ in range(12):
            assert_same(env.step([1]), direct.step([1]))


def test_heartbeats_do_not_put_off_a_timeout():
    def beat(client):
        with contextlib.suppress(Exception):
            while True:
                client.pong()
                time.sleep(0.01)

    with relay(beat) as url, pytest.raises(peekgym.Timeout):
        gym.make(NAME, url=url, timeout=0.3)


def test_a_stop_while_idle_still_says_why():
    with serving() as (url, process):
        env = gym.make(NAME, url=url)
        process.terminate()
        process.wait()
        env.unwrapped._batch.connection.websocket.catch_up()
        with pytest.raises(peekgym.ConnectionLost, match="the server is shutting down"):
            env.reset()


FORK = """
if os.fork() == 0:
    env.close()
    sys.exit()
os.wait()
env.reset()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="forks")
@pytest.mark.parametrize(
    "ending", ["env.close()", "del env", "pass", FORK, "go"], ids=["close", "drop", "exit", "fork", "go"]
)
def test_a_clean_exit_is_logged_as_normal(ending):
    arguments = [_server.binary(), "serve", "--addr", "127.0.0.1:0", "--log-json", "--heartbeat", "10ms"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            if ending == "go":
                command("eval", "Chain-v0", "--agent", "random", "--url", url)
            else:
                python(f"import os, sys, gymnasium, peekgym\nenv = gymnasium.make({NAME!r}, url={url!r})\n{ending}")
            logs = map(json.loads, server.stderr)
            assert next(log for log in logs if log["msg"] == "disconnected")["cause"] == "normal"
        finally:
            server.kill()

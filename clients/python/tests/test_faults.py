"""Whatever goes wrong gives the right result, or a prompt exception that names the cause."""

import contextlib
import gc
import os
import random
import signal
import socket
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium as gym
import pytest
import trustme
from conftest import assert_same, command, python, serving, through_loopback
from test_process import START, gone, server_of
from websockets.sync.client import connect
from websockets.sync.server import serve

import peekgym

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals, fork and /proc")
NAME = "peekgym/PendulumGust-v0"


def started(**keywords):
    env = gym.make(NAME, max_episode_steps=-1, **keywords)
    env.reset(seed=0)
    env.step([0, 1])
    return env


def assert_lost_until_reset(env):
    with pytest.raises(peekgym.ConnectionLost, match="episodes are lost"):
        env.step([0, 1])
    fresh = started()
    assert_same((env.reset(seed=1), env.step([1, 1])), (fresh.reset(seed=1), fresh.step([1, 1])))


def test_a_killed_server():
    env = started()
    server_of(env).process.kill()
    server_of(env).process.wait()
    with pytest.raises(peekgym.ConnectionLost, match=r"killed by signal 9 \(exit status -9\); its last stderr"):
        env.step([0, 1])
    assert_lost_until_reset(env)


def test_a_stopped_server():
    with serving() as (url, process):
        env = started(url=url, timeout=0.5)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        with pytest.raises(TimeoutError, match=f"{url} did not answer within the timeout of 0.5 s"):
            env.step([2, 1])
        process.send_signal(signal.SIGCONT)
        assert_lost_until_reset(env)


def test_a_graceful_stop_says_why():
    with serving() as (url, process):
        envs = [started(url=url), gym.make_vec(NAME, 200000, url=url)]
        envs[1].reset()
        process.terminate()
        assert process.wait(10) == 0
        for env in envs:
            with pytest.raises(peekgym.ConnectionLost, match=f"{url}: the server is shutting down"):
                env.step(env.action_space.sample())
    with serving("--addr", url.removeprefix("ws://")) as (again, _):
        assert again == url, "the port is free at once"


def test_an_unreachable_server():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"ws://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(peekgym.ConnectionLost, match=f"cannot connect to {url}: .*refused"):
            gym.make(NAME, url=url)


def test_a_server_that_cannot_start(tmp_path, monkeypatch):
    script = tmp_path / "server"
    monkeypatch.setenv("PEEKGYM_SERVER", str(script))
    with pytest.raises(peekgym.ConnectionLost, match="cannot start the server"):
        gym.make(NAME)
    script.write_text("#!/bin/sh\necho out of cheese >&2\nexit 3\n")
    script.chmod(0o755)
    with pytest.raises(peekgym.ConnectionLost, match=r"exit status 3.*out of cheese"):
        gym.make(NAME)


def test_another_protocol(url, monkeypatch):
    monkeypatch.setattr("peekgym._websocket.PROTOCOL", "peekgym.v9")
    with pytest.raises(peekgym.ConnectionLost, match=r"server speaks protocol peekgym\.v1 and the client peekgym\.v9"):
        gym.make(NAME, url=url)


def test_interrupts_never_give_a_stale_reply(where):
    def interrupt(*_):
        raise KeyboardInterrupt

    env, fresh, dice = started(**where), started(), random.Random(0)
    want = fresh.reset(seed=3), fresh.step([1, 1])
    gc.collect()  # Python drops an interrupt that lands in a finaliser.
    previous = signal.signal(signal.SIGUSR1, interrupt)
    for _ in range(60):
        timer = threading.Timer(dice.uniform(0, 0.002), os.kill, (os.getpid(), signal.SIGUSR1))
        with contextlib.suppress(KeyboardInterrupt):
            timer.start()
            while True:
                env.step([-2, 1])
        assert_same((env.reset(seed=3), env.step([1, 1])), want)
    signal.signal(signal.SIGUSR1, previous)


def test_threads_share_an_environment(where):
    shared, alone = started(**where), started()
    with ThreadPoolExecutor(4) as pool:
        rewards = list(pool.map(lambda _: shared.step([1, 1])[1], range(2000)))
    assert sorted(rewards) == sorted(alone.step([1, 1])[1] for _ in range(2000))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_never_touches_its_parents_environment(where):
    env, untouched = started(**where), started()
    if (child := os.fork()) == 0:
        status = 1
        try:
            with pytest.raises(peekgym.ConnectionLost, match="before a fork"):
                env.step([2, 1])
            assert_lost_until_reset(env)
            env.close()
            status = 0
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert_same(env.step([1, 1]), untouched.step([1, 1]))


def test_kill_9_takes_the_server_even_if_a_forked_child_lives():
    code = START + "import time\nif (child := os.fork()): print(pid, child, flush=True)\ntime.sleep(60)"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        pid, child = map(int, parent.stdout.readline().split())
        parent.kill()
    try:
        assert gone(pid, within=2)
    finally:
        os.kill(child, signal.SIGKILL)


def test_ctrl_c_spares_the_server():
    code = (
        "import signal, time\nsignal.signal(2, lambda *_: 0); os.killpg(0, 2); time.sleep(1); print(len(env.reset()))"
    )
    assert python("import os; os.setsid()" + START + code).strip() == "2"


def test_no_proxy_is_used(url):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        names = dict.fromkeys(
            ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "ws_proxy"), f"http://127.0.0.1:{proxy.getsockname()[1]}"
        )
        python(f"import gymnasium, peekgym; gymnasium.make({NAME!r}, url={url!r}, timeout=5).reset()", **names)


def test_only_its_owner_can_reach_a_self_started_server():
    env = started()
    url = server_of(env).url
    assert stat.S_IMODE(Path(url.removeprefix("ws+unix://")).parent.stat().st_mode) == 0o700
    with pytest.raises(peekgym.ConnectionLost, match="token"):
        gym.make(NAME, url=url)


def test_the_token_stays_out_of_sight(capfd):
    token = "correct-horse"
    with serving("--token", token) as (url, process):
        with pytest.raises(peekgym.ConnectionLost, match="token is missing or wrong") as refused:
            gym.make(NAME, url=url, token=token + "s")
        single, vector = started(url=url, token=token), gym.make_vec(NAME, 2, url=url, token=token)
        shown = [single, single.spec, vars(single.unwrapped._batch), vector, vector.spec, refused.value]
        assert token not in repr(shown) + Path(f"/proc/{process.pid}/cmdline").read_text()
        gym.make(single.spec).reset()
    logs = capfd.readouterr().err
    assert "code=unauthorized" in logs
    assert token not in logs


def test_any_other_address_gets_a_token():
    with serving("--addr", "0.0.0.0:0") as (url, process):
        url = through_loopback(url)
        started(url=url, token=process.stdout.readline().removeprefix("PEEKGYM_TOKEN="))
        with pytest.raises(peekgym.ConnectionLost, match="token"):
            started(url=url)


def test_tls_in_both_clients(tmp_path, monkeypatch):
    authority, pair = trustme.CA(), tmp_path / "pair.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pair)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with serving("--tls-cert", pair, "--tls-key", pair) as (url, _):
        with pytest.raises(peekgym.ConnectionLost, match="CERTIFICATE_VERIFY_FAILED"):
            started(url=url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        secure, own = (gym.make_vec(NAME, 5000, url=u) for u in (url, None))
        actions = own.action_space.sample()
        assert_same((secure.reset(seed=0), secure.step(actions)), (own.reset(seed=0), own.step(actions)))
        play = ["eval", "Chain-v0", "--agent", "random"]
        assert command(*play, "--url", url) == command(*play)


def test_a_proxy_that_pings_and_fragments(url):
    def relay(client):
        with connect(url, proxy=None) as upstream:
            for count, message in enumerate(client):
                upstream.send(message)
                reply = upstream.recv()
                if count > 6:
                    client.ping()
                client.send([reply[:5], reply[5:]] if count % 2 else reply)

    with serve(relay, "127.0.0.1", 0, subprotocols=["peekgym.v1"], compression=None) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        relayed, direct = started(url=f"ws://127.0.0.1:{proxy.socket.getsockname()[1]}"), started()
        for _ in range(10):
            assert_same(relayed.step([1, 1]), direct.step([1, 1]))
        relayed.close()


@pytest.mark.parametrize("keywords", [{"url": "ws+unix:///none/\x1b[2J"}, {"\x1b[2J": {1}}])
def test_an_error_cannot_drive_a_terminal(keywords):
    with pytest.raises(peekgym.Error) as caught:
        peekgym.Env("Chain-v0", **keywords)
    assert "\\x1b[2J" in str(caught.value)
    assert "\x1b" not in str(caught.value)

"""A token reaches its server, and nothing else."""

import base64
import contextlib
import copy
import logging
import os
import pickle
import socket
import ssl
import sys
import threading
import traceback
from pathlib import Path

import cloudpickle
import gymnasium as gym
import pytest
import trustme
from conftest import assert_same, command, python, serving, through_loopback
from gymnasium.envs.registration import EnvSpec
from websockets.sync.server import serve

import peekgym

NAME = "peekgym/Chain-v0"
TOKEN = "correct-horse"
ENCODED = base64.b64encode(TOKEN.encode()).decode()
MAKERS = {
    "single": lambda **where: gym.make(NAME, **where),
    "wrapped": lambda **where: gym.wrappers.RecordEpisodeStatistics(gym.make(NAME, **where)),
    "bare": lambda **where: peekgym.Env("Chain-v0", **where),
    "vector": lambda **where: gym.make_vec(NAME, 2, **where),
    "wrapped vector": lambda **where: gym.wrappers.vector.RecordEpisodeStatistics(gym.make_vec(NAME, 2, **where)),
}


@pytest.fixture(scope="module")
def locked():
    with serving("--token", TOKEN) as (url, _):
        yield url


@pytest.mark.parametrize("kind", MAKERS)
def test_no_pickle_or_spec_holds_the_token_and_copies_work(kind, locked):
    env = MAKERS[kind](url=locked, token=TOKEN)
    env.reset(seed=0)
    shown = [repr(env), cloudpickle.dumps(env), pickle.dumps(env.unwrapped)]
    for spec in (env.spec, env.unwrapped.spec):
        if spec is not None:
            shown += [repr(spec), spec.to_json(), pickle.dumps(spec)]
    assert TOKEN not in repr(shown)
    for twin in (copy.deepcopy(env), pickle.loads(cloudpickle.dumps(env))):
        assert_same(twin.reset(seed=1), env.reset(seed=1))


def test_gymnasiums_own_vector_holds_no_token(locked):
    env = gym.make_vec(NAME, 2, vectorization_mode="sync", url=locked, token=TOKEN)
    env.reset(seed=0)
    assert TOKEN not in repr([env.spec, env.spec.to_json(), cloudpickle.dumps(list(env.env_fns))])
    assert_same(gym.make_vec(env.spec).reset(seed=1), env.reset(seed=1))


def test_a_spec_makes_another_in_this_process(locked):
    env = gym.make(NAME, url=locked, token=TOKEN)
    for spec in (env.spec, pickle.loads(pickle.dumps(env.spec)), EnvSpec.from_json(env.spec.to_json())):
        assert_same(gym.make(spec).reset(seed=0), env.reset(seed=0))


@pytest.mark.skipif(sys.platform == "win32", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_has_the_token(locked):
    spec = gym.make(NAME, url=locked, token=TOKEN).spec
    with contextlib.closing(gym.vector.AsyncVectorEnv([lambda: gym.make(spec)], context="fork")) as workers:
        assert workers.reset(seed=0)[0].tolist() == [0]


def test_another_process_takes_the_token_from_its_environment(locked, tmp_path):
    env = gym.make(NAME, url=locked, token=TOKEN)
    env.reset(seed=0)
    (tmp_path / "env").write_bytes(pickle.dumps(env))
    code = """
    import pickle, peekgym
    try:
        print(pickle.load(open("env", "rb")).step(0)[0])
    except peekgym.Error as error:
        print(error)
    """
    assert "set PEEKGYM_TOKEN" in python(code, cwd=tmp_path)
    assert int(python(code, cwd=tmp_path, PEEKGYM_TOKEN=TOKEN)) == env.step(0)[0]


def test_results_and_debug_logs_hold_no_token(locked, caplog):
    caplog.set_level(logging.DEBUG)
    where = {"url": locked, "token": TOKEN}
    results = [peekgym.solve("Chain-v0", **where), peekgym.evaluate(lambda _: 0, "Chain-v0", episodes=2, **where)]
    assert TOKEN not in repr([results, cloudpickle.dumps(results), caplog.text])


def failure(match, **keywords):
    """Returns all that a failed ``make`` could show, hidden causes included."""
    with pytest.raises(peekgym.Error, match=match) as caught:
        gym.make(NAME, **keywords)
    shown = traceback.format_exception(caught.value)
    error = caught.value
    while error is not None:
        shown += [repr(error), repr(vars(error))]
        error = error.__cause__ or error.__context__
    return "".join(shown)


@contextlib.contextmanager
def gateway(answer, tls=None):
    """Gives one client a fixed answer. Yields its port, and a list that gets what the client sent."""
    heard = []

    def attend():
        client, _ = listener.accept()
        with contextlib.suppress(OSError), tls.wrap_socket(client, server_side=True) if tls else client as peer:
            heard.append(peer.recv(1 << 16))
            peer.sendall(answer.encode())

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=attend, daemon=True)
        thread.start()
        yield listener.getsockname()[1], heard
        thread.join()


def http(status, body):
    return f"HTTP/1.1 {status}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (http("401 No", '{"error": "invalid_token"}'), "token is missing or wrong"),
        (http("401 No", '{"error": {"reason": 1}}'), "token is missing or wrong"),
        (http("401 No", "[]"), "token is missing or wrong"),
        (http("401 No", f"{{not JSON {TOKEN}"), "token is missing or wrong"),
        (http("401 No", f'{{"error": {{"code": "unauthorized", "message": "{ENCODED}"}}}}'), "missing or wrong"),
        (http("403 No", f'{{"error": {{"code": "forbidden", "message": "{TOKEN}"}}}}'), "HTTP status 403"),
        (http(f"502 {TOKEN}", TOKEN), "HTTP status 502"),
        (f"HTTP/1.1 101 Yes\r\nConnection: Upgrade\r\nUpgrade: {TOKEN}\r\n\r\n", "does not open a websocket"),
        (f"{TOKEN}\r\n\r\n", "not HTTP"),
        ("", "closed the connection"),
    ],
)
def test_no_failed_handshake_repeats_the_token(answer, cause):
    with gateway(answer) as (port, _):
        shown = failure(cause, url=f"ws://127.0.0.1:{port}", token=TOKEN)
    assert TOKEN not in shown
    assert ENCODED not in shown


def test_no_close_reason_repeats_the_token():
    def refuse(client):
        client.recv()
        client.close(1008, client.request.headers["Authorization"])

    with serve(refuse, "127.0.0.1", 0, subprotocols=["peekgym.v1"]) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        assert TOKEN not in failure("1008", url=f"ws://127.0.0.1:{relay.socket.getsockname()[1]}", token=TOKEN)


@pytest.mark.parametrize(
    "keywords", [{"token": TOKEN.encode()}, {"token": f"{TOKEN}\nx"}, {"token": f"{TOKEN}€"}, {"url": 8765}]
)
def test_no_bad_keyword_repeats_the_token(keywords, locked):
    assert TOKEN not in failure("token|url", **{"url": locked, "token": TOKEN} | keywords)


def test_gymnasiums_list_of_keywords_in_a_type_error_holds_no_token(monkeypatch):
    monkeypatch.setattr(peekgym.Env, "__init__", lambda _: None)
    with pytest.raises(TypeError, match="with kwargs") as caught:
        gym.make(NAME, token=TOKEN)
    assert TOKEN not in str(caught.value)


def test_both_clients_check_the_pin(monkeypatch, config_dir):
    with serving("--addr", "0.0.0.0:0", "--token", TOKEN) as (printed, _):
        monkeypatch.setenv("PEEKGYM_TOKEN", TOKEN)
        url = through_loopback(printed)
        bare, _, pin = url.partition("#")
        for form in (url, f"{bare}/#{pin}", f"{bare}#sha256={pin[7:].upper()}"):
            assert_same(gym.make(NAME, url=form).reset(seed=0), gym.make(NAME).reset(seed=0))
        play = ["eval", "Chain-v0", "--agent", "random"]
        assert command(*play, "--url", url) == command(*play)
        for wrong, cause in {
            f"{bare}#sha256={'0' * 64}": "does not match the URL's pin",
            url[:-1]: "64 hexadecimal digits",
            f"{bare}#": "64 hexadecimal digits",
            bare: "#sha256=, use all of it",
            url.replace("wss:", "ws:"): "only a wss:// url",
            bare.replace("wss:", "ws:"): "the server speaks TLS",
        }.items():
            assert TOKEN not in failure(cause, url=wrong)
    assert os.name == "nt" or Path(config_dir, "certificate.pem").stat().st_mode & 0o077 == 0


def test_a_wrong_pin_sends_nothing():
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with gateway("", tls) as (port, heard):
        failure("does not match", url=f"wss://127.0.0.1:{port}#sha256={'0' * 64}", token=TOKEN)
    assert not any(heard)

"""A real nginx on loopback, with the recipe in docs/server.md."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import time

import gymnasium as gym
import pytest
from conftest import ROOT, assert_same, serving

import peekgym
from peekgym import _server

NAME = "peekgym/Chain-v0"
NGINX = shutil.which("nginx") or "/usr/sbin/nginx"
# With this set, nginx and the server keep their own times, and a test takes over a minute.
REAL_TIME = bool(os.environ.get("PEEKGYM_TEST_REAL_TIME"))
PROXY_TIMEOUT = 60 if REAL_TIME else 2
HEARTBEAT = [] if REAL_TIME else ["--heartbeat", "200ms"]


def recipe(folder, port, upstream):
    text = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/server.md").read_text(), re.DOTALL)[1]
    for old, new in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8765": upstream.removeprefix("ws://"),
        "/etc/ssl/lab.pem": f"{folder}/cert.pem",
        "/etc/ssl/lab.key": f"{folder}/key.pem",
    }.items():
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.fixture
def proxy(tmp_path, monkeypatch):
    """Gives a function that puts nginx before a server, and returns nginx's URL."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext keyUsage=digitalSignature,keyCertSign"
    subprocess.run(f"{request} {extensions}".split(), cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))

    def start(upstream):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        settings = [f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")]
        if not REAL_TIME:
            settings.append(f"proxy_read_timeout {PROXY_TIMEOUT}s;")
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}\n"
            f"http {{ access_log off; {' '.join(settings)}\n{recipe(tmp_path, port, upstream)} }}"
        )
        nginx = stack.enter_context(subprocess.Popen([NGINX, "-e", "stderr", "-c", tmp_path / "nginx.conf"]))
        stack.callback(nginx.kill)
        while not (tmp_path / "pid").exists():  # It is written once the port is open.
            assert nginx.poll() is None
            time.sleep(0.02)
        return f"wss://127.0.0.1:{port}"

    with contextlib.ExitStack() as stack:
        yield start


def test_idle_clients_outlive_the_proxys_timeout(proxy, monkeypatch, tmp_path):
    with serving("--no-tls", *HEARTBEAT) as (upstream, server):
        url = proxy(upstream)
        monkeypatch.setenv("PEEKGYM_TOKEN", server.stdout.readline().strip().removeprefix("PEEKGYM_TOKEN="))
        env, direct = gym.make(NAME, url=url), gym.make(NAME)
        assert_same(env.reset(seed=0), direct.reset(seed=0))
        watch = [_server.binary(), "watch", "--url", url, "--png", tmp_path / "frame.png", "--ticks", "1"]
        with subprocess.Popen(watch, stdout=subprocess.PIPE) as watcher, contextlib.ExitStack() as stack:
            stack.callback(watcher.kill)
            assert watcher.stdout.readline().startswith(b"env")
            # A stopped process can answer no ping.
            watcher.send_signal(signal.SIGSTOP)
            time.sleep(PROXY_TIMEOUT + 3)
            watcher.send_signal(signal.SIGCONT)
            assert_same(env.step(0), direct.step(0))
            while watcher.poll() is None:
                env.reset()
                env.step(0)
            assert watcher.returncode == 0


@pytest.mark.skipif(REAL_TIME, reason="shows only that the short timeout bites")
def test_without_heartbeats_the_proxy_drops_an_idle_client(proxy):
    with serving("--no-tls", "--token", "secret", "--heartbeat", "1h") as (upstream, _):
        env = gym.make(NAME, url=proxy(upstream), token="secret")
        time.sleep(PROXY_TIMEOUT + 3)
        with pytest.raises(peekgym.ConnectionLost):
            env.reset()


@pytest.mark.parametrize(("flags", "cause"), [(["--no-tls"], "token is missing"), ([], "a proxy needs a token")])
def test_the_proxy_lets_nobody_in_without_a_token(proxy, flags, cause):
    with serving(*flags) as (upstream, _):
        url = proxy(upstream)
        with pytest.raises(peekgym.ConnectionLost, match=cause):
            gym.make(NAME, url=url)
        listing = subprocess.run([_server.binary(), "watch", "--list", "--url", url], capture_output=True, text=True)
        assert cause in listing.stderr

"""The real window, under Xvfb. It needs `make window`."""

import os
import re
import subprocess
import time

import pytest
from conftest import ROOT
from PIL import Image, ImageGrab

WATCH = [ROOT / "bin/peekgym", "watch", "ChainInterval-v0", "--agent", "optimal"]


@pytest.fixture
def display(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "900x800x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as xvfb:
        monkeypatch.setenv("DISPLAY", f":{xvfb.stdout.readline().strip()}")
        yield os.environ["DISPLAY"]
        xvfb.terminate()


def xdotool(*arguments):
    return subprocess.check_output(["xdotool", *map(str, arguments)], text=True, timeout=30).strip()


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_keys_and_resizing_show_the_rasterisers_frames(display, tmp_path):
    def shows(seed, ticks, size, left=0):
        flags = ["--seed", seed, "--ticks", ticks, "--size", size, "--png", tmp_path / "frame.png"]
        subprocess.run([*WATCH, *map(str, flags)], check=True)
        frame = Image.open(tmp_path / "frame.png").convert("RGB").tobytes()
        eventually(lambda: ImageGrab.grab((left, 0, left + size, size), xdisplay=display).tobytes() == frame)

    with subprocess.Popen([*WATCH, "--paused", "--seed", "4"]) as process:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "peekgym")
            xdotool("windowmove", window, 0, 0, "mousemove", 890, 790, "windowfocus", "--sync", window)
            shows(seed=4, ticks=0, size=500)
            xdotool("key", *["Right"] * 14)
            shows(seed=4, ticks=14, size=500)
            xdotool("windowsize", window, 840, 700, "key", "n", "Right")
            shows(seed=5, ticks=1, size=700, left=70)
            xdotool("key", "Up", "Up", "Down", "space")
            eventually(lambda: xdotool("getwindowname", window).endswith(", 10 ticks/s"))
            eventually(lambda: int(re.search(r"tick (\d+)", xdotool("getwindowname", window))[1]) > 8)
            xdotool("key", "q")
            assert process.wait(10) == 0
        finally:
            process.kill()


def test_no_display_gives_one_sentence(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    done = subprocess.run(WATCH, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "no display" in done.stderr

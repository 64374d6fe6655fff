"""Runs the examples in the README and the docs."""

import re
import shlex
import subprocess

import pytest
from conftest import ROOT, python

from peekgym import _server

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples(page, url, tmp_path):
    code = "\n".join(blocks(page, "python")).replace("ws://127.0.0.1:8765", url)
    assert python(code, cwd=tmp_path), "a page's examples print something"


def test_the_protocols_example_needs_none_of_our_client(url):
    code = blocks(ROOT / "docs/protocol.md", "python")[0].replace("ws://127.0.0.1:8765", url)
    printed = python(code + "import sys; assert 'peekgym' not in sys.modules")
    assert printed.strip() == blocks(ROOT / "docs/protocol.md", "text")[0].strip()


def test_the_demo_learns():
    printed = python(
        f"import runpy; runpy.run_path({str(ROOT / 'clients/python/examples/demo.py')!r}, run_name='__main__')"
    )
    before, after = ([float(x) for x in line.split()[1:]] for line in printed.splitlines()[-2:])
    assert before[2] < -900
    assert after[2] > -200
    assert after[1] < 150


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_commands(page, tmp_path):
    """CI itself runs the lines that begin with make, pip and go."""
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program in ("peekgym", "make", "pip", "go")
        if program == "peekgym":
            subprocess.run([_server.binary(), *arguments], cwd=tmp_path, check=True)

"""The ``peekgym`` command. It stands outside the package so that it need not import Gymnasium."""

import os
import signal
import subprocess
import sys
from pathlib import Path


def main() -> None:
    binary = str(Path(__file__).with_name("peekgym") / "bin" / "peekgym")
    if sys.platform != "win32":
        os.execv(binary, [binary, *sys.argv[1:]])
    signal.signal(signal.SIGINT, lambda *_: None)  # The command gets it too, and has work to save.
    sys.exit(subprocess.call([f"{binary}.exe", *sys.argv[1:]]))

"""Runs the app in a process of its own, and starts that again whenever it crashes."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gazelet.errors import GazeletError
from gazelet.storage import profile_store

# 1 means that no window can be shown, as after logging out, or on Windows that the user ended the task.
NO_DESKTOP, CRASHED = 1, 70
STOPPED = (0, 128 + signal.SIGINT, -signal.SIGINT, -signal.SIGTERM)
STEADY_S = 60.0  # a crash after this long is not one of a row
LONGEST_DELAY_S = 10.0
MAX_LOG_BYTES = 2**20


def log_path() -> Path:
    return profile_store.home() / "app.log"


def log(message: str, descriptor: int = 2) -> None:
    """Unbuffered, so that a full disk neither stops the app nor spoils its exit status."""
    with suppress(OSError):
        os.write(descriptor, f"{message}\n".encode(errors="replace"))


def supervise(command: Sequence[str]) -> None:
    """Adds a last word to the command: how many times in a row it has crashed."""
    crash_count = 0
    profile_store.create_home(profile_store.locate(None))
    while True:
        start_s = time.monotonic()
        code = _run([*command, str(crash_count)])
        if code in STOPPED:
            return
        if code == NO_DESKTOP:
            last = log_path().read_text("utf-8", "replace").rstrip().rpartition("\n")[2]
            raise GazeletError(last.removeprefix("gazelet: "))
        crash_count = crash_count + 1 if time.monotonic() - start_s < STEADY_S else 1
        time.sleep(min(crash_count - 1, LONGEST_DELAY_S))


def _run(command: list[str]) -> int:
    """Its output goes to the log, which also gives it the streams that pythonw lacks."""
    full = log_path().exists() and log_path().stat().st_size > MAX_LOG_BYTES
    with log_path().open("wb" if full else "ab") as file:
        log(f"Started on {time.ctime()}.", file.fileno())
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file) as program:
            try:
                return program.wait()
            except KeyboardInterrupt:
                if sys.platform != "win32":  # there, Ctrl-C reaches it too, and this would kill it
                    program.terminate()
                program.wait()
                return 0

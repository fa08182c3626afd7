"""Chooses the firmware to run, and execs it. This runs from the factory copy, which no update touches."""

import logging
import os
import signal
import subprocess
import sys
from pathlib import Path

from . import paths
from .log import start_logging
from .slots import Slots

PACKAGE = "gazelet_firmware.boards.pi"
COMPILE_S = 1500
TRIAL_S = 180  # from the end of compiling until a host must have been answered
MAX_FAILED_STARTS = 3

log = logging.getLogger(__name__)


def environment(folder: Path) -> dict[str, str]:
    """The service file names the factory copy's caches. A slot keeps its own inside itself."""
    return os.environ | {"PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": str(folder / "cache")}


def choose(slots: Slots, starts: Path) -> str:
    """The slot to run, or "" for the factory copy. Firmware that runs well deletes the file `starts`."""
    if slots.trial and slots.tried:
        slots.reject("It stopped, or answered no host, before it had proved itself.")
    if slots.trial:
        slots.begin_trial()
        failure = _compile(slots.folder(slots.trial))
        if not failure:
            return slots.trial
        slots.reject(failure)
    if slots.failure:
        log.warning("The last update was given up. %s", slots.failure)
    with starts.open("ab") as tally:
        tally.write(b".")
    if slots.active and starts.stat().st_size > MAX_FAILED_STARTS:
        log.error("Slot %s keeps failing. Running the factory firmware.", slots.active)
        return ""
    return slots.active


def _compile(folder: Path) -> str:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", f"{PACKAGE}.warm"],
            env=environment(folder),
            capture_output=True,
            text=True,
            errors="replace",
            timeout=COMPILE_S,
        )
    except subprocess.TimeoutExpired:
        return f"It had not compiled after {COMPILE_S} s."
    if done.returncode:
        log.error("%s", done.stderr[-4000:])
        last_line = done.stderr.strip().rpartition("\n")[2][:300]
        return f"It failed its self-test: {last_line or f'exit status {done.returncode}'}"
    os.sync()
    return ""


def main() -> None:
    start_logging(paths.RUNTIME)
    slots = Slots(paths.STATE)
    try:
        slot = choose(slots, paths.RUNTIME / "starts")
    except OSError:
        log.exception("The slots cannot be written.")
        slot = slots.active
    if slot and slot == slots.trial:
        signal.alarm(TRIAL_S)  # it outlives exec, and ends firmware that does not cancel it
    command = [sys.executable, "-P", "-m", f"{PACKAGE}.main", slot]
    os.execve(sys.executable, command, environment(slots.folder(slot)) if slot else os.environ)


if __name__ == "__main__":
    main()

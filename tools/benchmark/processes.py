"""Runs whole programs as a user does, and says what they cost."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from gazelet import GazeletError

PROGRAMS = Path(__file__).with_name("programs")
GAZELET = (sys.executable, "-m", "gazelet")
# An installed package has its bytecode, and writes its output in blocks.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name not in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
}


class Cost(NamedTuple):
    seconds: float
    cpu_s: float
    peak_mb: float
    printed: str


def run(*words: object, **variables: str) -> str:
    """Returns what it printed."""
    command = [str(word) for word in words]
    done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT | variables)
    if done.returncode:
        raise GazeletError(f"`{' '.join(command)}` failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def cost_of(*words: object, **variables: str) -> Cost:
    *printed, last = run(sys.executable, "-S", PROGRAMS / "metered.py", *words, **variables).splitlines()
    seconds, cpu_s, peak_mb = json.loads(last)
    return Cost(seconds, cpu_s, peak_mb, "\n".join(printed))


def python(program: str, *words: object) -> list[str]:
    """The command for a module of programs/."""
    return [sys.executable, "-m", f"{__package__}.programs.{program}", *map(str, words)]

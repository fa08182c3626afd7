"""Prints the tables behind docs/internals/speed.md. Run it in a clone, on an idle Linux machine.

Other trackers need an environment of their own. Keep to this MediaPipe, since later ones send usage metrics:

    python3 -m venv build/peers && build/peers/bin/pip install mediapipe==0.10.21 eyetrax==0.4.0
    python -m tools.benchmark --peer build/peers/bin/python
"""

import argparse
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

from gazelet import GazeletError
from gazelet_firmware.formats.method_table import METHODS
from tools.benchmark import (
    app,
    files,
    frames,
    keyboard,
    latency,
    micropython,
    outputs,
    simulator,
    starting,
    training,
)
from tools.benchmark.footage import SIZES, Studio
from tools.benchmark.job import MAIN_METHODS, Job

BUSY_LOAD = 0.8
PARTS = {
    "frames": frames.measure,
    "micropython": micropython.measure,
    "latency": latency.measure,
    "outputs": outputs.measure,
    "starting": starting.measure,
    "files": files.measure,
    "training": training.measure,
    "simulator": simulator.measure,
    "keyboard": keyboard.measure,
    "app": app.measure,
}


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no {text}")
    return Path(text)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m tools.benchmark", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; left out, all of them")
    add("--methods", choices=METHODS, nargs="+", default=METHODS, metavar="METHOD", help=", ".join(METHODS))
    add("--sizes", choices=SIZES, nargs="+", default=SIZES, metavar="SIZE", help=", ".join(SIZES))
    add("--seed", type=int, default=41, help="which simulated person")
    add("--keep", type=Path, metavar="FOLDER", help="keeps the simulated recordings for later runs")
    add("--peer", type=existing, metavar="PYTHON", help="the interpreter that has MediaPipe")
    add("--landmarker", type=existing, metavar="FILE", help="Google's face_landmarker.task, to time EyeTrax")
    add("--micropython", type=existing, default=shutil.which("micropython"), metavar="PROGRAM")
    for kind in MAIN_METHODS:
        about = f"your own, for both {kind} methods"
        add(f"--{kind}-recordings", type=existing, nargs=2, metavar=("CALIBRATION", "TEST"), help=about)
    add(
        "--empty", type=existing, metavar="FOLDER", help="pictures without a user, to go with your recordings"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
    if options.landmarker and not options.peer:
        parser.error("--landmarker needs --peer.")
    if options.empty and not (options.strip_recordings or options.face_recordings):
        parser.error("--empty needs --strip-recordings or --face-recordings.")
    return options


def describe_machine() -> str:
    facts = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", facts.read_text() if facts.exists() else "")
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}."
        + " **The machine was busy, which spoils these figures.**"
        * (os.getloadavg()[0] > BUSY_LOAD)
    )


def run_part(name: str, job: Job) -> bool:
    start_s = time.perf_counter()
    try:
        PARTS[name](job)
    except GazeletError as error:
        print(f"({name} failed) {error}", file=sys.stderr)
        return False
    print(f"({name} took {time.perf_counter() - start_s:.0f} s)", file=sys.stderr)
    return True


def main() -> None:
    options = read_options()
    pairs = {kind: pair for kind in MAIN_METHODS if (pair := getattr(options, f"{kind}_recordings"))}
    print(describe_machine())
    with tempfile.TemporaryDirectory() as folder:
        studio = Studio(Path(folder), options.keep or Path(folder), options.seed)
        programs = options.peer, options.landmarker, options.micropython
        job = Job(studio, options.methods, options.sizes, pairs, options.empty, *programs)
        succeeded = [run_part(name, job) for name in dict.fromkeys(options.parts or PARTS)]
    sys.exit(not all(succeeded))


if __name__ == "__main__":
    main()

"""Runs the tracker on 32-bit, single-precision MicroPython. See docs/build/micropython.md.

python -m tools.rig.measure_micropython
"""

import argparse
import math
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from tools.rig.measure import HERE, REPOSITORY, RIG, prepare

from gazelet.storage.profile import load_profile

H7_PLUS_HZ = 480e6
# An assumption: the core issues at most two a cycle, and its heap is in SDRAM behind a 16 kB cache.
INSTRUCTIONS_PER_CYCLE = (0.4, 0.9)
DISTANCE_MM = 450.0  # A little nearer than the simulated person sits, so no angle is understated.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--method", default="strip", choices=("strip", "strip-classic"))
    firmware = str(REPOSITORY / "firmware")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        os.environ["GAZELET_HOME"] = folder
        prepare(out, parser.parse_args().method)
        screen = load_profile(out / "profile.gazelet").screen
        subprocess.run(
            ["gcc", "-O2", "-shared", "-fPIC", "-o", out / "count.so", HERE / "count_instructions.c"],
            check=True,
        )
        program: list[str | Path] = [
            HERE / "track_film.py",
            out / "model.bin",
            out / "person.bin",
            (out / "focal_px").read_text(),
        ]
        board = subprocess.run(
            [
                "qemu-arm",
                "-plugin",
                out / "count.so",
                RIG / "micropython-armhf",
                "-X",
                "heapsize=4M",
                *program,
            ],
            env=os.environ | {"MICROPYPATH": firmware},
            capture_output=True,
            check=True,
        )
        host = subprocess.check_output([sys.executable, *program])

    there, here = (np.array(list(struct.iter_unpack("<ff", each))) for each in (board.stdout, host))
    assert screen.width_mm
    gaps_deg = np.hypot(*(there - here).T) * math.degrees(screen.width_mm / screen.width_px / DISTANCE_MM)
    with_gaze = [int(np.isfinite(each[:, 0]).sum()) for each in (there, here)]
    print(f"Of {len(here)} frames, {with_gaze[0]} have gaze on MicroPython and {with_gaze[1]} on CPython.")
    print(f"Degrees between them: mean {np.nanmean(gaps_deg):.3f}, most {np.nanmax(gaps_deg):.3f}.")
    counts = np.diff(np.array(board.stderr.split(), float))
    rates = " to ".join(f"{H7_PLUS_HZ * each / counts.mean():.1f}" for each in INSTRUCTIONS_PER_CYCLE)
    print(f"Million instructions a frame: mean {counts.mean() / 1e6:.1f}, most {counts.max() / 1e6:.1f}.")
    print(f"Estimated frames a second on an OpenMV H7 Plus: {rates}.")


if __name__ == "__main__":
    main()

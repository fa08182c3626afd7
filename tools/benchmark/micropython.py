"""The time that the portable firmware takes for a frame on MicroPython."""

import sys
from itertools import islice
from pathlib import Path
from statistics import fmean

import gazelet_firmware
from gazelet.storage.profile import load_profile
from tools.benchmark.footage import Footage, Order, read_picture, to_and_fro
from tools.benchmark.frames import TITLES
from tools.benchmark.job import Job
from tools.benchmark.processes import PROGRAMS, run
from tools.benchmark.tables import median_and_tail_ms, print_table

PORTABLE_METHODS = ("strip", "strip-classic")
FRAME_COUNT = 120


def row_of(footage: Footage, scene: str, job: Job) -> list[str]:
    files = footage.empty if scene == "empty" else footage.film
    pictures = [read_picture(file, "grey") for file in islice(to_and_fro(files), FRAME_COUNT)]
    model, film = job.studio.folder / "model.bin", job.studio.folder / "film.bin"
    model.write_bytes(load_profile(footage.profile).model)
    film.write_bytes(b"".join(picture.tobytes() for picture in pictures))
    height, width = pictures[0].shape
    printed = run(
        *(job.micropython, "-X", "heapsize=8M", PROGRAMS / "portable.py"),
        *(model, film, scene, width, height, footage.focal_px),
        MICROPYPATH=str(Path(gazelet_firmware.__file__).parents[1]),
    )
    timings = [tuple(map(int, line.split())) for line in printed.splitlines()[1:]]
    seconds = [us / 1e6 for us, found in timings if found or scene != "tracked"]
    gaze_share = fmean(found for _, found in timings)
    return [f"`{footage.method}`", TITLES[scene], *median_and_tail_ms(seconds), f"{gaze_share:.0%}"]


def measure(job: Job) -> None:
    if not job.micropython:
        print("MicroPython is left out: it is not on the PATH.", file=sys.stderr)
        return
    footages = job.studio.simulated(map(Order, job.among(PORTABLE_METHODS)))
    rows = (row_of(footage, scene, job) for footage in footages for scene in TITLES)
    print_table("MicroPython, ms", ["Method", "Grey 640x480", "Median", "99%", "With gaze"], rows, labels=2)

"""How long a user waits before anything happens, with the start of Python itself."""

import sys
import time
from collections.abc import Iterator
from statistics import median

import numpy as np

from tools.benchmark.footage import Order, read_picture
from tools.benchmark.job import Job
from tools.benchmark.latency import device_port
from tools.benchmark.processes import GAZELET, run
from tools.benchmark.tables import print_table, verdict

RUNS = 3
# Each prints the moment at which it has what its user waits for.
FIRST_SAMPLE = """
import sys, time, gazelet
with gazelet.connect(sys.argv[1]) as device:
    next(device.samples())
    print(time.perf_counter())
assert not {"numba", "cv2", "scipy"} & set(sys.modules)
"""
FIRST_FRAME = """
import sys, time, numpy, gazelet
gazelet.Tracker(sys.argv[1], focal_px=float(sys.argv[2])).process(numpy.load(sys.argv[3]), 0.0)
print(time.perf_counter())
"""


def row_of(name: str, goal_s: float, *words: object, stamped: bool = False) -> list[str]:
    """Timed to the program's end, unless it is `stamped`."""
    waits_s = []
    for _ in range(RUNS):
        start_s = time.perf_counter()
        printed = run(*words)
        waits_s.append((float(printed) if stamped else time.perf_counter()) - start_s)
    return [name, f"{median(waits_s):.2f}", f"{goal_s}, {verdict(median(waits_s) < goal_s)}"]


def rows_of(job: Job) -> Iterator[list[str]]:
    footages = job.studio.simulated(map(Order, job.methods))
    python = (sys.executable, "-c")
    yield row_of("`gazelet --help`", 0.2, *GAZELET, "--help")
    yield row_of("`import gazelet`", 0.2, *python, "import gazelet")
    with device_port(footages[0]) as port:
        yield row_of("The first sample from a device", 0.5, *python, FIRST_SAMPLE, port, stamped=True)
        yield row_of(
            "The same with `gazelet track`, to its end",
            0.5,
            *GAZELET,
            "track",
            "--source",
            port,
            "--seconds",
            0.001,
        )
    for footage in footages:
        np.save(picture := job.studio.folder / "first.npy", read_picture(footage.film[0]))
        words = (*python, FIRST_FRAME, footage.profile, footage.focal_px, picture)
        yield row_of(f"The first frame of a `{footage.method}` tracker", 1.5, *words, stamped=True)


def measure(job: Job) -> None:
    print_table("Starting, s", ["Waiting for", "Median", "Goal"], rows_of(job))

"""From a frame's arrival in a device to its sample in a client's hands, in another process."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np

import gazelet
from tools.benchmark.footage import Footage, Order
from tools.benchmark.job import MAIN_METHODS, Job
from tools.benchmark.processes import ENVIRONMENT, python
from tools.benchmark.tables import median_and_tail_ms, print_table, verdict

INTERVAL_NS = 1_000_000_000 // 60
SETTLING_FRAMES, FRAME_COUNT = 20, 400
GOALS_S = (0.001, 0.003)


@contextmanager
def device_port(footage: Footage) -> Iterator[str]:
    words = python("device", footage.profile, footage.focal_px, INTERVAL_NS, *footage.film)
    pipe = subprocess.PIPE
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True, env=ENVIRONMENT) as process:
        if not (port := process.stdout.readline().strip() if process.stdout else ""):
            raise gazelet.GazeletError("The emulated device did not start.")
        yield port


def row_of(footage: Footage) -> list[str]:
    delays_s = []
    with device_port(footage) as port, gazelet.connect(port) as client:
        for sample in islice(client.samples(), SETTLING_FRAMES, SETTLING_FRAMES + FRAME_COUNT):
            now_ns = time.perf_counter_ns()
            # Both processes have one clock. Rounding takes away the error of the measured offset.
            delays_s.append((now_ns - round(sample.time_s * 1e9 / INTERVAL_NS) * INTERVAL_NS) / 1e9)
    met = all(np.percentile(delays_s, (50, 99)) < GOALS_S)
    return [f"`{footage.method}`", footage.title, *median_and_tail_ms(delays_s), verdict(met)]


def measure(job: Job) -> None:
    sizes = dict.fromkeys((job.sizes[0], job.sizes[-1]))
    footages = job.studio.simulated(Order(m, size) for m in job.among(MAIN_METHODS) for size in sizes)
    headings = [
        "Method",
        "Frame",
        "Median",
        "99%",
        "Under {:g} and {:g}".format(*(1000 * s for s in GOALS_S)),
    ]
    print_table("From frame to client, ms", headings, map(row_of, footages), labels=2)

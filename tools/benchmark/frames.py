"""The time that `gazelet.Tracker.process` takes for a frame, in turns with other trackers."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from statistics import fmean, median

import gazelet
from tools.benchmark.footage import SIZES, Footage, Order, read_picture, to_and_fro
from tools.benchmark.job import MAIN_METHODS, Job
from tools.benchmark.peers import Peer, Timing, start_peer
from tools.benchmark.tables import figure, median_and_tail_ms, print_table, share

TITLES = {"tracked": "A tracked frame", "cold": "First sight of the user", "empty": "An empty scene"}
COLOURS = ("grey", "RGB")
# The trackers take turns, so that a busy moment slows them all.
TURN_FRAMES = 24
TURNS = {"tracked": 20, "cold": 6, "empty": 6}
MIN_TURNS = 2
SETTLING_FRAMES = 16  # the face methods search every frame just after losing the user
PATIENCE_S = 2.0  # for one row, after which it has no more turns


class Own:
    def __init__(self, footage: Footage, scene: str, files: Sequence[Path], colour: str) -> None:
        self.name = colour
        self.eye_spacings_px: list[float] = []
        self._cold, self._frame_rate, self._count = scene == "cold", footage.frame_rate, 0
        self._tracker = gazelet.Tracker(footage.profile, focal_px=footage.focal_px)
        self._pictures = [read_picture(file, colour) for file in files]

    def run(self, indices: Sequence[int]) -> list[Timing]:
        timings = []
        for index in indices:
            self._count += 1
            if self._cold:
                self._tracker.reset()
            start_s = time.perf_counter()
            sample = self._tracker.process(self._pictures[index], self._count / self._frame_rate)
            timings.append((time.perf_counter() - start_s, sample.valid))
            if math.isfinite(spacing_px := sample.right_x_px - sample.left_x_px):
                self.eye_spacings_px.append(spacing_px)
        return timings


def race(runners: Sequence[Peer | Own], picture_count: int, turns: int) -> dict[str, list[Timing]]:
    order = to_and_fro(range(picture_count))
    timings = defaultdict[str, list[Timing]](list)
    settling = list(islice(order, SETTLING_FRAMES))
    for runner in runners:
        runner.run(settling)
    deadline_s = time.perf_counter() + PATIENCE_S
    for turn in range(turns):
        indices = list(islice(order, TURN_FRAMES))
        for runner in runners:
            timings[runner.name] += runner.run(indices)
        if turn + 1 >= MIN_TURNS and time.perf_counter() > deadline_s:
            break
    return timings


def row_of(footage: Footage, scene: str, peers: Sequence[Peer]) -> list[str]:
    """A tracked row counts only the frames where the user was found. An empty one compares means."""
    files = footage.empty if scene == "empty" else footage.film
    own = [Own(footage, scene, files, colour) for colour in COLOURS]
    for peer in peers:
        peer.load(scene, files)
    timings = race([*peers, *own], len(files), TURNS[scene])
    seconds = {
        name: [each for each, found in timed if found or scene != "tracked"]
        for name, timed in timings.items()
    }
    middle = fmean if scene == "empty" else median
    usual_s = {name: middle(times or [math.nan]) for name, times in seconds.items()}
    row = [f"`{footage.method}`", footage.title]
    if scene == "tracked":
        row.append(f"{median(own[0].eye_spacings_px or [math.nan]):.0f}")
    row += [figure(1000 * usual_s[peer.name]) for peer in peers]
    for colour in COLOURS:
        row += median_and_tail_ms(seconds[colour])
        row += [figure(1000 * usual_s[colour])] * (scene == "empty")
        row += [share(usual_s[colour], usual_s[peer.name]) for peer in peers[:1]]
    return [*row, f"{fmean(found for colour in COLOURS for _, found in timings[colour]):.0%}"]


def headings_of(scene: str, peers: Sequence[Peer]) -> list[str]:
    headings = ["Method", "Frame", *["Eyes apart, px"] * (scene == "tracked")]
    headings += [peer.name + ", mean" * (scene == "empty") for peer in peers]
    for colour in ("Grey", "RGB"):
        headings += [colour, "99%", *["Mean"] * (scene == "empty"), *["Share"] * bool(peers)]
    return [*headings, "With gaze"]


def measure(job: Job) -> None:
    orders = [Order(method, size) for method in job.methods for size in job.sizes]
    if SIZES[-1] in job.sizes:
        orders += [Order(method, SIZES[-1], small_eyes=True) for method in job.among(MAIN_METHODS)]
    footages = job.studio.simulated(orders)
    for method in job.methods:
        if recordings := job.recordings.get(method.split("-")[0]):
            footages.append(job.studio.recorded(method, *recordings, job.empty))
    footages.sort(key=lambda footage: job.methods.index(footage.method))
    with ExitStack() as stack:
        peers = [stack.enter_context(start_peer(job.peer))] if job.peer else []
        if job.peer and job.landmarker:
            peers.append(stack.enter_context(start_peer(job.peer, job.landmarker)))
        for scene, title in TITLES.items():
            rows = (row_of(each, scene, peers) for each in footages if each.empty or scene != "empty")
            print_table(f"{title}, ms", headings_of(scene, peers), rows, labels=2)

"""Time gazelet.Tracker.process beside MediaPipe FaceMesh, on the same frames and in the same run.

MediaPipe needs an environment of its own. Keep to this release, since later ones send usage metrics:

    python3 -m venv build/peers && build/peers/bin/pip install mediapipe==0.10.21
    python tools/benchmark.py build/peers/bin/python
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from typing import cast

import cv2
import numpy as np

import gazelet
from gazelet.calibration.learning import add_sitting, learn
from gazelet.calibration.plans import calibration_plan
from gazelet.calibration.stage import Stage
from gazelet.pictures import Image
from gazelet.playback import looks_of, play
from gazelet.profile import Profile
from gazelet.recording import read_recording
from gazelet.simulator.rig import Rig
from gazelet.sources.files import PICTURE_SUFFIXES
from gazelet.sources.simulated import SimulatedSource
from gazelet.training.samples import SampleSet
from gazelet_firmware.reading import METHODS

SIZES = ("640x480", "1280x720", "1920x1080")
FILM_FRAMES = 150
TURN_FRAMES = 50  # The programs take turns, so that a busy moment slows both.
TRAINING_SAMPLES = 1800
FEWEST_FOUND = 0.9
PEER = "MediaPipe FaceMesh, tracked"

Timing = tuple[float, bool]  # seconds, and whether the frame gave what its scene holds


@dataclass(frozen=True)
class Footage:
    """Pictures are RGB."""

    title: str
    profile: Profile
    focal_px: float | None
    frame_rate: float
    film: list[Image]
    empty: list[Image]


def simulated_rig(method: str, size: str) -> Rig:
    width, height = map(int, size.split("x"))
    return Rig(frame_width=width, frame_height=height, strip="marked" if "strip" in method else "absent")


def simulated_samples(method: str, rig: Rig, seed: int, stretch: float = 1.0) -> SampleSet:
    plan = calibration_plan("standard")
    plan = replace(plan, steps=tuple(replace(s, duration_s=s.duration_s * stretch) for s in plan.steps))
    with gazelet.connect(SimulatedSource.from_seed(seed, rig, live=False), method=method) as client:
        return add_sitting(
            SampleSet(method, rig.screen, ()), Stage(client, rig.screen).show(plan, rig.screen)
        )


def simulated_film(rig: Rig, seed: int, count: int, *, present: bool) -> list[Image]:
    camera = SimulatedSource.from_seed(seed, replace(rig, colour=True), live=False).simulator
    if not present:
        camera.leave()
    return [camera.image.copy() for _ in range(count) if camera.read()]


def simulated_footage(method: str, size: str, seed: int) -> Footage:
    rig = simulated_rig(method, size)
    rooms = [replace(rig, blinds=index % 2 == 0) for index in range(10)]
    return Footage(
        f"{size}, simulated",
        learn(simulated_samples(method, rig, seed)).profile,
        rig.lens.focal_px,
        30.0,
        simulated_film(rig, seed, FILM_FRAMES, present=True),
        [simulated_film(room, index, 1, present=False)[0] for index, room in enumerate(rooms)],
    )


def read_rgb(path: Path) -> Image:
    picture = cv2.imread(str(path), cv2.IMREAD_COLOR)
    if picture is None:
        raise gazelet.GazeletError(f"{path} is not a picture.")
    return cast(Image, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))


def recorded_footage(method: str, calibration: Path, test: Path) -> Footage:
    taught, shown = read_recording(calibration), read_recording(test)
    start = SampleSet(method, taught.screen, (), taught.distance_mm)
    profile = learn(add_sitting(start, looks_of(taught, play(taught, method, "auto")))).profile
    film = [read_rgb(row.file) for row in shown.rows[:FILM_FRAMES]]
    height, width, _ = film[0].shape
    frame_rate = 1 / float(np.median(np.diff([row.time_s for row in shown.rows])))
    return Footage(f"{width}x{height}, {test}", profile, shown.focal_px, frame_rate, film, [])


def with_empty_scenes(footage: Footage, folder: Path) -> Footage:
    """Scaled to the film's size."""
    height, width, _ = footage.film[0].shape
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in PICTURE_SUFFIXES)
    if not files:
        raise gazelet.GazeletError(f"{folder} holds no pictures.")
    scaled = (cv2.resize(read_rgb(path), (width, height), interpolation=cv2.INTER_AREA) for path in files)
    return replace(footage, empty=[cast(Image, picture) for picture in scaled])


class Case:
    def __init__(self, footage: Footage, scene: str, colour: str) -> None:
        self.name = f"gazelet, {scene}, {colour}"
        self._scene, self._frame_rate, self._count = scene, footage.frame_rate, 0
        self._tracker = gazelet.Tracker(footage.profile, focal_px=footage.focal_px)
        self._pictures = footage.empty if scene == "empty scene" else footage.film
        if colour == "grey":
            self._pictures = [cast(Image, cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)) for rgb in self._pictures]

    def run(self, indices: Sequence[int]) -> list[Timing]:
        timings = []
        for index in indices:
            picture = self._pictures[index % len(self._pictures)]
            self._count += 1
            if self._scene == "cold search":
                self._tracker.forget()
            start = time.perf_counter()
            sample = self._tracker.process(picture, self._count / self._frame_rate)
            seconds = time.perf_counter() - start
            timings.append((seconds, sample.state == "no_head" if "empty" in self._scene else sample.valid))
        return timings


class FaceMesh:
    name = PEER

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def run(self, indices: Sequence[int]) -> list[Timing]:
        print(json.dumps(indices), file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline() if self._process.stdout else ""
        return [(seconds, found) for seconds, found in json.loads(answer)]


@contextmanager
def start_facemesh(python: Path, film: list[Image]) -> Iterator[FaceMesh]:
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w+") as log:
        np.save(frames := Path(folder) / "frames.npy", np.array(film))
        words = [python, Path(__file__).with_name("benchmark_facemesh.py"), frames]
        pipe = subprocess.PIPE
        with subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=log, text=True) as process:
            try:
                yield FaceMesh(process)
            except (json.JSONDecodeError, BrokenPipeError) as error:
                log.seek(0)
                raise gazelet.GazeletError(f"MediaPipe stopped:\n{log.read()}\n{__doc__}") from error


def race(footage: Footage, python: Path, turns: int) -> dict[str, list[Timing]]:
    scenes = ["tracked", "cold search"] + ["empty scene"] * bool(footage.empty)
    cases = [Case(footage, scene, colour) for scene in scenes for colour in ("grey", "RGB")]
    forward = list(range(len(footage.film)))
    order = cycle(forward + forward[-2:0:-1])  # to and fro, so that the head never jumps
    timings = defaultdict[str, list[Timing]](list)
    with start_facemesh(python, footage.film) as peer:
        runners: list[FaceMesh | Case] = [peer, *cases]
        for turn in range(1 + turns):
            indices = list(islice(order, TURN_FRAMES))
            for runner in runners:
                timed = runner.run(indices)
                timings[runner.name] += timed if turn else []  # the first turn loads and compiles
    found = np.mean([found for _, found in timings[PEER]])
    if found < FEWEST_FOUND:
        raise gazelet.GazeletError(f"FaceMesh found a face in only {found:.0%} of the frames. Use others.")
    return timings


def print_table(title: str, timings: dict[str, list[Timing]]) -> None:
    """A tracked row times only the frames that were tracked. The others time every frame."""
    times_ms = {
        name: 1000 * np.array([seconds for seconds, right in timed if right or "tracked" not in name])
        for name, timed in timings.items()
    }
    print(
        f"\n| {title} | Median, ms | Mean, ms | 99%, ms | Of FaceMesh's median | Of its mean | Found right |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, times in times_ms.items():
        figures = [f"{figure:.3f}" for figure in (np.median(times), times.mean(), np.percentile(times, 99))]
        ratios = np.median(times_ms[PEER]) / np.median(times), times_ms[PEER].mean() / times.mean()
        right = np.mean([right for _, right in timings[name]])
        print(f"| {name} | {' | '.join(figures)} | 1/{ratios[0]:.1f} | 1/{ratios[1]:.1f} | {right:.0%} |")


def print_training_time(method: str, seed: int) -> None:
    sample_set = simulated_samples(method, simulated_rig(method, SIZES[0]), seed, stretch=1.4)
    sample_set = replace(sample_set, samples=sample_set.samples[:TRAINING_SAMPLES])
    runs = []
    for _ in range(3):
        start_s, cpu_s = time.perf_counter(), time.process_time()
        learn(sample_set)
        runs.append((time.perf_counter() - start_s, time.process_time() - cpu_s))
    seconds, cpu_s = np.median(runs, axis=0)
    count = len(sample_set.samples)
    print(f"\nTraining on {count:,} simulated samples: {seconds:.2f} s ({cpu_s:.2f} s of CPU), median of 3.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", type=Path, help="the interpreter that has MediaPipe")
    parser.add_argument("--method", choices=METHODS, default=METHODS[0])
    parser.add_argument("--sizes", choices=SIZES, nargs="+", default=SIZES[:1], help="of simulated frames")
    parser.add_argument("--seed", type=int, default=0, help="which simulated person")
    parser.add_argument("--recordings", type=Path, nargs=2, metavar=("CALIBRATION", "TEST"))
    parser.add_argument("--empty", type=Path, metavar="FOLDER", help="pictures without a user")
    parser.add_argument("--turns", type=int, default=24, help=f"of {TURN_FRAMES} frames for each row")
    parser.add_argument("--no-training", action="store_true", help="do not time training")
    options = parser.parse_args()
    if not options.python.is_file():
        parser.error(f"there is no {options.python}.\n\n{__doc__}")
    for size in options.sizes[:1] if options.recordings else options.sizes:
        if options.recordings:
            footage = recorded_footage(options.method, *options.recordings)
        else:
            footage = simulated_footage(options.method, size, options.seed)
        footage = with_empty_scenes(footage, options.empty) if options.empty else footage
        print_table(f"{options.method}, {footage.title}", race(footage, options.python, options.turns))
    if not options.no_training:
        print_training_time(options.method, options.seed)


if __name__ == "__main__":
    try:
        main()
    except gazelet.GazeletError as error:
        sys.exit(str(error))

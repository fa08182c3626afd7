"""Calibrate simulated people once, and measure their error in six later sittings.

    python -m tools.accuracy.days

Each has the standard calibration at a 24-inch screen, filmed at 5 Hz with an unknown focal length.
Every third has prescription lenses, and every fourth cannot move their head.
A new tracker follows each sitting from the same profile, and its raw gaze is scored on open-eyed frames.
Seeds 2000 to 2019 are kept for this measurement. To tune anything, choose others with --seeds.
"""

import argparse
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from gazelet.calibration.learning import learn
from gazelet.calibration.plans import MARGIN, Plan, calibration_plan, plan_of
from gazelet.errors import GazeletError
from gazelet.files.atomic import write_atomically
from gazelet.records.frames import Image, to_frame
from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.expression import NEUTRAL
from gazelet.simulator.geometry import Point, unit
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.people import Person
from gazelet.simulator.rig import WIDE_SCREEN, Light, Rig
from gazelet.simulator.truth import Truth
from gazelet.sources.simulated import rig_for
from gazelet.storage.recording import RecordingWriter
from gazelet.training.samples import SampleSet, TrainingSample
from gazelet_firmware.formats.model import Model
from gazelet_firmware.tracking.tracker import Tracker
from tools.accuracy.people import SAGITTA_MM

SITTINGS = ("same", "talking", "evening", "window", "reseated", "tomorrow")
RIG = Rig(WIDE_SCREEN, known_optics=False, distance_mm=580, strip_sagitta_mm=SAGITTA_MM)
FRAME_S = 0.2
FRAMES_PER_TARGET = 2
RESEAT_MM = 80.0
TILT_DEG = 20.0
WRONG_DEG = 5.0

Errors = list[float]  # in degrees, one for each open-eyed frame; NaN where there was no gaze


class Shot(NamedTuple):
    image: Image
    time_s: float  # from the sitting's start
    target_px: Point
    truth: Truth


class Figures(NamedTuple):
    mean_deg: float  # over the frames with gaze
    gaze_share: float
    wrong_share: float  # of all open-eyed frames

    @classmethod
    def of(cls, errors: Iterable[float]) -> "Figures":
        angles = np.fromiter(errors, float)
        found = angles[~np.isnan(angles)]
        count = max(angles.size, 1)
        return cls(
            found.mean() if found.size else math.inf, found.size / count, sum(found > WRONG_DEG) / count
        )


def film(method: str, seed: int, still: bool, target_count: int) -> Iterator[tuple[str, Iterator[Shot]]]:
    """The calibration and then each sitting, by name. Take all of one's shots before the next."""
    random = np.random.default_rng([seed, 4])
    dioptres = random.choice([-5, -3.5, -2, 2, 3]) if seed % 3 == 0 else 0
    person = replace(Person.from_seed(seed), spectacles=method == "strip", lens_dioptres=float(dioptres))
    azimuth_deg = random.choice([-1, 1]) * random.uniform(10, 40)
    rig = rig_for(method, replace(RIG, light=Light(1, azimuth_deg, random.uniform(15, 40), screen=0.05)))
    free = not (still or seed % 4 == 3)

    camera = SimulatedCamera(person, rig)
    camera.head_motion = "free" if free else "still"
    yield "calibrate", _shots(camera, calibration_plan("standard"), 0.0)

    # With no reaction time the eyes land between two frames, so every frame drawn can be scored.
    camera = SimulatedCamera(replace(person, reaction_s=0.0), rig)
    camera.head_motion = "free" if free else "still"
    start_s = 100.0
    for sitting in SITTINGS:
        _arrange(camera, sitting, rig.light, np.random.default_rng([seed, 5, SITTINGS.index(sitting)]))
        places = random.uniform(MARGIN, 1 - MARGIN, (target_count, 2))
        plan = plan_of(map(tuple, places), FRAMES_PER_TARGET * FRAME_S)
        yield sitting, _shots(camera, plan, start_s)
        start_s += plan.duration_s + 10


def _arrange(camera: SimulatedCamera, sitting: str, calibrated: Light, random: np.random.Generator) -> None:
    between, side = random.uniform, math.copysign(1, calibrated.azimuth_deg)
    lights = {
        "evening": Light(between(0.2, 0.35), -side * between(35, 60), between(0, 20), 0.25, screen=0.35),
        "window": Light(1.3, random.choice([-1, 1]) * between(55, 75), 10, 0.3, 0.25, lamp_radius_deg=20),
        "tomorrow": Light(between(0.5, 1.1), -side * between(0, 60), between(0, 50), 0.35, -0.1, 12, 0.15),
    }
    camera.relight(lights.get(sitting, calibrated))
    camera.expression = "talking" if sitting in ("talking", "tomorrow") else NEUTRAL
    camera.tired_lids_mm = {"evening": 0.9, "tomorrow": 0.5}.get(sitting, 0.0)
    camera.pupil_scale = {"evening": 1.25, "window": 0.8, "tomorrow": 1.1}.get(sitting, 1.0)
    posture = eyewear = HeadPose()
    if sitting in ("reseated", "tomorrow"):
        angle = between(0, math.tau)
        shift = RESEAT_MM * unit(np.array([math.cos(angle), between(-0.3, 0.3), math.sin(angle)]))
        roll_deg = random.choice([-TILT_DEG, TILT_DEG]) if sitting == "tomorrow" else between(-8, 8)
        posture = HeadPose(*shift.tolist(), *between(-6, 6, 2).tolist())
        posture = replace(posture, roll_deg=float(roll_deg))
        down_mm = between(-1.5, 3)
        eyewear = HeadPose(between(-1, 1), down_mm, -0.4 * down_mm, between(-1, 1), *between(-2, 2, 2))
    camera.reseat(posture)
    camera.eyewear_offset = eyewear


def _shots(camera: SimulatedCamera, plan: Plan, start_s: float) -> Iterator[Shot]:
    camera.advance(start_s)
    count, end_s = 0, 0.0
    for step in plan.steps:
        target = step.place[0] * WIDE_SCREEN.width_px, step.place[1] * WIDE_SCREEN.height_px
        camera.look_at(*target)
        end_s += step.duration_s
        while count * FRAME_S < end_s - 1e-6:
            camera.render(start_s + (count + 1) * FRAME_S)
            yield Shot(camera.image, count * FRAME_S, target, camera.truth)
            count += 1


def calibrate(method: str, shots: Iterable[Shot]) -> bytes:
    tracker, samples = Tracker(method), []
    for shot in shots:
        tracker.process(to_frame(shot.image, round(shot.time_s * 1e9)))
        samples.append(TrainingSample(shot.time_s, *shot.target_px, tracker.observation()))
    return learn(SampleSet(method, WIDE_SCREEN, tuple(samples))).profile.model


def track(method: str, model: bytes | None, shots: Iterable[Shot]) -> Errors:
    tracker, errors = Tracker(method, Model.from_bytes(model) if model else None), []
    for shot in shots:
        reading = tracker.process(to_frame(shot.image, round(shot.time_s * 1e9)))
        if not shot.truth.blink:
            errors.append(shot.truth.angle_deg(shot.target_px, (reading.raw_x, reading.raw_y)))
    return errors


def write(folder: Path, shots: Iterable[Shot]) -> None:
    """A recording with pictures, and beside it the truth that scoring needs."""
    writer, lines = (
        RecordingWriter(folder, WIDE_SCREEN, None),
        ["file,blink,eye_x_mm,eye_y_mm,eye_z_mm,yaw,pitch,roll"],
    )
    for index, (image, time_s, target, truth) in enumerate(shots):
        writer.add(cv2.imencode(".jpg", image)[1].tobytes(), time_s, target)
        pose = truth.head_pose
        numbers = (f"{number:.3f}" for number in (*truth.eye_mm, pose.yaw_deg, pose.pitch_deg, pose.roll_deg))
        lines.append(f"frames/{index:06}.jpg,{truth.blink:d},{','.join(numbers)}")
    write_atomically(folder / "truth.csv", "\n".join(lines) + "\n")


def table(method: str, people: dict[int, dict[str, Errors]]) -> str:
    def row(name: str, sittings: Iterable[str]) -> str:
        each = {seed: [e for sitting in sittings for e in errors[sitting]] for seed, errors in people.items()}
        worst_deg, worst_seed = max((Figures.of(errors).mean_deg, seed) for seed, errors in each.items())
        pooled = "{:.2f} | {:.1%} | {:.1%}".format(*Figures.of(chain(*each.values())))
        return f"| {name} | {pooled} | {worst_deg:.2f} (seed {worst_seed}) |"

    worst = max(SITTINGS, key=lambda name: Figures.of(chain(*(p[name] for p in people.values()))).mean_deg)
    return "\n".join(
        [
            f"| Sitting: `{method}`, {len(people)} simulated | Mean error, deg | Frames with gaze "
            f"| Over {WRONG_DEG:g} deg wrong | Worst person, deg |",
            "|---|--:|--:|--:|--:|",
            *(row(name, [name]) for name in SITTINGS),
            row("All six", SITTINGS),
            row(f"Worst: {worst}", [worst]),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--method", choices=("strip", "face"), default="strip")
    parser.add_argument("--seeds", type=int, nargs=2, default=(2000, 2019), metavar=("FIRST", "LAST"))
    parser.add_argument("--still", action="store_true", help="nobody can move their head")
    parser.add_argument("--targets", type=int, default=16, help="in each sitting")
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="save recordings instead of measuring")
    options = parser.parse_args()
    method, (first, last) = options.method, options.seeds
    if not 0 <= first <= last or options.targets < 1:
        parser.error("give the lower seed first, none below 0, and at least one target")
    people, failures = {}, []
    for seed in range(first, last + 1):
        sittings, model = film(method, seed, options.still, options.targets), None
        try:
            if options.write:
                folder = options.write / f"days-sim-{seed}-{'strip' if method == 'strip' else 'plain'}"
                for name, shots in sittings:
                    write(folder / (f"test-{name}" if name in SITTINGS else name), shots)
                continue
            model = calibrate(method, next(sittings)[1])
        except GazeletError as error:
            if options.write:
                raise SystemExit(str(error)) from error
            failures.append(f"Seed {seed} did not calibrate, and counts as frames without gaze: {error}")
        people[seed] = {name: track(method, model, shots) for name, shots in sittings}
    if people:
        print(table(method, people))
    if failures:
        raise SystemExit("\n".join(failures))


if __name__ == "__main__":
    main()

"""The experiment of Piratla and Jayasumana (2002), sections 4.4 and 5, with a simulated person.

The paper gives neither its lens nor how far its users turned their heads. A face fills a third of its
picture at the farthest, which makes the focal length 850 px. Its inputs cannot tell a turn from a glance,
so its users can hardly have turned. docs/internals/baselines.md lists what is assumed.
"""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

import gazelet
from gazelet.analysis.evaluation import WINDOW_SIDES_PX
from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.geometry import Point, Vectors
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig, StripKind
from gazelet.simulator.truth import Truth
from gazelet.training.replay import gaze_of
from gazelet.training.samples import SampleSet, TrainingSample
from gazelet.training.train import train
from gazelet_firmware.device.interfaces import Camera
from gazelet_firmware.formats import observation
from gazelet_firmware.formats.observation import Observation
from gazelet_firmware.imaging.frame import Frame

RIG = Rig(focal_px=850, distance_mm=400)
GRID = [(x, y) for y in range(20, 480, 40) for x in range(20, 640, 40)]
TEST_COUNT, NEAREST_MM, FARTHEST_MM = 100, 300.0, 600.0
# A set of samples: the region's column and row, from -1 to 1, and the distance.
SETS = [(column, row, RIG.distance_mm) for column, row in product((0, -1, 1), repeat=2)]
SETS.append((0, 0, FARTHEST_MM))
SWAY_MM, ROLL_DEG = 50.0, 3.0  # the most that a head strays from a set's distance, and from upright
SET_COUNTS = {"A": 10, "B": 9, "C": 6}  # C never sat in the picture's right third
# What must stay in view, from the eyes: the strip's ends; the mark above and the lower lids below.
_REACH_MM, _MIDDLE_MM = np.array([88.0, 58.0]), np.array([0.0, -25.0])


class Shot(NamedTuple):
    target: Point
    pose: HeadPose


@dataclass(frozen=True)
class HeldOutLandmarks:
    feature_errors_px: Vectors  # by test point, eye (the picture's left first) and x, y, upper lid, lower lid
    window_shares: dict[str, list[float]]  # by user. A point without gaze is outside every window


class ShotCamera(Camera):
    """One picture a target, a second after it appears."""

    live, stills = False, True

    def __init__(self, simulator: SimulatedCamera, shots: list[Shot]) -> None:
        self._simulator, self._shots = simulator, shots
        self.truths: list[Truth] = []

    def read(self, timeout_s: float) -> Frame | None:
        simulator, count = self._simulator, len(self.truths)
        if count == len(self._shots):
            return None
        target, simulator.head_motion = self._shots[count]
        simulator.look_at(*target)
        frame = simulator.render(count + 1.0)
        self.truths.append(simulator.truth)
        return frame


def _pose(place: Vectors, distance_mm: float, turns_deg: Vectors) -> HeadPose:
    """`place` runs from -1 to 1 across the part of the picture in which all stays in view."""
    half_view_mm = np.array([RIG.frame_width, RIG.frame_height]) / 2 / RIG.lens.focal_px * (distance_mm - 30)
    x, y = place * (half_view_mm - _REACH_MM) - _MIDDLE_MM
    left, down, back = RIG.camera.to_parent([x, y, distance_mm]) - RIG.seat
    return HeadPose(-left, down, back, *turns_deg)


def _shots(random: np.random.Generator, turn_deg: float) -> list[Shot]:
    def turns() -> Vectors:
        return random.uniform(-1, 1, 3) * [turn_deg, turn_deg, ROLL_DEG]

    taught = [
        Shot(
            target,
            _pose(
                (2 * np.array([column, row]) + random.uniform(-1, 1, 2)) / 3,
                distance_mm + random.uniform(-SWAY_MM, SWAY_MM),
                turns(),
            ),
        )
        for column, row, distance_mm in SETS
        for target in GRID
    ]
    return taught + [
        Shot(
            (random.uniform(0, RIG.screen.width_px), random.uniform(0, RIG.screen.height_px)),
            _pose(random.uniform(-1, 1, 2), random.uniform(NEAREST_MM, FARTHEST_MM), turns()),
        )
        for _ in range(TEST_COUNT)
    ]


def _feature_errors(method: str, packed: bytes, truth: Truth) -> Vectors:
    if not packed:
        return np.full((2, 4), np.nan)
    eyes = np.reshape(
        Observation.from_bytes(packed, method).numbers[observation.EYES : observation.HEAD], (2, -1)
    )
    errors = np.abs(eyes[:, : observation.CONFIDENCE] - np.hstack([truth.pupils, truth.lid_gaps_px]))
    return np.where(eyes[:, observation.CONFIDENCE, None] > 0, errors, np.nan)


def _window_shares(taught: SampleSet, tests: list[TrainingSample]) -> list[float]:
    try:
        model = train(taught).model
    except gazelet.GazeletError as error:
        print(f"No {taught.method} model from {len(taught.samples)} samples, so every point fails: {error}\n")
        return [0.0] * len(WINDOW_SIDES_PX)
    gazes = [gaze or (np.inf, np.inf) for gaze in gaze_of(model, [test.observation for test in tests])]
    misses_px = np.abs(np.array(gazes) - [(test.target_x, test.target_y) for test in tests]).max(axis=1)
    return [float(np.mean(misses_px <= side / 2)) for side in WINDOW_SIDES_PX]


def run_experiment(method: str, strip: StripKind, seed: int, turn_deg: float) -> HeldOutLandmarks:
    """One person plays all three users, so that they differ in their training alone."""
    person = replace(Person.from_seed(seed), blink_interval_s=math.inf)
    shots = _shots(np.random.default_rng(seed), turn_deg)
    camera = ShotCamera(SimulatedCamera(person, replace(RIG, strip=strip)), shots)
    with gazelet.connect(camera, method=method) as client:
        client.stream(observations=True)
        samples = [
            TrainingSample(capture.sample.time_s, *shot.target, capture.observation)
            for shot, capture in zip(shots, client.captures(), strict=True)
        ]
    tests = samples[-TEST_COUNT:]
    shares = {
        user: _window_shares(SampleSet(method, RIG.screen, tuple(samples[: count * len(GRID)])), tests)
        for user, count in SET_COUNTS.items()
    }
    errors = [
        _feature_errors(method, test.observation, truth)
        for test, truth in zip(tests, camera.truths[-TEST_COUNT:], strict=True)
    ]
    return HeldOutLandmarks(np.array(list(errors)), shares)

"""One calibration, and then what an ordinary day does to the picture. The screen is 24 inches, at 55 cm."""

import math
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from gazelet.calibration.plans import plan_of
from gazelet.records.frames import to_frame
from gazelet.screen import Screen
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.people import Person
from gazelet.simulator.rig import WIDE_SCREEN, Light, Rig
from gazelet.training.samples import SampleSet, TrainingSample
from gazelet.training.train import train
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.reading import BLINK, OTHER_CAMERA, TRACKING
from gazelet_firmware.pointer.controller import Pointer
from gazelet_firmware.tracking.tracker import Tracker
from support.calibrated import STANDARD, calibrated, make_camera, tracked_share, watch

PLACES = (384, 216), (1536, 270), (960, 540), (288, 864), (1632, 918), (1152, 162), (672, 702), (1344, 648)
RATE = 5
both_methods = pytest.mark.parametrize("method", ["strip", "face"])


class Use(NamedTuple):
    """Over the settled frames."""

    errors_deg: np.ndarray  # NaN without gaze
    readings: list

    @property
    def deg(self):
        return np.nanmean(self.errors_deg)

    def share(self, state):
        return np.mean([reading.state == state for reading in self.readings])


def unchanged(image):
    return image


def mirrored(image):
    return image[:, ::-1]


def upside_down(image):
    return np.rot90(image, 2)


def lying(roll_deg):
    def pose(t):
        return HeadPose(
            8 * math.sin(0.7 * t), 0, 15 * math.sin(0.4 * t), 3 * math.sin(t), 2 * math.sin(1.3 * t), roll_deg
        )

    return pose


def camera_for(method, motion="free", seed=1, rig=(), **changes):
    strip = "marked" if method == "strip" else "absent"
    rig = Rig(WIDE_SCREEN, distance_mm=550, known_optics=False, strip=strip, **dict(rig))
    person = replace(Person.from_seed(0), blink_interval_s=math.inf, **changes)
    return make_camera(person, rig, motion, RATE, seed)


def frame_of(camera, alter):
    stamp_ns = camera.read().captured_ns
    return to_frame(np.ascontiguousarray(alter(camera.image)), stamp_ns)


@cache
def samples_for(method, motion="free", alter=unchanged, **changes):
    camera, tracker, samples = camera_for(method, motion, 0, **changes), Tracker(method), []
    for step in STANDARD.steps:
        target = step.place[0] * WIDE_SCREEN.width_px, step.place[1] * WIDE_SCREEN.height_px
        camera.look_at(*target)
        for _ in range(round(step.duration_s * RATE)):
            tracker.process(frame_of(camera, alter))
            samples.append(TrainingSample(camera.truth.time_s, *target, tracker.observation()))
    return tuple(samples)


@cache
def training_for(method, *arguments, screen=WIDE_SCREEN, **changes):
    return train(SampleSet(method, screen, samples_for(method, *arguments, **changes)))


def use(training, camera, alter=unchanged):
    model = Model.from_bytes(training.model)
    tracker, errors, readings = Tracker(model.method, model), [], []
    for place in PLACES:
        camera.look_at(*place)
        for index in range(7):
            reading = tracker.process(frame_of(camera, alter))
            if index > 2:
                errors.append(camera.truth.angle_deg(place, (reading.raw_x, reading.raw_y)))
                readings.append(reading)
    return Use(np.array(errors), readings)


def check(result, most_deg, least_share=0.9):
    assert result.share(TRACKING) >= least_share
    assert result.deg < most_deg


@both_methods
def test_light_from_the_screen_alone_does_not_move_the_gaze(method):
    night = Light(level=0.3, azimuth_deg=0, elevation_deg=-8, ambient=0.03)
    check(use(training_for(method), camera_for(method, rig={"light": night, "noise": 2})), 2)


@both_methods
def test_talking_does_not_move_the_gaze(method):
    camera = camera_for(method)
    camera.expression = "talking"
    check(use(training_for(method), camera), 2)


@pytest.mark.parametrize("slip_mm", [3, -2])
def test_a_slip_is_followed_with_no_recentering(slip_mm):
    camera = camera_for("strip")
    camera.slip(slip_mm)
    result = use(training_for("strip"), camera)
    check(result, 1.5)
    assert not any(reading.drifted for reading in result.readings)


@both_methods
@pytest.mark.parametrize("seat", [HeadPose(back_mm=80), HeadPose(right_mm=80), HeadPose(roll_deg=20)])
def test_a_still_calibration_holds_when_the_person_is_put_down_otherwise(method, seat):
    camera = camera_for(method, "still")
    camera.reseat(seat)
    check(use(training_for(method, "still"), camera), 2)


@both_methods
def test_tired_lids_are_no_blinks(method):
    camera = camera_for(method)
    camera.tired_lids_mm = 2.5
    result = use(training_for(method), camera)
    assert result.share(BLINK) <= 0.05
    check(result, 2.5, 0.85)


@both_methods
def test_a_deliberate_blink_clicks(method):
    model, camera = Model.from_bytes(training_for(method).model), camera_for(method, "still")
    tracker, pointer, presses, held = Tracker(method, model), Pointer(1920, 1080), 0, 0
    pointer.options.blink_click, pointer.options.dwell_click, camera.frame_rate = True, False, 15
    camera.look_at(900, 500)
    for index in range(3 * 45):
        if index % 45 == 20:
            camera.shut_eyes(0.9)
        for mouse in pointer.update(tracker.process(camera.read())):
            presses, held = presses + bool(mouse.buttons and not held), mouse.buttons
    assert presses == 3


def test_the_open_eye_is_used_whichever_lid_droops_today():
    result = use(training_for("strip", drooping_lid="left"), camera_for("strip", drooping_lid="right"))
    assert result.share(BLINK) <= 0.1
    check(result, 3, 0.8)


@both_methods
@pytest.mark.parametrize("change", ["squint", "glare"])
def test_an_eye_that_fails_later_hands_over_to_the_other(method, change):
    wears = {"spectacles": True} if change == "glare" else {}
    check(use(training_for(method, **wears), camera_for(method, **wears, **{change: "left"})), 2, 0.8)


def test_glare_on_one_lens_does_not_spoil_a_calibration():
    check(use(training_for("strip", glare="left"), camera_for("strip", glare="left")), 1.5, 0.8)


@pytest.mark.parametrize("mask", ["cloth", "ventilator"])
def test_a_masked_face_calibrates(mask):
    check(use(training_for("face", mask=mask), camera_for("face", mask=mask)), 2)


@both_methods
@pytest.mark.parametrize(
    ("motion", "alter"),
    [
        ("free", mirrored),
        ("free", np.rot90),
        ("free", upside_down),
        (lying(45), unchanged),
        (lying(90), unchanged),
    ],
    ids=["mirrored", "on its side", "upside down", "leaning", "lying"],
)
def test_any_camera_and_posture_calibrates_with_no_setting(method, motion, alter):
    check(use(training_for(method, motion, alter), camera_for(method, motion), alter), 2)


def test_mirroring_that_is_switched_on_later_is_noticed():
    readings = use(training_for("face"), camera_for("face", "still"), mirrored).readings
    assert all(reading.state == OTHER_CAMERA or reading.drifted for reading in readings[len(readings) // 2 :])


@both_methods
def test_a_screen_of_unknown_size_costs_no_frames(method):
    check(use(training_for(method, screen=Screen(1920, 1080)), camera_for(method)), 1.5, 0.95)


def test_confidence_falls_as_the_error_grows():
    training, dark = (
        training_for("strip"),
        {"light": Light(level=0.08, azimuth_deg=60, ambient=0.2), "noise": 2},
    )
    good, bad = (use(training, camera_for("strip", rig=rig)) for rig in ({}, dark))
    assert good.deg < bad.deg
    confidences = [
        np.median([each.confidence for each in result.readings if each.state == TRACKING])
        for result in (good, bad)
    ]
    assert confidences[0] > confidences[1] + 0.1


def test_training_foretells_the_error_in_other_light():
    training, camera = training_for("strip"), camera_for("strip", rig={"light": Light(0.3, 50, 10, 0.25)})
    px_per_deg = WIDE_SCREEN.width_px / WIDE_SCREEN.width_mm * 550 * math.pi / 180
    assert 0.5 < training.later_px / (use(training, camera).deg * px_per_deg) < 2


def test_looking_low_is_no_blink():
    calibration = calibrated(3)
    camera, tracker = calibration.camera(blink_interval_s=math.inf), calibration.tracker()
    moments = watch(camera, tracker, plan_of([(0.1, 0.96), (0.5, 0.96), (0.9, 0.96)], 10.0))
    assert not any(moment.reading.state == BLINK for moment in moments)
    assert tracked_share(moments) > 0.8

"""What `strip` and `face` must both do before any calibration: any roll, shut eyes, and tired ones."""

import math
from dataclasses import replace

import numpy as np
import pytest

from gazelet.records.frames import to_frame
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.rig import WIDE_SCREEN, Light, Rig
from gazelet_firmware.formats.observation import STEP_X, STEP_Y, Observation
from gazelet_firmware.formats.reading import BLINK, UNCALIBRATED
from gazelet_firmware.tracking.tracker import Tracker
from support.calibrated import make_camera, pupils_of
from support.simulated import covered, unblinking

pytestmark = pytest.mark.parametrize("method", ["strip", "face"])
FIRST_FEW = 3  # frames, at five a second


def filmed(method, person, motion, **rig):
    rig = Rig(screen=WIDE_SCREEN, distance_mm=550, strip="marked" if method == "strip" else "absent", **rig)
    camera = make_camera(person, rig, motion, frame_rate=5)
    camera.look_at(960, 540)
    return camera


def assert_on_pupils(reading, camera):
    truth = np.array(camera.truth.pupils)
    assert pupils_of(reading) == pytest.approx(truth, abs=0.05 * math.dist(*truth))


def test_a_head_that_rolls_all_the_way_round_is_never_lost(method):
    camera, tracker = filmed(method, unblinking(0), lambda t: HeadPose(roll_deg=40 * t)), Tracker(method)
    for _ in range(46):
        assert_on_pupils(tracker.process(camera.read()), camera)


@pytest.mark.parametrize("roll_deg", [30, -45, 70, -90, 125, 180])
def test_a_person_lying_at_any_angle_is_found_in_the_first_few_frames(method, roll_deg):
    camera, tracker = filmed(method, unblinking(roll_deg % 7), HeadPose(roll_deg=roll_deg)), Tracker(method)
    readings = [tracker.process(camera.read()) for _ in range(FIRST_FEW + 1)]
    assert_on_pupils(readings[-1], camera)
    assert math.remainder(readings[-1].roll_deg + roll_deg, 360) == pytest.approx(0, abs=5)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_camera_gives_the_upright_ones_crops_and_pose(method, turns):
    camera = filmed(method, unblinking(turns), HeadPose(right_mm=30, yaw_deg=12, pitch_deg=-6), noise=0)
    camera.render(1.0)
    readings, observations = [], []
    for picture in (camera.image, np.ascontiguousarray(np.rot90(camera.image, turns))):
        tracker = Tracker(method)
        for index in range(FIRST_FEW + 1):
            reading = tracker.process(to_frame(picture, index * 200_000_000, 900))
        readings.append(reading)
        observations.append(Observation.from_bytes(tracker.observation(), method))
    upright, turned = (complex(each.numbers[STEP_X], each.numbers[STEP_Y]) for each in observations)
    assert turned == pytest.approx(upright * (-1j) ** turns, rel=0.005)
    assert np.abs(np.diff([np.array(each.crops[:2], int) for each in observations], axis=0)).mean() < 2
    assert readings[1].distance_mm == pytest.approx(readings[0].distance_mm, rel=0.005)
    angles = [(each.yaw_deg, each.pitch_deg) for each in readings]
    assert angles[1] == pytest.approx(angles[0], abs=0.5, nan_ok=True)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("case", ["moving", "chin down", "slipped", "dim"])
def test_shut_eyes_are_a_blink_for_as_long_as_they_last(method, case, seed):
    motion = HeadPose(pitch_deg=-12) if case == "chin down" else "free" if case == "moving" else "still"
    person = unblinking(seed, spectacles=seed == 1)
    camera = filmed(method, person, motion, light=Light(level=0.12 if case == "dim" else 1))
    tracker = Tracker(method)
    camera.slip(7 * (case == "slipped"))
    tracker.process(camera.read())
    camera.shut_eyes(4.2)
    camera.frame_rate = 5 if case == "moving" else 1.5
    states = []
    while camera.truth.time_s < 5:
        reading = tracker.process(camera.read())
        states += [reading.state] * (camera.truth.closure == 1)
    assert set(states) == {BLINK}
    assert_on_pupils(reading, camera)


@pytest.mark.parametrize(("seed", "sunk_mm"), [(0, 2.5), (1, 2.5), (3, 0)])
def test_tired_eyes_that_look_low_are_not_shut(method, seed, sunk_mm):
    person = unblinking(seed)
    person = replace(person, eyes=replace(person.eyes, upper_lid_mm=person.eyes.upper_lid_mm - sunk_mm))
    camera, tracker = filmed(method, person, "free"), Tracker(method)
    for x in (100, 960, 1820):
        camera.look_at(x, 1060)
        for _ in range(4):
            assert_on_pupils(tracker.process(camera.read()), camera)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("trouble", ["shut", "drooping_lid", "glare", "covered"])
def test_one_good_eye_is_observed_from_the_start(method, trouble, side):
    changes = {} if trouble in ("shut", "covered") else {trouble: ("left", "right")[side]}
    camera, twin = (filmed(method, unblinking(side + 1, **changes), "still") for _ in range(2))
    twin.shut_eyes(9)
    tracker = Tracker(method)
    for _ in range(FIRST_FEW + 1):
        captured_ns = camera.read().captured_ns
        picture = covered(camera, side) if trouble == "covered" else camera.image
        if trouble == "shut":
            twin.read()
            on_right = np.arange(picture.shape[1]) > np.mean(camera.truth.pupils, axis=0)[0]
            picture = np.where(on_right == side, twin.image, picture)
        reading = tracker.process(to_frame(picture, captured_ns))
    assert reading.state == UNCALIBRATED
    assert pupils_of(reading)[1 - side] == pytest.approx(camera.truth.pupils[1 - side], abs=3)
    assert trouble != "shut" or np.isnan(pupils_of(reading)[side]).all()

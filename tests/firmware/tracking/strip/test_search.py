"""Finding and measuring the strip on a simulated person, against the truth."""

import math

import cv2
import numpy as np
import pytest

from gazelet.records.frames import to_frame
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Light, Rig
from gazelet_firmware.formats.observation import Observation
from gazelet_firmware.formats.reading import EYES_LOST, NO_HEAD, UNCALIBRATED
from gazelet_firmware.tracking.strip.strip_pose import HAS_MARK, MARK
from gazelet_firmware.tracking.tracker import Tracker
from support.calibrated import corners_of, make_camera, pupils_of, read_still
from support.simulated import posed_camera, unblinking


def photograph(seed=0, pose=None, person=None, **rig):
    """With the sensor's noise."""
    camera = make_camera(person or unblinking(seed), Rig(**rig), pose or HeadPose())
    camera.look_at(320, 142)
    camera.render(1.0)
    return camera


def assert_found(camera, within_px=1.0):
    reading, truth = read_still(camera.image, focal_px=camera.rig.lens.focal_px), camera.truth
    assert reading.state == UNCALIBRATED
    assert corners_of(reading) == pytest.approx(np.array(truth.strip_corners), abs=within_px)
    assert np.abs(pupils_of(reading) - truth.pupils).max() < 0.05 * math.dist(*truth.pupils)


@pytest.mark.parametrize("roll_deg", [-20, -9, 0, 13, 20])
def test_a_rolled_strip_is_found(roll_deg):
    camera = photograph(roll_deg % 7, HeadPose(roll_deg=roll_deg))
    assert_found(camera)
    assert read_still(camera.image).roll_deg == pytest.approx(-roll_deg, abs=2.5)


@pytest.mark.parametrize("roll_deg", [0, 20])
@pytest.mark.parametrize("width_px", [100, 130, 200, 350, 500])
def test_a_strip_of_any_width_is_found(width_px, roll_deg):
    camera = photograph(width_px % 7, HeadPose(roll_deg=roll_deg), focal_px=width_px * 3.35, distortion=0)
    assert math.dist(*camera.truth.strip_corners[:2]) == pytest.approx(width_px, rel=0.03)
    assert_found(camera, within_px=max(1, width_px / 250))


@pytest.mark.parametrize("seed", [1, 3])
@pytest.mark.parametrize(
    "light",
    [Light(level=0.1), Light(level=2), Light(unevenness=0.8), Light(azimuth_deg=70, ambient=0.2)],
    ids=["dim", "clipped", "uneven", "sidelong"],
)
def test_no_fixed_brightness_is_needed(light, seed):
    assert_found(photograph(seed, light=light), within_px=1.5)


@pytest.mark.parametrize("seed", range(4))
def test_blinds_and_a_striped_shirt_are_passed_over(seed):
    person, pose = unblinking(seed, striped_shirt=True), HeadPose(back_mm=80 * seed)
    assert_found(photograph(pose=pose, person=person, blinds=True))
    assert (
        read_still(photograph(pose=pose, person=person, blinds=True, strip="absent").image).state == NO_HEAD
    )


def test_a_spare_strip_in_view_does_not_hold_the_search():
    wearer = photograph(pose=HeadPose(right_mm=-70, back_mm=150))
    spare = np.repeat([230, 30, 230, 30, 230], 5)[:, None]
    alone, both = np.full_like(wearer.image, 120), wearer.image.copy()
    alone[20:45, 20:195] = both[20:45, 20:195] = spare
    tracker = Tracker("strip")
    assert tracker.process(to_frame(alone, 0)).state == EYES_LOST
    assert pupils_of(tracker.process(to_frame(both, 1))) == pytest.approx(
        np.array(wearer.truth.pupils), abs=2
    )


def test_the_strip_is_found_again_in_the_first_frame_that_shows_it():
    places = [HeadPose(right_mm=-80, down_mm=30), HeadPose(right_mm=90, back_mm=200), HeadPose(back_mm=-120)]
    cameras, tracker = [photograph(pose=pose) for pose in places], Tracker("strip")
    black = np.zeros_like(cameras[0].image)
    for between in ([], [black]):
        for camera in cameras:
            assert all(tracker.process(to_frame(picture, 0)).state == NO_HEAD for picture in between)
            pupils = pupils_of(tracker.process(to_frame(camera.image, 0)))
            assert pupils == pytest.approx(np.array(camera.truth.pupils), abs=3)


def test_a_moving_head_is_followed_in_every_frame():
    camera, tracker = make_camera(Person.from_seed(5), Rig(), "free", frame_rate=5), Tracker("strip")
    errors = np.abs(
        [corners_of(tracker.process(camera.read())) - camera.truth.strip_corners for _ in range(60)]
    )
    assert errors.mean() < 0.2
    assert errors.max() < 2


def test_hair_across_the_bands_does_not_shorten_the_strip():
    camera = photograph()
    (x, y), _, _, _ = np.int32(camera.truth.strip_corners)
    cv2.line(camera.image, (x + 80, y - 20), (x + 90, y + 50), 25, 4)
    assert_found(camera)


@pytest.mark.parametrize("strip", ["marked", "flat"])
@pytest.mark.parametrize(("yaw_deg", "pitch_deg"), [(0, 0), (15, 10), (-15, -10), (-20, 8)])
def test_the_mark_is_recognised_only_where_there_is_one(strip, yaw_deg, pitch_deg):
    camera, tracker = (
        photograph(2, HeadPose(yaw_deg=yaw_deg, pitch_deg=pitch_deg), strip=strip),
        Tracker("strip"),
    )
    assert tracker.process(to_frame(camera.image, 0, 900)).state == UNCALIBRATED
    numbers = Observation.from_bytes(tracker.observation(), "strip").numbers
    assert numbers[HAS_MARK] == (strip == "marked")
    if strip == "marked":
        assert tuple(numbers[MARK : MARK + 2]) == pytest.approx(camera.truth.mark, abs=0.25)


@pytest.mark.parametrize(("strip", "sagitta_mm", "within_deg"), [("marked", 1.5, 1.5), ("flat", 0, 4)])
@pytest.mark.parametrize("pose", [HeadPose(40, 20, -60, 14, -8, 5), HeadPose(-50, 0, 90, -12, -6, -7)])
def test_the_strip_gives_the_heads_pose(pose, strip, sagitta_mm, within_deg):
    camera = posed_camera(unblinking(1), pose, strip=strip, strip_sagitta_mm=sagitta_mm)
    reading, place = read_still(camera.image), camera.truth.strip_place
    toward = place.origin / np.linalg.norm(place.origin)
    across, down, ahead = toward @ place.axes
    assert reading.distance_mm == pytest.approx(np.linalg.norm(place.origin), rel=0.015)
    assert reading.yaw_deg == pytest.approx(np.degrees(np.arcsin(across)), abs=within_deg)
    assert reading.pitch_deg == pytest.approx(np.degrees(np.arctan2(down, ahead)), abs=within_deg)

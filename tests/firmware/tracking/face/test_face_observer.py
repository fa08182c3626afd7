from dataclasses import replace

import numpy as np
import pytest

from gazelet.records.frames import to_frame
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.rig import Rig
from gazelet_firmware.formats.reading import (
    BLINK,
    EYES_LOST,
    NO_HEAD,
    TRACKING,
    UNCALIBRATED,
    state_without_eyes,
)
from gazelet_firmware.tracking.tracker import Tracker
from support.calibrated import (
    FRESH,
    calibrated,
    error_deg,
    make_camera,
    pupils_of,
    read_still,
    stare,
    tracked_share,
    watch,
)
from support.simulated import unblinking

BARE = Rig(strip="absent")
FAR_AND_WIDE = replace(
    BARE, frame_width=1280, frame_height=720, focal_px=500, distortion=0
)  # eyes 65 px apart


@pytest.fixture(scope="module")
def calibration():
    return calibrated(0, "face", BARE, "still")


def posed(seed, rig=BARE, spectacles=False, **pose):
    camera = make_camera(unblinking(seed, spectacles=spectacles), rig, HeadPose(**pose))
    camera.look_at(320, 200)
    camera.render(1.0)
    return camera


@pytest.mark.parametrize("seed", range(6))
def test_pupils_are_found_in_a_first_frame(seed):
    camera = posed(seed, spectacles=seed % 2 == 1, roll_deg=4 * seed - 10, back_mm=70 * seed)
    truth = np.array(camera.truth.pupils)
    errors = np.hypot(*(pupils_of(read_still(camera.image, "face")) - truth).T)
    assert errors.max() < 0.05 * np.hypot(*(truth[1] - truth[0]))


@pytest.mark.parametrize("shape", [(480, 640), (1, 1), (90, 4000), (2000, 3000)])
def test_blank_and_noisy_frames_show_no_head(shape):
    noise = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    for picture in (noise, np.zeros_like(noise), np.full_like(noise, 255)):
        assert read_still(picture, "face").state == NO_HEAD


@pytest.mark.parametrize(("rig", "pose"), [(BARE, {"roll_deg": 28}), (FAR_AND_WIDE, {})])
def test_a_rolled_or_small_face_is_found_within_a_few_frames(rig, pose):
    camera, tracker = posed(2, rig, **pose), Tracker("face")
    readings = [tracker.process(camera.read()) for _ in range(12)]
    assert pupils_of(readings[-1]) == pytest.approx(np.array(camera.truth.pupils), abs=3)


@pytest.mark.parametrize("mask", ["cloth", "ventilator"])
@pytest.mark.parametrize("seed", range(3))
def test_a_masked_face_is_found_within_two_seconds_and_followed(seed, mask):
    camera, tracker = make_camera(unblinking(seed, mask=mask), BARE, "free"), Tracker("face")
    errors = [pupils_of(tracker.process(camera.read())) - camera.truth.pupils for _ in range(24)]
    assert np.abs(errors[round(2 * camera.frame_rate) :]).max() < 5


@pytest.mark.parametrize("seed", range(3))
def test_a_face_cut_off_at_the_brows_is_found_in_a_first_frame(seed):
    camera = posed(seed, back_mm=100)
    top = int(camera.truth.pupils[0][1]) - 30
    found = pupils_of(read_still(camera.image[top:], "face"))
    assert found == pytest.approx(np.subtract(camera.truth.pupils, (0, top)), abs=4)


def test_only_the_eye_in_use_can_blink():
    assert state_without_eyes([True, False], "right") == EYES_LOST
    assert state_without_eyes([True, False], "left") == state_without_eyes([False, True], "auto") == BLINK


def test_a_still_head_is_tracked_by_a_new_tracker(calibration):
    moments = watch(calibration.camera("still"), calibration.tracker(), FRESH)
    assert tracked_share(moments) > 0.95
    assert error_deg(moments) < 0.9


def test_following_leaves_no_drift():
    camera, tracker = make_camera(unblinking(1), BARE, "free"), Tracker("face")
    start = posed(1).image
    before = pupils_of(tracker.process(to_frame(start, 0)))
    for _ in range(90):
        tracker.process(camera.read())
    for _ in range(3):
        reading = tracker.process(to_frame(start, 0))
    assert reading.state == UNCALIBRATED
    assert pupils_of(reading) == pytest.approx(before, abs=0.5)


def test_shut_eyes_are_a_blink_and_leaving_ends_the_gaze(calibration):
    camera, tracker = calibration.camera("still", blink_interval_s=np.inf), calibration.tracker()
    assert stare(camera, tracker, 1)[-1].reading.state == TRACKING
    camera.shut_eyes(1.5)
    assert {moment.reading.state for moment in stare(camera, tracker, 1.3)[2:]} == {BLINK}
    camera.leave()
    assert stare(camera, tracker, 2)[-1].reading.state == NO_HEAD
    camera.come_back()
    assert stare(camera, tracker, 2)[-1].reading.state == TRACKING


@pytest.mark.parametrize(("stranger", "side"), [(1, 0), (2, 1), (3, 0), (4, 1)])
def test_the_calibrated_person_is_chosen_over_a_nearer_bystander(calibration, stranger, side):
    user, other = posed(0, back_mm=40), posed(stranger, back_mm=-20)
    halves = [other.image[:, 160:480]] * 2
    halves[side] = user.image[:, 160:480]
    reading = calibration.tracker().process(to_frame(np.hstack(halves), 0, 900))
    assert pupils_of(reading) == pytest.approx(np.add(user.truth.pupils, [320 * side - 160, 0]), abs=4)


def test_a_reset_tracker_reads_a_frame_as_a_new_one_does(calibration):
    camera, used = make_camera(unblinking(0), BARE, "free", 30), calibration.tracker()
    for _ in range(5):
        used.process(camera.read())
    used.reset()
    frame = camera.read()
    again, fresh = used.process(frame), calibration.tracker().process(frame)
    assert (again.state, again.yaw_deg, again.raw_x) == (TRACKING, fresh.yaw_deg, fresh.raw_x)

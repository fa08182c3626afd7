"""Finding eyes under the strip, before any calibration."""

import math
from array import array
from dataclasses import replace

import cv2
import numpy as np
import pytest

from gazelet.records.frames import to_frame
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.people import PALE_IRISES
from gazelet_firmware.formats.quantized_network import PATCH_LIMIT, check_network
from gazelet_firmware.formats.reading import BLINK, EYES_LOST, UNCALIBRATED
from gazelet_firmware.tracking.eyes import detector
from gazelet_firmware.tracking.eyes.detector_weights import WEIGHTS
from gazelet_firmware.tracking.tracker import Tracker
from support.calibrated import pupils_of, read_still
from support.simulated import covered, posed_camera, unblinking

CORNERS = [(20, 20), (620, 20), (620, 460), (20, 460)]


def hard_person(seed, kind):
    person = unblinking(seed, spectacles=kind == "rims")
    if kind == "pale irises":
        return replace(person, eyes=replace(person.eyes, iris=PALE_IRISES[-1], pupil_radius_mm=1.4))
    if kind == "low, heavy brows":
        return replace(person, face=replace(person.face, hair=(0.01,) * 3, brow_mm=12, brow_thickness_mm=5))
    return person


@pytest.mark.parametrize("kind", ["plain", "rims", "pale irises", "low, heavy brows"])
@pytest.mark.parametrize("seed", range(4))
def test_pupils_are_found_within_a_twentieth_of_their_spacing(seed, kind):
    camera = posed_camera(hard_person(seed, kind), HeadPose(yaw_deg=6 * seed - 9), CORNERS[seed])
    reading, truth = read_still(camera.image), camera.truth
    assert reading.state == UNCALIBRATED
    assert np.hypot(*(pupils_of(reading) - truth.pupils).T).max() < 0.05 * math.dist(*truth.pupils)
    assert 0.5 < reading.confidence <= 1


def test_a_shift_of_a_fraction_of_a_pixel_is_measured():
    cameras = [posed_camera(unblinking(0), HeadPose(right_mm=0.11 * step)) for step in range(6)]
    errors = np.array([pupils_of(read_still(each.image)) - each.truth.pupils for each in cameras])
    assert errors.std(axis=0).max() < 0.15


def test_lids_are_measured_to_under_a_pixel_on_average():
    errors = []
    for seed in range(8):
        camera = posed_camera(unblinking(seed), target=(320, 60 * seed))
        reading = read_still(camera.image)
        gaps = [(reading.left_upper, reading.left_lower), (reading.right_upper, reading.right_lower)]
        errors.append(np.abs(np.array(gaps) - camera.truth.lid_gaps_px))
    assert np.mean(errors) < 1


@pytest.mark.parametrize("method", ["strip", "strip-classic"])
@pytest.mark.parametrize("seed", range(4))
def test_shut_eyes_give_no_pupils(seed, method):
    camera, tracker = posed_camera(unblinking(seed, spectacles=seed == 3)), Tracker(method)
    tracker.process(to_frame(camera.image, 0))
    camera.shut_eyes(1.0)
    reading = tracker.process(camera.render(1.5))
    assert reading.state in ((BLINK,) if method == "strip" else (BLINK, EYES_LOST))
    assert np.isnan(pupils_of(reading)).all()
    assert (reading.confidence, tracker.observation()) == (0, b"")


@pytest.mark.parametrize("side", [0, 1])
def test_a_covered_eye_is_not_invented(side):
    camera = posed_camera(unblinking(side))
    pupils = pupils_of(read_still(covered(camera, side)))
    assert np.isnan(pupils[side]).all()
    assert pupils[1 - side] == pytest.approx(camera.truth.pupils[1 - side], abs=2)


def test_with_both_eyes_covered_they_are_lost():
    reading = read_still(covered(posed_camera(unblinking(0)), 0, 1))
    assert reading.state == EYES_LOST
    assert reading.outline


def test_eyes_cut_off_by_the_pictures_edge_are_lost():
    camera = posed_camera(unblinking(0))
    cut = camera.image[: int(min(y for _, y in camera.truth.pupils)) - 14]
    assert np.isnan(pupils_of(read_still(cut))).all()


@pytest.mark.parametrize(("eyes", "side"), [("left", 0), ("right", 1)])
def test_only_the_chosen_eye_is_looked_for(eyes, side):
    camera, tracker = posed_camera(unblinking(0)), Tracker("strip")
    tracker.eyes = eyes
    pupils = pupils_of(tracker.process(to_frame(camera.image, 0)))
    assert pupils[side] == pytest.approx(camera.truth.pupils[side], abs=2)
    assert np.isnan(pupils[1 - side]).all()
    assert tracker.process(to_frame(covered(camera, side), 1)).state == EYES_LOST


def test_a_compressed_picture_still_shows_the_eyes():
    camera = posed_camera(unblinking(1))
    picture = cv2.imdecode(cv2.imencode(".jpg", camera.image, [cv2.IMWRITE_JPEG_QUALITY, 40])[1], 0)
    assert pupils_of(read_still(picture)) == pytest.approx(np.array(camera.truth.pupils), abs=2)


def test_no_sum_of_the_eye_detector_can_overflow():
    check_network(array("H", WEIGHTS), detector.COLUMNS * detector.ROWS, detector.OUTPUTS, PATCH_LIMIT)

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from gazelet.records.frames import to_frame
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.rig import Light
from gazelet.sources.files import open_files
from gazelet_firmware.formats.observation import Observation
from gazelet_firmware.formats.reading import BLINK, NO_HEAD, UNCALIBRATED
from gazelet_firmware.tracking.baselines.face_paper.observer import LOWER_POINTS, ClassicFaceObserver
from gazelet_firmware.tracking.baselines.face_paper.pupils import PupilFinder
from gazelet_firmware.tracking.tracker import Tracker
from support.markerless import bare_camera
from support.simulated import posed_camera, unblinking


@pytest.fixture
def tracker():
    return Tracker("face-classic")


@pytest.fixture
def searches(monkeypatch):
    boxes, search = [], PupilFinder.search

    def counted(finder, box, *spacing):
        boxes.append(box)
        return search(finder, box, *spacing)

    monkeypatch.setattr(PupilFinder, "search", counted)
    return boxes


def miss_mm(reading, camera):
    left, right = camera.truth.pupils
    assert reading.state == UNCALIBRATED
    misses = (
        math.dist(left, (reading.left_x, reading.left_y)),
        math.dist(right, (reading.right_x, reading.right_y)),
    )
    return max(misses) * camera.person.eyes.spacing_mm / math.dist(left, right)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("rig", [{}, {"colour": False}, {"light": Light(level=0.3)}], ids=str)
def test_the_pupils_are_found_in_one_frame(tracker, seed, rig):
    camera = bare_camera(seed, **rig)
    assert miss_mm(tracker.process(camera.render(1.0)), camera) < 2.5


def test_with_colour_only_the_skin_is_searched(tracker, searches):
    tracker.process(bare_camera(0).render(1.0))
    assert [box.width < 200 for box in searches] == [True]


def test_a_picture_file_gives_its_colours(tmp_path):
    camera = bare_camera(0)
    camera.render(1.0)
    cv2.imwrite(str(tmp_path / "face.png"), camera.image[..., ::-1])
    files = open_files(tmp_path)
    assert np.array_equal(files.read(10).rgb, camera.image)
    files.close()


def test_nostrils_and_lip_corners_are_found(tracker):
    camera = bare_camera(1, camera_above_mm=-90)
    camera.head_motion = HeadPose()
    reading = tracker.process(camera.render(1.0))
    face, px = camera.person.face, camera.rig.lens.focal_px / camera.rig.distance_mm
    points = np.reshape(
        Observation.from_bytes(tracker.observation(), "face-classic").numbers[LOWER_POINTS:][:8], (4, 2)
    )
    middle = ((reading.left_x + reading.right_x) / 2, reading.left_y)
    nostril, lip = (
        (0.52 * face.nose_half_width_mm, face.nose_length_mm - 4),
        (face.mouth_half_width_mm, face.mouth_mm),
    )
    expected = np.array([nostril, nostril, lip, lip]) * [(-1, 1), (1, 1), (-1, 1), (1, 1)]
    assert (points - middle) / px == pytest.approx(expected, abs=5)


def posed(**pose):
    camera = bare_camera(0)
    camera.head_motion = HeadPose(**pose)
    return Tracker("face-classic").process(camera.render(1.0))


def test_the_pose_moves_with_the_head():
    rest = posed()
    assert 5 < posed(yaw_deg=-12).yaw_deg - rest.yaw_deg < 20
    assert 3 < posed(pitch_deg=-10).pitch_deg - rest.pitch_deg < 18
    assert posed(roll_deg=-10).roll_deg - rest.roll_deg == pytest.approx(10, abs=2)
    assert posed(back_mm=100).distance_mm / rest.distance_mm == pytest.approx(590 / 490, abs=0.05)


def test_a_moving_head_is_followed_without_another_search(tracker, searches):
    camera = bare_camera(2)
    camera.head_motion = "free"
    misses = [miss_mm(tracker.process(camera.read()), camera) for _ in range(90)]
    assert max(misses) < 3
    assert len(searches) == 1


def test_the_windows_run_ahead_of_a_face_that_outruns_their_reach(tracker, searches):
    camera = bare_camera(0)
    camera.render(1.0)
    for shift in np.cumsum([0, 2, 5, 8, 11, 14, 16]):
        reading = tracker.process(to_frame(np.roll(camera.image, shift, axis=1), 0))
        assert reading.left_x - shift == pytest.approx(camera.truth.pupils[0][0], abs=2)
    assert len(searches) == 1


def test_shut_eyes_give_no_observation_and_are_found_again(tracker):
    camera = bare_camera(0)
    tracker.process(camera.render(1.0))
    camera.shut_eyes(1.0)
    states = []
    for _ in range(45):
        reading = tracker.process(camera.read())
        if camera.truth.closure == 1:
            states.append(reading.state)
            assert tracker.observation() == b""
    assert states.count(BLINK) > 20
    assert miss_mm(reading, camera) < 2.5


def test_lids_that_are_half_way_down_count_as_a_blink(tracker):
    camera = bare_camera(1, frame_rate=60)
    tracker.process(camera.render(1.0))
    camera.shut_eyes(0.05)
    states = [(tracker.process(camera.read()).state, camera.truth.closure) for _ in range(18)]
    assert {state for state, closure in states if 0.35 < closure < 0.7} == {BLINK}


def test_lids_that_rest_on_the_pupils_are_no_blink(tracker):
    person = unblinking(2)
    low = replace(person, eyes=replace(person.eyes, upper_lid_mm=-0.2))
    camera = posed_camera(low, strip="absent")
    reading = tracker.process(camera.read())
    assert reading.state == UNCALIBRATED
    assert reading.left_upper + reading.right_upper < 0.5


def test_a_covered_eye_is_lost_while_the_face_is_kept(tracker):
    camera = bare_camera(0)
    tracker.process(camera.render(1.0))
    covered, (x, y) = camera.image.copy(), map(round, camera.truth.pupils[0])
    covered[y - 12 : y + 12, x - 18 : x + 18] = covered[y + 25, x]
    reading = tracker.process(to_frame(covered, 0))
    assert reading.state not in (UNCALIBRATED, NO_HEAD)
    assert miss_mm(tracker.process(camera.read()), camera) < 2.5


def test_an_empty_room_has_no_head_and_the_person_is_found_on_return(tracker):
    camera = bare_camera(3, frame_rate=10, blinds=True)
    tracker.process(camera.read())
    camera.leave()
    states = [tracker.process(camera.read()).state for _ in range(35)]
    assert set(states[-10:]) == {NO_HEAD}
    assert UNCALIBRATED not in states[6:]
    camera.come_back()
    for _ in range(14):
        reading = tracker.process(camera.read())
    assert miss_mm(reading, camera) < 2.5


@pytest.mark.parametrize("shape", [(2, 2), (2, 2, 3), (40, 3, 3), (3, 900, 3), (240, 320), (240, 320, 3)])
@pytest.mark.parametrize("most", [1, 256], ids=["black", "noise"])
def test_odd_pictures_show_no_head(shape, most):
    picture = np.random.default_rng(0).integers(most, size=shape, dtype=np.uint8)
    detection = ClassicFaceObserver().observe(to_frame(picture, 0), "auto")
    assert (detection.observation, detection.reason) == (None, NO_HEAD)

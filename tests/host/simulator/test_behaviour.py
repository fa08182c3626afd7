import math
from dataclasses import replace

import numpy as np
import pytest

from gazelet.errors import GazeletError
from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.people import Person
from gazelet.simulator.rig import WIDE_SCREEN, Rig
from support.simulated import posed_camera, unblinking

PX_PER_DEG = math.radians(1) * 490 * 640 / 406


def watch(camera, start_s, end_s, step_s):
    return [camera.advance(time_s) for time_s in np.arange(start_s, end_s, step_s)]


def test_read_steps_time_by_the_frame_rate_and_optics_can_be_withheld():
    camera = SimulatedCamera(Person.from_seed(0), Rig(known_optics=False), frame_rate=50)
    frames = [camera.read() for _ in range(3)]
    assert [frame.captured_ns for frame in frames] == [0, 20_000_000, 40_000_000]
    assert frames[0].optics is None


@pytest.mark.parametrize(("amplitude_deg", "duration_s"), [(5, 0.032), (20, 0.065)])
def test_a_saccade_follows_a_reaction_time_and_the_main_sequence(amplitude_deg, duration_s):
    camera = posed_camera(unblinking(0))
    target = (320 + math.tan(math.radians(amplitude_deg)) * 490 * 640 / 406, 142)
    camera.look_at(*target)
    truths = watch(camera, 1, 1.5, 0.001)
    moving = [index for index, truth in enumerate(truths) if truth.in_saccade]
    assert 130 < moving[0] < 350
    assert len(moving) / 1000 == pytest.approx(duration_s, abs=0.002)
    assert math.dist(truths[moving[0] - 1].gaze_px, (320, 142)) < 0.3 * PX_PER_DEG
    assert math.dist(truths[moving[-1] + 1].gaze_px, target) < 0.3 * PX_PER_DEG


def test_a_fixation_jitters_by_a_tenth_of_a_degree():
    offsets = np.array([truth.gaze_px for truth in watch(posed_camera(unblinking(0)), 1, 60, 0.2)]) - (
        320,
        142,
    )
    assert np.sqrt((offsets**2).sum(axis=1).mean()) / PX_PER_DEG == pytest.approx(0.1, abs=0.02)


def test_a_target_that_moves_in_small_steps_is_pursued():
    camera = posed_camera(unblinking(0), target=(100, 240))
    for frame in range(1, 90):
        camera.look_at(100 + 4 * frame, 240)
        truth = camera.advance(1 + frame / 30)
        if frame > 15:
            assert not truth.in_saccade
            assert math.dist(truth.gaze_px, truth.target_px) < 0.6 * PX_PER_DEG


def test_repeating_a_target_does_not_delay_the_saccade():
    camera = posed_camera(unblinking(0))
    for frame in range(15):
        camera.look_at(50, 400)
        camera.advance(1 + frame / 30)
    assert math.dist(camera.truth.gaze_px, (50, 400)) < 0.3 * PX_PER_DEG


def test_without_a_target_the_person_looks_around_the_screen():
    camera = SimulatedCamera(Person.from_seed(0), Rig(WIDE_SCREEN))
    points = np.array([truth.gaze_px for truth in watch(camera, 0, 30, 0.1)])
    assert ((points > 0) & (points < (1920, 1080))).all()
    assert (np.ptp(points, axis=0) > (1200, 650)).all()


def test_glances_leave_the_target_and_come_back():
    truths = watch(posed_camera(unblinking(0, glance_interval_s=3)), 1, 40, 0.05)
    assert 0.04 < np.mean([truth.glancing for truth in truths]) < 0.3
    for truth in truths:
        if not (truth.glancing or truth.in_saccade):
            assert math.dist(truth.gaze_px, (320, 142)) < 0.4 * PX_PER_DEG


def test_blinks_are_brief_and_come_every_few_seconds():
    camera = SimulatedCamera(replace(Person.from_seed(0), blink_interval_s=3))
    blinking = np.array([truth.blink for truth in watch(camera, 0, 40, 1 / 30)])
    count = (np.diff(blinking.astype(int)) == 1).sum()
    assert 7 <= count <= 18
    assert blinking.sum() / 30 / count == pytest.approx(0.25, abs=0.04)


def test_eyes_stay_shut_for_the_time_asked():
    camera = posed_camera(unblinking(0))
    camera.shut_eyes(2)
    truths = watch(camera, 1, 4, 0.02)
    assert sum(truth.closure == 1 for truth in truths) * 0.02 == pytest.approx(2, abs=0.03)
    assert not truths[-1].blink


@pytest.mark.parametrize("seed", range(4))
def test_a_free_head_covers_its_range_in_15_seconds_and_stays_in_view(seed):
    camera = SimulatedCamera(Person.from_seed(seed))
    camera.head_motion = "free"
    truths = watch(camera, 0, 15, 0.1)
    poses = [truth.head_pose for truth in truths]
    poses = np.array([(pose.back_mm, pose.yaw_deg, pose.pitch_deg, pose.roll_deg) for pose in poses])
    shares = poses / (110, 15, 10, 7)
    assert np.abs(shares).max() <= 1.001
    assert (np.ptp(shares, axis=0) > 1.8).all()
    assert np.abs(np.diff(shares, axis=0)).max() < 0.25
    points = np.array([(*truth.strip_corners, truth.mark, *truth.eye_corners) for truth in truths])
    assert ((points > 20) & (points < (620, 460))).all()


def test_a_scripted_head_is_followed_exactly_and_let_go_smoothly():
    camera = SimulatedCamera(Person.from_seed(0))
    camera.head_motion = lambda time_s: HeadPose(right_mm=10 * time_s, yaw_deg=5)
    assert camera.advance(4).head_pose == HeadPose(right_mm=40, yaw_deg=5)
    camera.head_motion = "still"
    assert camera.advance(4.05).head_pose.right_mm > 38
    assert abs(camera.advance(6).head_pose.right_mm) < 2


def test_the_person_leaves_an_empty_room_and_comes_back():
    camera = posed_camera(unblinking(0))
    camera.leave()
    camera.render(1.49)
    last_step = camera.image
    camera.render(1.6)
    assert not camera.truth.present
    assert np.array_equal(camera.image, last_step)
    camera.come_back()
    camera.render(2.2)
    assert camera.truth.head_pose == HeadPose()
    assert (camera.image != last_step).mean() > 0.25


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda camera: camera.render(0.5), "cannot go to 0.5"),
        (lambda camera: camera.look_at(math.nan, 0), "not a place"),
        (lambda camera: setattr(camera, "head_motion", "wild"), "no head motion 'wild'"),
        (lambda camera: Rig(strip="curly"), "no 'curly' strip"),
        (lambda camera: Rig(distortion=-2), "folds the corners"),
    ],
)
def test_mistakes_are_named(mistake, cause):
    with pytest.raises(GazeletError, match=cause):
        mistake(posed_camera(unblinking(0)))

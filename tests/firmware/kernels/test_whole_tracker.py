"""Every kernel as the tracker calls it, with the wearer against each edge of the picture."""

import numpy as np
import pytest

from gazelet.records.frames import to_frame
from gazelet.simulator.head_motion import HeadPose
from gazelet_firmware.formats.reading import NO_HEAD, TRACKING, UNCALIBRATED
from gazelet_firmware.tracking.tracker import Tracker
from support.calibrated import calibrated
from support.simulated import posed_camera, unblinking


@pytest.fixture(scope="module")
def calibration():
    """Made before the checks begin, which would slow it a thousandfold."""
    return calibrated()


def cropped(camera, left, top, right, bottom):
    """Margins round the strip and the pupils."""
    points = np.array(camera.truth.strip_corners + camera.truth.pupils)
    (x, y), (end_x, end_y) = np.int32(points.min(axis=0)), np.int32(points.max(axis=0))
    return camera.image[y - top : end_y + bottom, x - left : end_x + right]


@pytest.mark.parametrize("method", ["strip", "strip-classic"])
@pytest.mark.parametrize(("roll_deg", "colour"), [(0, False), (18, True)])
def test_windows_that_leave_the_picture_read_nothing_outside_it(method, roll_deg, colour):
    camera = posed_camera(unblinking(0), HeadPose(back_mm=250, roll_deg=roll_deg), colour=colour)
    margins = [(9, 9, 9, 30), (9, 40, 9, 1), (9, 3, 9, -12), (-3, 9, 3, 9), (3, -2, -3, 9)]
    tracker = Tracker(method)
    states = [tracker.process(to_frame(cropped(camera, *each), 0)).state for each in margins]
    assert states[0] != NO_HEAD
    assert states[0] == UNCALIBRATED or method == "strip-classic"
    assert states[2] != UNCALIBRATED


def test_a_steep_strip_at_the_pictures_edge_reads_nothing_outside_it(kernel_calls):
    camera = posed_camera(unblinking(0), HeadPose(back_mm=250, roll_deg=70))
    assert Tracker("strip").process(to_frame(cropped(camera, 20, 9, 20, 9), 0)).state == UNCALIBRATED
    assert "_direction" in kernel_calls


def test_a_calibrated_tracker_agrees_with_itself_uncompiled(calibration, kernel_calls):
    camera, tracker = calibration.camera("still"), calibration.tracker()
    camera.look_at(600, 400)
    states = [tracker.process(camera.render(time_s)).state for time_s in (0.5, 0.6)]
    camera.slip(3)
    states.append(tracker.process(camera.render(0.7)).state)
    assert states == [TRACKING] * 3
    assert {
        "band_phases",
        "binomial_3x3",
        "refine_landmark",
        "mark_scores",
        "estimate_head_pose",
        "cast_gaze_rays",
    } <= set(kernel_calls)

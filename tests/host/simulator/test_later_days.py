"""What changes after a calibration: expression, light, pupils, lenses, eyewear and posture."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from gazelet.errors import GazeletError
from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.expression import Expression
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.rig import Light
from support.simulated import posed_camera, unblinking

PX_PER_MM = 900 / 490
FLAT_LIGHT = Light(ambient=1, unevenness=0)


def bare_camera(**person):
    return posed_camera(unblinking(4, **person), strip="absent")


def redrawn(camera, **changes):
    for name, value in changes.items():
        setattr(camera, name, value)
    camera.render(camera.truth.time_s)
    return camera


def near(image, point, reach):
    x, y = map(round, point)
    return image[y - reach : y + reach + 1, x - reach : x + reach + 1].astype(float)


def opening_mm(truth):
    return sum(truth.lid_gaps_px[0]) / PX_PER_MM


@pytest.mark.parametrize(
    ("name", "least_mm", "most_mm"),
    [("smile", -2.5, -1), ("frown", -1.5, -0.5), ("raised_brows", 1, 2), ("narrowed_lids", -3.5, -2)],
)
def test_an_expression_moves_lids_by_millimetres_corners_a_little_and_pupils_not(name, least_mm, most_mm):
    camera = bare_camera()
    before = camera.truth
    after = redrawn(camera, expression=Expression(**{name: 1})).truth
    assert least_mm < opening_mm(after) - opening_mm(before) < most_mm
    assert math.dist(after.eye_corners[0], before.eye_corners[0]) / PX_PER_MM < 1
    assert after.pupils == before.pupils


def test_raised_brows_are_drawn_higher():
    camera = bare_camera()
    x, y = map(round, camera.truth.pupils[0])
    before = camera.image[y - 60 : y - 22, x].argmin()
    after = redrawn(camera, expression=Expression(raised_brows=1)).image[y - 60 : y - 22, x].argmin()
    assert (before - after) / PX_PER_MM == pytest.approx(6, abs=1.5)


def test_talking_goes_through_every_expression():
    camera = bare_camera()
    camera.expression = "talking"
    weights = np.array([camera.advance(time_s).scene.expression for time_s in np.arange(1, 40, 0.2)])
    assert weights.min() >= 0
    assert (weights.max(axis=0) > 0.5).all()
    assert weights.max() <= 1


def test_an_unknown_expression_is_refused():
    with pytest.raises(GazeletError, match="no expression 'happy'"):
        redrawn(bare_camera(), expression="happy")


def test_tired_lids_hang_lower_without_a_blink():
    camera = bare_camera()
    before = opening_mm(camera.truth)
    truth = redrawn(camera, tired_lids_mm=1.5).truth
    assert before - opening_mm(truth) == pytest.approx(1.5, abs=0.2)
    assert not truth.blink


def test_a_pupil_is_drawn_at_its_scale():
    camera = posed_camera(unblinking(4), strip="absent", light=FLAT_LIGHT)
    small, large = (
        (near(redrawn(camera, pupil_scale=scale).image, camera.truth.pupils[0], 5) < 65).sum()
        for scale in (1, 1.4)
    )
    assert large > 1.7 * small > 0


def test_relighting_gives_the_frame_of_a_rig_with_that_light():
    light = Light(0.4, 50, 5, 0.2, -0.2, lamp_radius_deg=20, screen=0.3)
    camera = bare_camera()
    camera.relight(light)
    assert np.array_equal(
        redrawn(camera).image, posed_camera(unblinking(4), strip="absent", light=light).image
    )


def test_the_glint_follows_the_lamp_and_the_screen_adds_another():
    def eye(**light):
        camera = posed_camera(unblinking(1), strip="absent", light=Light(elevation_deg=5, **light))
        return near(camera.image, camera.truth.pupils[0], 6)

    left, right = (eye(azimuth_deg=azimuth).max(axis=0).argmax() for azimuth in (-35, 35))
    assert right - left >= 6
    assert (eye(azimuth_deg=60, screen=0.4) - eye(azimuth_deg=60))[4:9, 4:9].max() > 40


@pytest.mark.parametrize("dioptres", [-6, 4])
def test_pupils_behind_lenses_are_drawn_where_the_truth_says(dioptres):
    def film(pupil_mm):
        person = unblinking(0, lens_dioptres=dioptres)
        eyes = replace(person.eyes, iris=(0.25,) * 3, upper_lid_mm=8, pupil_radius_mm=pupil_mm)
        pose = HeadPose(30, 5, -90, 14, -8, 6)
        return posed_camera(replace(person, eyes=eyes), pose, (380, 240), strip="absent", light=FLAT_LIGHT)

    camera, pupilless = film(1.8), film(-5.0)
    darkness = np.maximum(0.85 - camera.image / np.maximum(pupilless.image, 1), 0)
    for pupil in camera.truth.pupils:
        y, x = ndimage.center_of_mass(near(darkness, pupil, 8))
        assert np.round(pupil) - 8 + (x, y) == pytest.approx(pupil, abs=0.15)


@pytest.mark.parametrize("dioptres", [-6, 4])
def test_a_lens_scales_the_eye_and_how_far_it_must_turn(dioptres):
    def width_and_turn(power):
        person = unblinking(4, lens_dioptres=power)
        left, right = (posed_camera(person, target=(x, 142)).truth for x in (220, 420))
        turn = math.dist(left.scene.eyes[0].place.axes[:, 2], right.scene.eyes[0].place.axes[:, 2])
        return np.array([math.dist(*left.eye_corners[:2]), turn])

    # The lens is about 15 mm from the pupil and 25 mm from the eye's centre.
    expected = 1 / (1 - dioptres * np.array([0.015, 0.025]))
    assert width_and_turn(dioptres) / width_and_turn(0) == pytest.approx(expected, abs=0.02)


def test_spectacles_put_on_again_carry_the_strip_with_them():
    def strip_from_rims(scene):
        return scene.spectacles[0].place.inverse().to_parent(scene.strip[-1].outline(2))

    camera = posed_camera(unblinking(4, spectacles=True))
    before = camera.truth
    after = redrawn(camera, eyewear_offset=HeadPose(down_mm=2, roll_deg=2)).truth
    drops_mm = np.subtract(after.strip_corners, before.strip_corners)[:2, 1] / PX_PER_MM
    assert drops_mm == pytest.approx([2 + 2.4, 2 - 2.4], abs=0.5)
    np.testing.assert_allclose(strip_from_rims(after.scene), strip_from_rims(before.scene), atol=1e-9)
    assert after.pupils == before.pupils


@pytest.mark.parametrize("motion", ["still", "free"])
def test_a_reseated_head_moves_about_its_new_pose_and_stays_in_view(motion):
    camera = SimulatedCamera(unblinking(0))
    camera.head_motion = motion
    camera.reseat(HeadPose(right_mm=60, back_mm=50, roll_deg=20))
    truths = [camera.advance(time_s) for time_s in np.arange(0, 120, 0.9)]
    poses = [(truth.head_pose.right_mm, truth.head_pose.roll_deg) for truth in truths]
    assert np.mean(poses, axis=0) == pytest.approx((60, 20), abs=3)
    assert all(0 < x < 640 and 0 < y < 480 for truth in truths for x, y in truth.strip_corners)


@pytest.mark.parametrize("mask", ["cloth", "ventilator"])
def test_a_mask_hides_the_nose_and_leaves_the_eyes(mask):
    bare, masked = bare_camera(), bare_camera(mask=mask)
    change = np.abs(masked.image.astype(float) - bare.image)
    nose = np.add(np.mean(bare.truth.pupils, axis=0), (0, 42 * PX_PER_MM))
    assert near(change, nose, 20).mean() > 15
    assert all(near(change, pupil, 8).mean() < 1 for pupil in bare.truth.pupils)

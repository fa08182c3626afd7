"""The pictures agree with the truth. Expected places come from OpenCV's own projection where they can."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy import ndimage

from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.people import Person
from gazelet.simulator.rig import WIDE_SCREEN, Light, Rig
from gazelet_firmware.formats import strip_dimensions as card
from support.simulated import posed_camera, unblinking

POSES = [HeadPose(), HeadPose(30, 5, -90, 14, -8, 6), HeadPose(-70, -20, 100, -15, 9, -7)]
FLAT_LIGHT = Light(ambient=1, unevenness=0)


def linear(image):
    value = image / 255
    return np.where(value < 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def on_strip(camera, points):
    place, lens = camera.truth.strip_place, camera.rig.lens
    matrix = np.array(
        [[lens.focal_px, 0, (lens.width - 1) / 2], [0, lens.focal_px, (lens.height - 1) / 2], [0, 0, 1]]
    )
    turn = cv2.Rodrigues(place.axes)[0]
    distortion = np.array([lens.distortion, 0, 0, 0])
    return cv2.projectPoints(np.array(points, float), turn, place.origin, matrix, distortion)[0][:, 0]


def around(image, point, reach):
    x, y = map(round, point)
    return image[y - reach : y + reach + 1, x - reach : x + reach + 1].astype(float)


def dark_centre(light, point, reach, threshold):
    darkness = np.maximum(threshold - around(light, point, reach), 0)
    blobs, _ = ndimage.label(darkness)
    y, x = ndimage.center_of_mass(darkness * (blobs == blobs[reach, reach]))
    return round(point[0]) - reach + x, round(point[1]) - reach + y


def wide_eyed(iris=(0.2, 0.25, 0.3), **changes):
    person = unblinking(0)
    return replace(person, eyes=replace(person.eyes, iris=iris, upper_lid_mm=8, lower_lid_mm=8, **changes))


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize("sagitta_mm", [0, 4])
def test_band_edges_lie_where_the_geometry_puts_them(pose, sagitta_mm):
    camera = posed_camera(unblinking(1), pose, strip_sagitta_mm=sagitta_mm, distortion=-0.15, blur_px=0.4)
    light = linear(camera.image)
    along = np.linspace(-66, 66, 200)
    x, z = along, 0 * along
    if sagitta_mm:
        radius = card.WIDTH_MM**2 / (8 * sagitta_mm)
        x, z = radius * np.sin(along / radius), radius * (1 - np.cos(along / radius))
    for y in np.array([-1.5, -0.5, 0.5, 1.5]) * card.BAND_MM:
        edge = on_strip(camera, np.column_stack([x, np.full(200, y), z]))
        errors = []
        for column in range(int(edge[0, 0]) + 1, int(edge[-1, 0])):
            expected = np.interp(column, *edge.T)
            top = round(expected) - 3
            run = light[top : top + 7, column]
            errors.append(top - 0.5 + ((run - run[-1]) / (run[0] - run[-1])).sum() - expected)
        assert abs(np.mean(errors)) < 0.005
        assert np.std(errors) < 0.02


@pytest.mark.parametrize("pose", POSES)
def test_strip_corners_and_mark_match_the_card(pose):
    camera = posed_camera(unblinking(2), pose)
    x, y = card.WIDTH_MM / 2, card.HEIGHT_MM / 2
    points = [(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0), (0, card.MARK_Y_MM, -card.MARK_RAISE_MM)]
    truth = camera.truth
    np.testing.assert_allclose([*truth.strip_corners, truth.mark], on_strip(camera, points), atol=1e-6)
    light = linear(camera.image)
    reach = round(np.ptp(np.array(truth.strip_corners)[:, 0]) / card.WIDTH_MM * 6.5)
    threshold = 0.9 * around(light, truth.mark, reach).max()
    # In perspective a disc's outline is not quite centred on its centre.
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    rim = points[-1] + card.MARK_RADIUS_MM * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    centre = cv2.fitEllipse(on_strip(camera, rim).astype(np.float32))[0]
    assert dark_centre(light, truth.mark, reach, threshold) == pytest.approx(centre, abs=0.02)


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize("target", [(320, 142), (120, 200), (520, 60)])
def test_pupils_are_drawn_where_the_truth_says(pose, target):
    camera, pupilless = (
        posed_camera(wide_eyed(pupil_radius_mm=radius), pose, target, strip="absent", light=FLAT_LIGHT)
        for radius in (1.8, -5.0)
    )
    # The ratio takes out the fibres and the lid's shadow, which would pull a centre of darkness aside.
    ratio = linear(camera.image) / linear(pupilless.image)
    for pupil in camera.truth.pupils:
        assert dark_centre(ratio, pupil, 7, 0.6) == pytest.approx(pupil, abs=0.07)


@pytest.mark.parametrize("target", [(320, 142), (240, 160), (400, 120)])
def test_iris_edges_are_centred_on_the_truth(target):
    person = wide_eyed(iris=(0.02, 0.02, 0.02))
    camera = posed_camera(person, None, target, strip="absent", light=FLAT_LIGHT)
    steps = np.arange(7, 14, 0.02)
    for x, y in camera.truth.irises:
        reaches = []
        for side in (-1, 1):
            run = ndimage.map_coordinates(linear(camera.image), [y + 0 * steps, x + side * steps])
            reaches.append(steps[np.argmax(run > (run.min() + run.max()) / 2)])
        assert abs(reaches[1] - reaches[0]) / 2 < 0.1


def test_each_visual_axis_passes_through_the_gaze_point():
    person = unblinking(3)
    person = replace(person, eyes=replace(person.eyes, axis_offsets_deg=((0, 0), (0, 0))))
    camera = posed_camera(person, POSES[1], (600, 400))
    for eye in camera.truth.scene.eyes:
        centre, ahead = camera.rig.camera.to_parent([eye.on_axis(0), eye.on_axis(1)])
        hit = centre + (ahead - centre) * centre[2] / (centre[2] - ahead[2])
        assert camera.rig.to_screen_px(hit) == pytest.approx(camera.truth.gaze_px, abs=1e-6)


def test_the_picture_is_not_mirrored():
    ahead = posed_camera(unblinking(3)).truth
    assert posed_camera(unblinking(3), target=(640, 142)).truth.pupils[0][0] < ahead.pupils[0][0] - 5
    moved = posed_camera(unblinking(3), HeadPose(right_mm=20)).truth
    assert moved.pupils[0][0] < ahead.pupils[0][0] - 20
    assert moved.eye_mm == pytest.approx((223, 90, 490))


def test_lids_follow_the_gaze_and_bound_the_white_of_the_eye():
    heights = []
    for target_y in (0, 300):
        camera = posed_camera(unblinking(2), target=(20, target_y), strip="absent", light=FLAT_LIGHT)
        (x, upper), (_, lower) = camera.truth.upper_lids[1], camera.truth.lower_lids[1]
        column = linear(camera.image)[:, round(x) - 5]
        white = np.flatnonzero(column[200:280] > 0.16) + 200
        assert (white[0], white[-1]) == pytest.approx((upper + 1.5, lower - 1), abs=2)
        heights.append(upper)
    assert heights[1] > heights[0] + 5


def test_shut_lids_hide_the_eye():
    camera = posed_camera(unblinking(2))
    pupil = camera.truth.pupils[0]
    assert around(camera.image, pupil, 16).max() > 150
    camera.shut_eyes(1)
    camera.render(1.5)
    assert around(camera.image, pupil, 16).max() < 120


@pytest.mark.parametrize(
    ("camera_above_mm", "strip", "hidden"), [(15, "flat", False), (480, "absent", False), (480, "flat", True)]
)
def test_the_strip_hides_the_irises_from_a_camera_far_above(camera_above_mm, strip, hidden):
    person = unblinking(2)
    person = replace(person, strip_fit=replace(person.strip_fit, above_pupils_mm=12))
    dark, pale = (
        posed_camera(
            replace(person, eyes=replace(person.eyes, iris=(grey,) * 3)),
            camera_above_mm=camera_above_mm,
            strip=strip,
        ).image
        for grey in (0.02, 0.3)
    )
    assert np.array_equal(dark, pale) == hidden


def test_blur_and_exposure_act_on_linear_light():
    sharp = linear(posed_camera(unblinking(0), blur_px=0).image)
    soft = linear(posed_camera(unblinking(0), blur_px=2, light=Light(level=0.5)).image)
    strip_area = np.s_[150:220, 200:440]
    assert np.abs(ndimage.gaussian_filter(sharp, 2) / 2 - soft)[strip_area].max() < 0.005


def test_slip_lowers_the_strip_and_not_the_eyes():
    camera = posed_camera(unblinking(4, spectacles=True))
    before = camera.truth
    camera.slip(3)
    camera.render(1.0)
    assert camera.truth.strip_corners[0][1] - before.strip_corners[0][1] == pytest.approx(6, abs=1)
    assert camera.truth.pupils == before.pupils


@pytest.mark.parametrize("trouble", ["glare", "drooping_lid", "squint"])
def test_trouble_with_one_eye_leaves_the_other_alone(trouble):
    usual = posed_camera(unblinking(2, spectacles=True))
    changed = posed_camera(unblinking(2, spectacles=True, **{trouble: "left"}))
    left, right = (around(changed.image != usual.image, pupil, 10).mean() for pupil in usual.truth.pupils)
    assert left > 0.25
    assert right == 0


def test_a_face_detector_finds_the_bare_faces():
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
    for seed in range(8):
        camera = posed_camera(unblinking(seed), strip="absent")
        x, y = np.mean(camera.truth.pupils, axis=0)
        faces = cascade.detectMultiScale(camera.image, minSize=(150, 150))
        assert any(left < x < left + size and top < y < top + size / 2 for left, top, size, _ in faces)


def test_the_same_seeds_give_the_same_frames():
    def film(person_seed, seed):
        camera = SimulatedCamera(Person.from_seed(person_seed), seed=seed)
        camera.head_motion = "free"
        return [bytes(camera.read().pixels) for _ in range(3)]

    first = film(5, 0)
    assert first == film(5, 0)
    assert first != film(5, 1)
    assert first != film(6, 0)


def test_colour_frames_show_the_same_light_as_grey_ones():
    colour, grey = (posed_camera(unblinking(0), colour=wanted).image for wanted in (True, False))
    assert colour.shape == (480, 640, 3)
    assert np.abs(linear(colour) @ (0.2126, 0.7152, 0.0722) - linear(grey)).mean() < 0.004


def test_noise_is_fresh_in_each_frame():
    camera = SimulatedCamera(Person.from_seed(0))
    camera.leave()
    first, second = (camera.read().pixels.astype(float) for _ in range(2))
    assert np.std(first - second) / np.sqrt(2) == pytest.approx(1.5, abs=0.3)


@pytest.mark.parametrize(("width", "height"), [(320, 240), (1280, 720), (481, 641)])
def test_other_frame_sizes_show_the_whole_strip(width, height):
    camera = SimulatedCamera(Person.from_seed(1), Rig(WIDE_SCREEN, width, height, blinds=True))
    frame = camera.read()
    assert (frame.width, frame.height, frame.optics.centre_x) == (width, height, (width - 1) / 2)
    assert all(0 < x < width and 0 < y < height for x, y in camera.truth.strip_corners)
    assert around(camera.image, np.mean(camera.truth.strip_corners, axis=0), 0) > 170


@pytest.mark.parametrize(
    "pose",
    [HeadPose(170, 120), HeadPose(-170, -130), HeadPose(back_mm=-470), HeadPose(yaw_deg=90, roll_deg=90)],
)
def test_a_head_partly_out_of_view_is_still_drawn(pose):
    camera = posed_camera(unblinking(1, glare="left"), pose, strip_sagitta_mm=3)
    seen = camera.image
    camera.leave()
    camera.render(2.0)
    assert (seen != camera.image).mean() > 0.05

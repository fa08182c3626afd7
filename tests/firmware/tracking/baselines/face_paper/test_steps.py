import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit

from gazelet_firmware.formats.method_table import EYE_TEMPLATE
from gazelet_firmware.formats.observation import CROP_COLUMNS, CROP_ROWS
from gazelet_firmware.tracking.baselines.face_paper.gaussian_code import decode, encode
from gazelet_firmware.tracking.baselines.face_paper.patches import (
    as_intensities,
    best_match,
    crop,
    equalised_patches,
)
from gazelet_firmware.tracking.baselines.face_paper.pose import AHEAD_MM, POINTS_MM, fit_pose
from gazelet_firmware.tracking.baselines.face_paper.skin import SkinModel
from gazelet_firmware.tracking.baselines.face_paper.thresholding import Limits, dark_pairs
from gazelet_firmware.tracking.baselines.face_paper.view import FaceView

VIEW = FaceView(300 + 200j, 1.5 + 0.2j)
LIMITS = Limits(nearest=20, farthest=50, slope=0.3, widest=0.4, tallest=0.3)
quickly = settings(derandomize=True, deadline=None, max_examples=50)


def wall_with(*blocks):
    picture = np.full((120, 128, 3), (150, 152, 155), np.uint8)
    for (left, top, width, height), colour in blocks:
        picture[top : top + height, left : left + width] = colour
    return picture


@pytest.mark.parametrize("skin", [(205, 168, 150), (170, 125, 95), (75, 52, 40)])
def test_the_largest_region_of_skin_is_the_face(skin):
    picture = wall_with(((50, 20, 40, 60), skin), ((5, 5, 20, 20), skin), ((0, 85, 128, 35), (40, 60, 160)))
    assert SkinModel().largest_region(picture) == (50, 20, 40, 60)


def test_a_grey_or_black_picture_has_no_skin():
    assert SkinModel().largest_region(wall_with()) is None
    assert SkinModel().largest_region(np.zeros((120, 128, 3), np.uint8)) is None


def test_the_skin_model_adapts_to_the_face_and_leaves_the_wooden_door():
    picture = wall_with(((70, 20, 40, 60), (200, 150, 140)), ((0, 0, 50, 120), (150, 100, 55)))
    model = SkinModel()
    assert model.largest_region(picture) == (0, 0, 50, 120)
    for _ in range(60):
        model.adapt(picture, FaceView(90 + 40j, 0.3))
    assert model.largest_region(picture) == (70, 20, 40, 60)
    model.reset()
    assert model.largest_region(picture) == (0, 0, 50, 120)


def spots(*places):
    tones = np.full((60, 120), 200, np.uint8)
    for x, y, radius, tone in places:
        cv2.circle(tones, (x, y), radius, tone, -1)
    return list(dark_pairs(tones, range(10, 150, 5), LIMITS))


def test_the_threshold_rises_until_the_paler_pupil_shows_and_gives_a_pair_once():
    assert spots((30, 30, 3, 20), (65, 32, 3, 110)) == [(30 + 30j, 65 + 32j)]


@pytest.mark.parametrize(
    "other",
    [(45, 30, 3, 20), (100, 30, 3, 20), (60, 50, 3, 20), (65, 30, 9, 20)],
    ids=["too near", "too far", "too steep", "too large"],
)
def test_regions_outside_the_limits_are_no_pair(other):
    assert spots((30, 30, 3, 20), other) == []


def points(yaw=0.0, pitch=0.0):
    return [VIEW.to_frame(place + 3 - 2j) for place in POINTS_MM + AHEAD_MM * complex(yaw, pitch)]


def test_the_pose_follows_the_nose():
    pose = fit_pose(VIEW, points(yaw=0.25, pitch=-0.15))
    assert all(pose.trusted)
    assert (pose.yaw, pose.pitch) == pytest.approx((0.25, -0.15), abs=0.04)


@pytest.mark.parametrize("stray", range(6))
@pytest.mark.parametrize("lost", [False, True])
def test_a_stray_or_lost_point_is_put_back_by_the_others(stray, lost):
    found = points()
    found[stray] = None if lost else found[stray] + 20 + 22j
    pose = fit_pose(VIEW, found)
    assert pose.trusted == [index != stray for index in range(6)]
    assert pose.positions[stray] == pytest.approx(points()[stray], abs=0.5)


def test_without_any_point_the_pose_stays():
    pose = fit_pose(VIEW, [None] * 6)
    assert (pose.view.origin, pose.view.step, any(pose.trusted)) == (VIEW.origin, VIEW.step, False)


def eye_picture(shift=0j, gain=1.0):
    y, x = np.mgrid[:CROP_ROWS, :CROP_COLUMNS]
    x, y = x - 33.5 - shift.real, y - 19.5 - shift.imag
    tones = 150 + 80 * np.exp(-(x**2) / 300 - y**2 / 40) - 180 * np.exp(-(x**2 + y**2) / 40) + y
    return bytearray(np.rint(gain * tones).astype(np.uint8))


TEMPLATE = crop(as_intensities(eye_picture()), 0j, EYE_TEMPLATE)
BLANK = np.zeros_like(TEMPLATE)


def gap(picture, template):
    moved, still = equalised_patches([picture, eye_picture()], [template] * 2).reshape(2, 200).astype(int)
    return np.abs(moved - still).mean()


@quickly
@given(st.floats(-8, 8), st.floats(-6, 6))
def test_the_template_finds_a_shift_between_samples(x, y):
    shift = complex(x, y)
    assert best_match(as_intensities(eye_picture(shift)), TEMPLATE) == pytest.approx(shift, abs=0.2)


def test_stabilising_undoes_a_shift_and_a_blank_template_does_not():
    assert gap(eye_picture(3.4 - 2.2j), TEMPLATE) < 4
    assert gap(eye_picture(3.4 - 2.2j), BLANK) > 30


def test_equalising_undoes_a_change_of_light():
    assert gap(eye_picture(gain=0.6), BLANK) < 4


@quickly
@given(st.floats(-0.1, 1.1), st.floats(-0.1, 1.1), st.floats(0.3, 0.99))
def test_the_code_is_read_back_to_a_fiftieth_of_a_unit_whatever_its_height(x, y, height):
    code = encode(np.array([x, y]))
    assert code.shape == (100,)
    assert decode(logit(height * code)) == pytest.approx((x, y), abs=0.0005)


@pytest.mark.parametrize("sums", [np.zeros(100), np.full(100, -4096.0), np.linspace(-4096, 4096, 100)])
def test_any_outputs_decode_to_a_place_near_the_screen(sums):
    assert np.all(np.abs(decode(sums) - 0.5) < 0.66)

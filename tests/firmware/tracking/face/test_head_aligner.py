"""A head's turn, from one calibration, in other light, with other expressions and partly hidden."""

from array import array
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

from gazelet.records.frames import to_frame
from gazelet.simulator.expression import NEUTRAL, Expression
from gazelet.simulator.rig import Light, Rig
from gazelet.training.dataset import read_observation
from gazelet_firmware.formats import head_pose
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.observation import CENTRE_Y
from gazelet_firmware.kernels.buffers import floats
from gazelet_firmware.tracking.face.head_aligner import GOOD_CORRELATION, HeadAligner
from gazelet_firmware.tracking.face.rough_pose import estimate_head_pose
from gazelet_firmware.tracking.tracker import Tracker
from support.calibrated import calibrated, make_camera
from support.simulated import unblinking

BARE = Rig(strip="absent")
SEED = 4


class Aligned(NamedTuple):
    error_deg: np.ndarray  # yaw and pitch
    sigma_deg: np.ndarray
    correlation: float
    mismatch: float


def aligned(model, rig=BARE, expression=NEUTRAL, seed=SEED, *, masked=False, browless=False):
    """Means over three frames of a still head, which is first found in plain view."""
    camera, tracker = make_camera(unblinking(seed), rig, "still"), Tracker("face")
    camera.expression = expression
    tracker.process(camera.read())
    aligner, results = HeadAligner(model.surface, model.params), []
    for _ in range(3):
        captured_ns = camera.read().captured_ns
        picture, row = camera.image.copy(), round(camera.truth.pupils[0][1])
        top = (row - 24) * browless
        picture[:top] = picture[top]  # as a crop continues past the frame's edge
        if masked:
            picture[row + 25 :] = 185
        tracker.process(to_frame(picture, captured_ns))
        seen, rough = read_observation(tracker.observation(), "face"), floats(head_pose.SIZE)
        estimate_head_pose(1, array("d", seen.numbers), model.params, rough)
        seen.numbers[CENTRE_Y] -= top
        head, correlation = aligner.align(seen, rough)
        u, v, w = camera.truth.scene.head.axes.T @ camera.truth.scene.head.origin
        error = head[head_pose.YAW] - np.arctan2(u, np.hypot(v, w)), head[head_pose.PITCH] - np.arctan2(v, w)
        sigma = np.sqrt([head[head_pose.YAW_VARIANCE], head[head_pose.PITCH_VARIANCE]])
        results.append((np.degrees(error), np.degrees(sigma), correlation, aligner.mismatch(correlation)))
    return Aligned(*(np.mean(column, axis=0) for column in zip(*results, strict=True)))


@pytest.fixture(scope="module")
def model():
    return Model.from_bytes(calibrated(SEED, "face", BARE).training.model)


@pytest.fixture(scope="module")
def usual(model):
    return aligned(model)


@pytest.mark.parametrize(
    "light", [Light(1.3, 65, 10, 0.3), Light(1.3, -65, 10, 0.3), Light(0.3, 45, 10, 0.25)]
)
def test_a_lamp_that_moves_does_not_turn_the_head(model, usual, light):
    relit = aligned(model, replace(BARE, light=light))
    assert relit.error_deg == pytest.approx(usual.error_deg, abs=1.2)
    assert relit.correlation > 0.85


@pytest.mark.parametrize("name", Expression._fields)
def test_an_expression_does_not_nod_the_head(model, usual, name):
    grimace = aligned(model, expression=Expression(**{name: 0.7}))
    assert grimace.error_deg == pytest.approx(usual.error_deg, abs=1)
    assert grimace.correlation > GOOD_CORRELATION


def test_a_covered_nose_and_mouth_raise_the_variance(model, usual):
    masked = aligned(model, masked=True)
    assert (masked.sigma_deg > 1.2 * usual.sigma_deg).all()
    assert (abs(masked.error_deg - usual.error_deg) < 2 * masked.sigma_deg).all()


def test_brows_outside_the_frame_are_not_missed(model, usual):
    cropped = aligned(model, browless=True)
    assert cropped.error_deg == pytest.approx(usual.error_deg, abs=1)
    assert cropped.correlation > GOOD_CORRELATION


def test_a_stranger_matches_worse_than_the_person_smiling_in_other_light(model):
    rig = replace(BARE, light=Light(azimuth_deg=40))
    own = aligned(model, rig, Expression(smile=0.5)).mismatch
    assert all(aligned(model, rig, seed=seed).mismatch > own for seed in (0, 1, 2))

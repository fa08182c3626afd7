"""A bare face that moves freely."""

from dataclasses import replace

import numpy as np
import pytest

from gazelet.errors import GazeletError
from gazelet.records.frames import to_frame
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.rig import Light, Rig
from gazelet.training.dataset import read_observation
from gazelet.training.replay import gaze_of
from gazelet.training.train import train
from gazelet_firmware.formats.model import Model, ModelError
from gazelet_firmware.formats.reading import EYES_LOST, TRACKING
from gazelet_firmware.tracking.face.alignment import BandAligner
from support.calibrated import (
    FRESH,
    WORST_PERSON_DEG,
    calibrated,
    error_deg,
    make_camera,
    samples_of,
    settled,
    stare,
    tracked_share,
    watch,
)
from support.simulated import unblinking

BARE = Rig(strip="absent")


@pytest.fixture(scope="module")
def calibration():
    return calibrated(4, "face", BARE)


@pytest.fixture(scope="module")
def moments(calibration):
    return watch(calibration.camera(), calibration.tracker(), FRESH)


def test_a_moving_head_is_tracked(moments):
    assert tracked_share(moments) > 0.95
    assert error_deg(moments) < WORST_PERSON_DEG


def test_yaw_and_pitch_are_measured(moments):
    misses = []
    for truth, reading, *_ in settled(moments):
        u, v, w = truth.scene.head.axes.T @ truth.scene.head.origin
        wanted = np.degrees([np.arctan2(u, np.hypot(v, w)), np.arctan2(v, w)])
        misses.append((reading.yaw_deg, reading.pitch_deg) - wanted)
    assert np.nanstd(misses, axis=0).max() < 1.5


def test_a_profile_keeps_no_picture_of_the_face_and_can_still_be_added_to(calibration, moments):
    kept, model = calibration.training.samples, calibration.training.model
    assert {len(read_observation(each.observation, "face").crops) for each in kept if each.observation} == {2}
    more = [replace(sample, sitting=1) for sample in samples_of(moments)[:40]]
    added = train(replace(calibration.sample_set, samples=(*kept, *more), model=model))
    assert Model.from_bytes(added.model).surface == Model.from_bytes(model).surface
    assert added.used_count > calibration.training.used_count
    later = settled(moments[40:])
    gazes = gaze_of(added.model, [moment.sample.observation for moment in later])
    errors = [
        each.truth.angle_deg(each.truth.gaze_px, gaze)
        for each, gaze in zip(later, gazes, strict=True)
        if gaze
    ]
    assert np.mean(errors) < WORST_PERSON_DEG
    with pytest.raises(GazeletError, match="no face"):
        train(replace(calibration.sample_set, samples=kept))


def test_a_face_that_has_changed_gets_a_new_surface(calibration):
    other = calibrated(4, "face", BARE, spectacles=True).sample_set.samples
    samples = (*calibration.training.samples, *(replace(sample, sitting=1) for sample in other))
    added = train(replace(calibration.sample_set, samples=samples, model=calibration.training.model))
    assert Model.from_bytes(added.model).surface != Model.from_bytes(calibration.training.model).surface
    moments = watch(calibration.camera(spectacles=True), calibration.tracker(added.model), FRESH)
    assert error_deg(moments) < 2.5


def test_a_low_resolution_face_with_spectacles_is_tracked():
    small = replace(BARE, frame_width=376, frame_height=282, focal_px=500, known_optics=False)
    calibration = calibrated(1, "face", small, spectacles=True)
    moments = watch(calibration.camera(frame_rate=2), calibration.tracker(), FRESH)
    assert tracked_share(moments) > 0.9
    assert error_deg(moments) < 2.5


def test_spectacles_that_slip_do_not_take_the_pose_with_them():
    calibration = calibrated(4, "face", BARE, spectacles=True)
    camera = calibration.camera()
    camera.slip(3)
    moments = watch(camera, calibration.tracker(), FRESH)
    assert tracked_share(moments) > 0.8
    assert error_deg(moments) < 3


def test_a_lamp_on_the_other_side_does_not_lose_the_sockets(calibration):
    camera = make_camera(calibration.person, replace(BARE, light=Light(azimuth_deg=25)), "free")
    moments = watch(camera, calibration.tracker(), FRESH)
    assert tracked_share(moments) > 0.9
    assert error_deg(moments) < 3


def test_a_face_hidden_below_the_eyes_and_above_them_gives_no_gaze(calibration):
    camera, tracker = make_camera(unblinking(4), BARE, "still"), calibration.tracker()
    assert stare(camera, tracker, 1)[-1].reading.state == TRACKING
    picture, row = camera.image.copy(), round(camera.truth.pupils[0][1])
    picture[: row - 18] = picture[row + 18 :] = np.median(picture[row + 30])
    assert tracker.process(to_frame(picture, 2 * 10**9, 900)).state == EYES_LOST


@pytest.mark.parametrize(("change", "cause"), [(slice(None, -1), "length"), (None, "out of range")])
def test_a_wrong_surface_is_refused(calibration, change, cause):
    model = Model.from_bytes(calibration.training.model)
    if change:
        model.surface = model.surface[change]
    else:
        model.surface[7] = np.nan
    with pytest.raises(ModelError, match=cause):
        Model.from_bytes(model.to_bytes())


def test_a_head_that_tilts_with_one_eye_covered_keeps_its_gaze(calibration):
    def tilting(time_s):
        return HeadPose(roll_deg=min(max(10 * (time_s - 1), 0), 20))

    camera, tracker = make_camera(unblinking(4), BARE, tilting, 15), calibration.tracker()
    stare(camera, tracker, 1)
    errors = []
    while camera.read() and camera.truth.time_s < 4:
        picture, truth, (x, y) = camera.image.copy(), camera.truth, map(round, camera.truth.pupils[0])
        picture[y - 18 : y + 18, x - 34 : x + 34] = np.median(picture[y + 40, x - 5 : x + 5])
        reading = tracker.process(to_frame(picture, int(truth.time_s * 1e9), BARE.lens.focal_px))
        errors.append(truth.angle_deg(truth.gaze_px, (reading.raw_x, reading.raw_y)))
    assert np.mean(errors[-15:]) < 2.5


@pytest.mark.parametrize(("eyes", "state"), [("auto", TRACKING), ("left", EYES_LOST)])
def test_a_pose_that_suddenly_fits_few_points_needs_both_eyes(calibration, monkeypatch, eyes, state):
    camera, tracker = make_camera(unblinking(4), BARE, "still", 30), calibration.tracker()
    tracker.eyes = eyes
    before = [tracker.process(camera.read()).state for _ in range(10)]
    monkeypatch.setattr(BandAligner, "inlier_share", lambda _: 0.05)
    after = [tracker.process(camera.read()).state for _ in range(30)]
    assert (before[-1], after[0], after[-1]) == (TRACKING, state, TRACKING)


def test_noise_lowers_the_confidence_and_then_withholds_gaze(calibration):
    camera = make_camera(unblinking(4), BARE, "still")
    stare(camera, calibration.tracker(), 1)
    noise = np.random.default_rng(0).normal(size=camera.image.shape)
    clean, noisy, swamped = (
        calibration.tracker().process(
            to_frame(np.uint8(np.clip(camera.image + level * noise, 0, 255)), 0, 900)
        )
        for level in (0, 8, 25)
    )
    assert (clean.state, noisy.state, swamped.state) == (TRACKING, TRACKING, EYES_LOST)
    assert noisy.confidence < 0.98 * clean.confidence

from dataclasses import replace

import numpy as np
import pytest

from gazelet.errors import GazeletError
from gazelet.training.recenter import recenter
from support.calibrated import FRESH, calibrated, error_deg, samples_of, stare, tracked_share, watch


def recentered(calibration, camera, model=None):
    model = model or calibration.training.model
    return recenter(model, samples_of(stare(camera, calibration.tracker(model), 2)))


def fresh_moments(calibration, slip_mm, model=None):
    """The head moves in the same way each time."""
    camera = calibration.camera()
    camera.slip(slip_mm)
    return watch(camera, calibration.tracker(model), FRESH)


@pytest.mark.parametrize("seed", [0, 2])
def test_two_seconds_undo_a_slip_of_three_millimetres(seed):
    calibration = calibrated(seed)
    camera = calibration.camera(frame_rate=15)
    camera.slip(3)
    after = fresh_moments(calibration, 3, recentered(calibration, camera))
    assert error_deg(after) < error_deg(fresh_moments(calibration, 0)) + 0.3
    assert tracked_share(after) > 0.9


def test_recentering_again_and_again_does_no_harm():
    calibration, model = calibrated(), None
    camera = calibration.camera()
    for _ in range(4):
        model = recentered(calibration, camera, model)
    assert error_deg(fresh_moments(calibration, 0, model)) < error_deg(fresh_moments(calibration, 0)) + 0.3


def test_without_eyes_nothing_is_recentered():
    calibration = calibrated()
    unseen = [replace(sample, observation=b"") for sample in calibration.sample_set.samples[:9]]
    for samples in (unseen, []):
        with pytest.raises(GazeletError, match="too few to recenter"):
            recenter(calibration.training.model, samples)


def test_a_wandering_gaze_is_refused():
    calibration = calibrated()
    looks = zip(np.arange(30) / 15, calibration.sample_set.samples[5::9], strict=True)
    samples = [replace(sample, time_s=time_s, target_x=320, target_y=240) for time_s, sample in looks]
    with pytest.raises(GazeletError, match="did not rest"):
        recenter(calibration.training.model, samples)


def test_a_damaged_model_is_named():
    with pytest.raises(GazeletError, match="checksum"):
        recenter(calibrated().training.model[:-1], [])

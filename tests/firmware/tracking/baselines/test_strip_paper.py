"""The method as published."""

from dataclasses import replace

import numpy as np
import pytest

from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.rig import Rig
from gazelet.storage.profile import load_profile, load_samples
from gazelet.training.replay import gaze_of
from gazelet.training.train import train
from gazelet_firmware.formats import observation
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.observation import Observation
from gazelet_firmware.formats.reading import UNCALIBRATED
from support.calibrated import (
    FRESH,
    calibrated,
    error_deg,
    pupils_of,
    read_still,
    settled,
    tracked_share,
    watch,
)
from support.fixture_gaze import FOLDERS
from support.simulated import posed_camera, unblinking

WINDOW_DEG = 2.8  # The paper's smallest window reaches 40 px from the target.


@pytest.fixture
def calibration():
    return calibrated(1, "strip-classic", Rig(strip="flat"), "still")


def test_pupils_and_lids_are_within_the_papers_errors():
    misses_px = []
    for seed in range(8):
        camera = posed_camera(unblinking(seed), HeadPose(roll_deg=3 * seed - 10), strip="flat")
        reading, truth = read_still(camera.image, "strip-classic"), camera.truth
        assert reading.state == UNCALIBRATED
        lids = [(reading.left_upper, reading.left_lower), (reading.right_upper, reading.right_lower)]
        misses_px += list(
            np.hstack([pupils_of(reading) - truth.pupils, np.subtract(lids, truth.lid_gaps_px)])
        )
    assert (np.abs(misses_px).mean(axis=0) < [1.32, 1.67, 1.6, 1.25]).all()


def test_twelve_inputs_and_25_units_follow_a_still_head(calibration):
    (program,) = Model.from_bytes(calibration.training.model).networks
    assert list(program[:3]) == [2, 12, 25]
    assert calibration.training.quantization_px < 0.5
    moments = watch(calibration.camera("still"), calibration.tracker(), FRESH)
    assert error_deg(moments) < WINDOW_DEG
    assert tracked_share(moments) > 0.97


@pytest.mark.parametrize(
    "moved", [observation.CENTRE_X, observation.EYES + observation.Y], ids=["head", "pupil"]
)
def test_inputs_unlike_the_trainings_give_no_gaze(calibration, moved):
    packed = settled(calibration.moments)[0].sample.observation
    seen = Observation.from_bytes(packed, "strip-classic")
    seen.numbers[moved] += 80 if moved == observation.CENTRE_X else 6
    usual, odd = gaze_of(calibration.training.model, [packed, seen.to_bytes()])
    assert usual
    assert not odd


def test_the_two_versions_of_observation_never_mix(calibration):
    path = FOLDERS[0] / "strip-classic.gazelet"
    old = tuple(sample for sample in load_samples(path) if sample.observation)
    new = settled(calibration.moments)[0].sample
    assert gaze_of(load_profile(path).model, [new.observation]) == [None]
    assert gaze_of(calibration.training.model, [old[0].observation]) == [None]
    samples = calibration.sample_set.samples
    mixed = train(replace(calibration.sample_set, samples=samples + old))
    assert mixed.dropped_counts["measured by an earlier release"] == len(old)
    first = [replace(each, observation=each.observation and b"\1" + each.observation[1:]) for each in samples]
    model = train(replace(calibration.sample_set, samples=tuple(first))).model
    assert gaze_of(model, [b"\1" + new.observation[1:], new.observation]).count(None) == 1

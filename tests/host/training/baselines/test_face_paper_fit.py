import math
import random
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from gazelet.errors import GazeletError
from gazelet.simulator.rig import PAPER_SCREEN
from gazelet.training.baselines import face_paper_fit
from gazelet.training.replay import gaze_of
from gazelet.training.samples import SampleSet, TrainingSample
from gazelet.training.train import train
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.parameters import OFFSET_X
from gazelet_firmware.formats.reading import TRACKING
from gazelet_firmware.tracking.tracker import Tracker
from support.markerless import bare_camera

TAUGHT = tuple(product((30, 175, 320, 465, 610), (30, 170, 310, 450)))
FRESH = tuple(product((110, 260, 540), (100, 250, 380)))
GOOD_PX = 27  # two degrees


@cache
def looks(seed, targets):
    """Five frames a second, the first two of each target from before the eye is sure to be there."""
    camera, tracker, samples = bare_camera(seed, frame_rate=5), Tracker("face-classic"), []
    for x, y in targets:
        camera.look_at(x, y)
        for _ in range(7):
            tracker.process(camera.read())
            samples.append(TrainingSample(camera.truth.time_s, x, y, tracker.observation(), seed))
    return tuple(samples)


def train_on(samples):
    return train(SampleSet("face-classic", PAPER_SCREEN, tuple(samples)))


def fresh_miss_px(model, seed):
    samples = looks(seed, FRESH)[4::7]
    gaze = gaze_of(model, [sample.observation for sample in samples])
    return np.mean([math.dist(at, (s.target_x, s.target_y)) for at, s in zip(gaze, samples, strict=True)])


@pytest.fixture(scope="module")
def training():
    return train_on(looks(0, TAUGHT))


def test_fresh_targets_are_hit_within_two_degrees(training):
    assert fresh_miss_px(training.model, 0) < GOOD_PX
    assert training.target_count == len(TAUGHT)
    assert training.dropped_counts["before the eye arrived"] >= len(TAUGHT) / 2


def test_the_network_has_the_published_shape_and_survives_quantizing(training):
    layers, inputs, hidden = Model.from_bytes(training.model).networks[0][:3]
    assert (layers, inputs) == (2, 400)
    assert 40 <= hidden <= 50
    assert training.quantization_px < 1


def test_a_restarted_tracker_gives_the_gaze_that_the_host_replays(training):
    camera, tracker = bare_camera(0), Tracker("face-classic", Model.from_bytes(training.model))
    reading = tracker.process(camera.render(1.0))
    assert reading.state == TRACKING
    assert math.dist((reading.raw_x, reading.raw_y), (320, 200)) < GOOD_PX
    assert gaze_of(training.model, [tracker.observation()]) == [(reading.raw_x, reading.raw_y)]


def test_an_offset_stored_in_the_model_is_honoured(training):
    observations, model = [looks(0, FRESH)[3].observation], Model.from_bytes(training.model)
    model.params[OFFSET_X] += 40
    ((x, y),) = gaze_of(training.model, observations)
    assert gaze_of(model.to_bytes(), observations) == [pytest.approx((x + 40, y))]


def test_one_network_serves_two_people(training):
    model = train_on(looks(0, TAUGHT) + looks(1, TAUGHT)).model
    assert max(fresh_miss_px(model, 0), fresh_miss_px(model, 1)) < GOOD_PX < fresh_miss_px(training.model, 1)


def test_eyes_that_did_not_follow_the_targets_are_refused(monkeypatch):
    monkeypatch.setattr(face_paper_fit, "_STEPS", 500)
    samples = looks(0, TAUGHT)
    shuffled = random.Random(0).sample([sample.observation for sample in samples], len(samples))
    with pytest.raises(GazeletError, match="did not follow"):
        train_on(replace(sample, observation=seen) for sample, seen in zip(samples, shuffled, strict=True))


def test_too_few_targets_are_refused():
    with pytest.raises(GazeletError, match="Too few targets"):
        train_on(looks(0, TAUGHT)[:28])

"""Training on simulated people, judged on fresh targets."""

import math
from dataclasses import replace

import numpy as np
import pytest

from gazelet.calibration.plans import calibration_plan, plan_of
from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet.training.train import train
from gazelet_firmware.formats.model import Model
from gazelet_firmware.tracking.tracker import Tracker
from support.calibrated import (
    FRESH,
    RIG,
    STANDARD,
    WORST_PERSON_DEG,
    calibrated,
    error_deg,
    make_camera,
    samples_of,
    tracked_share,
    watch,
)

QUICK = calibration_plan("quick")
SOME_FRESH = replace(FRESH, steps=FRESH.steps[:8])
FAIR_DEG = 3.5  # as `gazelet evaluate` judges


def fresh_moments(calibration, motion="free", model=None, **changes):
    return watch(calibration.camera(motion, **changes), calibration.tracker(model), SOME_FRESH)


def with_samples(samples):
    return replace(calibrated().sample_set, samples=tuple(samples))


def first_targets(count):
    samples = calibrated().sample_set.samples
    return samples[: count * len(samples) // len(STANDARD.steps)]


def test_every_sample_is_used_or_accounted_for():
    calibration = calibrated()
    training = calibration.training
    assert training.used_count + sum(training.dropped_counts.values()) == len(calibration.moments)
    assert (training.target_count, training.advice) == (30, ())
    assert Model.from_bytes(training.model).eyes == "auto"


def test_the_same_samples_give_the_same_model():
    assert train(calibrated().sample_set).model == calibrated().training.model


@pytest.mark.parametrize("seed", [0, 2])
def test_the_integer_network_is_within_half_a_pixel_of_the_float_one(seed):
    assert 0 < calibrated(seed).training.quantization_px < 0.5


def test_the_held_out_error_foretells_the_fresh_one():
    calibration = calibrated()
    fresh_px = error_deg(fresh_moments(calibration)) * 640 / 406 * math.radians(490)
    assert 0.5 < calibration.training.held_out_px / fresh_px < 2


@pytest.mark.parametrize(
    "rig",
    [replace(RIG, strip="flat", strip_sagitta_mm=0), replace(RIG, known_optics=False, focal_px=760)],
    ids=["a flat strip", "an unknown focal length"],
)
def test_a_moving_head_is_followed_with(rig):
    moments = fresh_moments(calibrated(4, rig=rig))
    assert error_deg(moments) < WORST_PERSON_DEG
    assert tracked_share(moments) > 0.9


def test_a_moving_target_calibrates_too():
    assert error_deg(fresh_moments(calibrated(plan=calibration_plan("pursuit")))) < WORST_PERSON_DEG


def test_late_frames_blinks_and_glances_are_dropped():
    calibration = calibrated(5, plan=QUICK, rate=15, glance_interval_s=4, blink_interval_s=1.5)
    seen = [moment for moment in calibration.moments if moment.sample.observation]
    off = [each for each in seen if each.truth.angle_deg(each.truth.gaze_px, each.truth.target_px) > 3]
    glances = [moment for moment in off if moment.truth.glancing and moment.elapsed_s > 0.5]
    late = [moment for moment in off if moment.elapsed_s < 0.45]
    dropped = calibration.training.dropped_counts
    assert len(glances) > 5
    assert dropped["glance away"] >= 0.8 * len(glances)
    assert dropped["before the eye arrived"] >= 0.9 * len(late)
    shut_count = sum(moment.truth.closure > 0.7 for moment in calibration.moments)
    assert dropped["no eyes found"] + dropped.get("blink", 0) >= shut_count > 0
    assert calibration.training.used_count > 0.7 * (len(seen) - len(off))
    assert error_deg(fresh_moments(calibration, glance_interval_s=None)) < WORST_PERSON_DEG


def test_a_still_head_gets_advice_and_degrades_gently():
    calibration = calibrated(motion="still", plan=QUICK)
    (advice,) = calibration.training.advice
    assert all(move in advice for move in ("turning", "nodding", "leaning"))
    assert error_deg(fresh_moments(calibration, "still")) < WORST_PERSON_DEG
    assert error_deg(fresh_moments(calibration, "free")) < FAIR_DEG


def test_six_targets_do_not_overfit():
    model = train(with_samples(first_targets(6))).model
    assert error_deg(fresh_moments(calibrated(), model=model)) < FAIR_DEG


def test_advice_names_the_unvisited_parts_of_the_screen():
    upper = [sample for sample in calibrated().sample_set.samples if sample.target_y < 300]
    advice = train(with_samples(upper)).advice[0]
    assert "bottom left, bottom, bottom right" in advice
    assert "top" not in advice


def test_a_later_sitting_adds_to_the_first_though_the_strip_has_moved():
    calibration = calibrated(motion="still", plan=QUICK)
    camera = make_camera(calibration.person, RIG, "free", seed=2)
    camera.slip(2)
    later = samples_of(watch(camera, Tracker("strip"), plan_of(step.place for step in STANDARD.steps[:20])))
    training = train(
        with_samples(calibration.sample_set.samples + tuple(replace(s, sitting=1) for s in later))
    )
    assert training.used_count > 1.5 * calibration.training.used_count
    assert not training.advice
    assert error_deg(watch(camera, calibration.tracker(training.model), SOME_FRESH)) < WORST_PERSON_DEG


def test_a_screen_of_unknown_size_trains_as_well():
    model = train(replace(calibrated().sample_set, screen=Screen(640, 480))).model
    assert error_deg(fresh_moments(calibrated(), model=model)) < WORST_PERSON_DEG


@pytest.mark.parametrize("eyes", ["left", "right"])
def test_one_eye_can_be_chosen(eyes):
    training = train(calibrated().sample_set, eyes)
    assert Model.from_bytes(training.model).eyes == eyes
    assert error_deg(fresh_moments(calibrated(), model=training.model)) < WORST_PERSON_DEG


@pytest.mark.parametrize(
    ("trouble", "side"), [("squint", "left"), ("drooping_lid", "right"), ("glare", "left")]
)
def test_trouble_with_one_eye_needs_no_setting(trouble, side):
    calibration = calibrated(4, plan=QUICK, **{trouble: side})
    assert Model.from_bytes(calibration.training.model).eyes != side
    moments = fresh_moments(calibration)
    assert error_deg(moments) < WORST_PERSON_DEG
    assert tracked_share(moments) > 0.9


def shuffled_targets(samples):
    places = sorted({(sample.target_x, sample.target_y) for sample in samples})
    other = dict(zip(places, np.random.default_rng(0).permutation(places).tolist(), strict=True))
    moved = (other[sample.target_x, sample.target_y] for sample in samples)
    return [replace(sample, target_x=x, target_y=y) for sample, (x, y) in zip(samples, moved, strict=True)]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda samples: [], "No eyes were found"),
        (lambda samples: [replace(each, observation=b"") for each in samples], "No eyes were found"),
        (lambda samples: first_targets(4), "Too few targets: the eyes were seen on 4"),
        (lambda samples: [each for each in samples if each.target_y == 240], "along one line"),
        (lambda samples: [replace(samples[0], observation=b"junk"), *samples], "stored sample"),
        (shuffled_targets, "did not follow"),
    ],
)
def test_unusable_samples_are_refused_with_the_cause(spoil, cause):
    with pytest.raises(GazeletError, match=cause):
        train(with_samples(spoil(calibrated().sample_set.samples)))


def test_samples_from_two_cameras_are_refused():
    camera = make_camera(calibrated().person, replace(RIG, frame_width=480, frame_height=360), "still")
    other = samples_of(watch(camera, Tracker("strip"), plan_of([(0.5, 0.5)])))
    with pytest.raises(GazeletError, match="640 x 480 and 480 x 360"):
        train(with_samples(calibrated().sample_set.samples + other))

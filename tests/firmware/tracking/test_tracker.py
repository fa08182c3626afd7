"""A calibrated tracker in front of a simulated person."""

import math
from dataclasses import replace

import numpy as np
import pytest

from gazelet.records.frames import to_frame
from gazelet.simulator.rig import Light
from gazelet.training.replay import gaze_of
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.observation import Observation
from gazelet_firmware.formats.reading import BLINK, EYES_LOST, NO_HEAD, OTHER_CAMERA, TRACKING, UNCALIBRATED
from gazelet_firmware.imaging.frame import Frame, Optics
from gazelet_firmware.tracking.tracker import Tracker
from support.calibrated import (
    FRESH,
    RIG,
    WORST_PERSON_DEG,
    calibrated,
    error_deg,
    make_camera,
    settled,
    stare,
    tracked_share,
    watch,
)
from support.simulated import covered, posed_camera, unblinking


@pytest.fixture(scope="module")
def calibration():
    return calibrated()


@pytest.fixture(scope="module", params=[0, 2])
def fresh(request):
    calibration = calibrated(request.param)
    return calibration, watch(calibration.camera(), calibration.tracker(), FRESH)


def has_no_gaze(reading):
    return reading.state != TRACKING and np.isnan([reading.x, reading.y, reading.raw_x, reading.raw_y]).all()


def test_fresh_targets_are_hit_with_a_moving_head(fresh):
    assert error_deg(fresh[1]) < WORST_PERSON_DEG


def test_open_eyes_are_tracked_and_nothing_has_drifted(fresh):
    assert tracked_share(fresh[1]) > 0.95
    assert not any(moment.reading.drifted for moment in fresh[1])


def test_the_host_replays_exactly_what_the_tracker_gave(fresh):
    calibration, moments = fresh
    observations, times_s = zip(
        *((each.sample.observation, each.sample.time_s) for each in moments), strict=True
    )
    for gaze, moment in zip(gaze_of(calibration.training.model, observations, times_s), moments, strict=True):
        assert moment.reading.state != TRACKING or gaze == (moment.reading.raw_x, moment.reading.raw_y)


def test_an_observation_is_small_and_survives_the_wire(calibration):
    packed = calibration.sample_set.samples[5].observation
    assert 0 < len(packed) <= 6000
    assert Observation.from_bytes(packed, "strip").to_bytes() == packed
    for damaged in (b"", packed[:-1], packed + b"\0", b"\x09" + packed[1:]):
        with pytest.raises(ValueError, match="observation"):
            Observation.from_bytes(damaged, "strip")


def test_a_blink_is_a_state_and_never_a_glance_down(calibration):
    camera = calibration.camera("still", frame_rate=60, blink_interval_s=0.7)
    moments = [moment for moment in stare(camera, calibration.tracker(), 3) if moment.elapsed_s > 0.6]
    shut = [moment.reading for moment in moments if moment.truth.closure > 0.9]
    assert len(shut) > 5
    assert all(each.state == BLINK and has_no_gaze(each) and each.confidence == 0 for each in shut)
    assert tracked_share(moments) > 0.95
    for truth, reading, *_ in moments:
        assert has_no_gaze(reading) or truth.angle_deg(truth.gaze_px, (reading.x, reading.y)) < 3


def test_the_filter_steadies_fixations_and_keeps_up_with_a_saccade(calibration):
    camera, tracker = calibration.camera("still", 30, blink_interval_s=math.inf), calibration.tracker()
    resting = [moment.reading for moment in settled(stare(camera, tracker, 2, (0.2, 0.3)))]
    raw, smooth = np.diff(
        [((each.raw_x, each.raw_y), (each.x, each.y)) for each in resting], axis=0
    ).swapaxes(0, 1)
    assert smooth.std() < 0.5 * raw.std()
    moving = [moment.reading for moment in stare(camera, tracker, 1, (0.8, 0.7))]
    raw_arrival, arrival = np.argmax([(each.raw_x > 480, each.x > 480) for each in moving], axis=0)
    assert 0 < raw_arrival <= arrival <= raw_arrival + 1


@pytest.mark.parametrize("side", [0, 1])
def test_one_eye_carries_on_while_the_other_is_covered(calibration, side):
    camera, tracker = calibration.camera("still", blink_interval_s=math.inf), calibration.tracker()
    stare(camera, tracker, 1, (0.3, 0.6))
    for _ in range(4):
        captured_ns = camera.read().captured_ns
        reading = tracker.process(to_frame(covered(camera, side), captured_ns, 900))
    assert reading.state == TRACKING
    assert camera.truth.angle_deg(camera.truth.gaze_px, (reading.x, reading.y)) < 2 * WORST_PERSON_DEG
    lost = tracker.process(to_frame(covered(camera, 0, 1), captured_ns + 10**9, 900))
    assert lost.state == EYES_LOST
    assert has_no_gaze(lost)


def test_someone_who_leaves_is_tracked_again_on_return(calibration):
    camera, tracker = calibration.camera(blink_interval_s=math.inf), calibration.tracker()
    camera.leave()
    away = stare(camera, tracker, 2)
    assert all(has_no_gaze(moment.reading) and moment.reading.state == NO_HEAD for moment in settled(away))
    camera.come_back()
    back = stare(camera, tracker, 2)
    assert tracked_share(back) == 1
    assert error_deg(back) < WORST_PERSON_DEG


def test_a_calibration_outlasts_a_change_of_light(calibration):
    rig = replace(RIG, light=Light(level=0.35, azimuth_deg=20))
    moments = watch(make_camera(calibration.person, rig, "still"), calibration.tracker(), FRESH)
    assert tracked_share(moments) > 0.95
    assert error_deg(moments) < WORST_PERSON_DEG


def test_another_person_is_not_passed_off_as_calibrated(calibration):
    moments = stare(make_camera(unblinking(6), RIG, "still"), calibration.tracker(), 8)
    assert moments[-1].reading.drifted


def test_another_camera_gives_a_state_and_no_gaze(calibration):
    tracker = calibration.tracker()
    other = posed_camera(calibration.person, frame_width=800, frame_height=600)
    reading = tracker.process(to_frame(other.image, 0))
    assert reading.state == OTHER_CAMERA
    assert has_no_gaze(reading)
    assert stare(calibration.camera("still"), tracker, 1)[-1].reading.state == TRACKING


def test_a_model_for_another_method_is_refused(calibration):
    with pytest.raises(ValueError, match="for strip, not strip-classic"):
        Tracker("strip-classic", Model.from_bytes(calibration.training.model))


def test_padded_rows_and_colour_read_the_same_as_grey(calibration):
    camera, (plain, padded, colour) = calibration.camera(), (calibration.tracker() for _ in range(3))
    for _ in range(20):
        grey = camera.read()
        expected, optics = repr(vars(plain.process(grey))), Optics(900, 319.5, 239.5)
        rows = np.pad(camera.image, ((0, 0), (0, 64)), constant_values=255).tobytes()
        assert repr(vars(padded.process(Frame(rows, 640, 480, 704, grey.captured_ns, optics)))) == expected
        rgb = to_frame(np.dstack([camera.image] * 3), grey.captured_ns, 900)
        assert repr(vars(colour.process(rgb))) == expected
        assert plain.observation() == padded.observation() == colour.observation()


@pytest.mark.parametrize("method", ["strip", "strip-classic"])
@pytest.mark.parametrize("depth", [(), (3,)], ids=["grey", "colour"])
def test_blank_noisy_tiny_and_huge_frames_show_no_head(method, depth):
    tracker, random = Tracker(method), np.random.default_rng(0)
    sizes = [
        (0, 0),
        (1, 1),
        (2, 2),
        (7, 31),
        (8, 32),
        (1, 8192),
        (8192, 33),
        (9, 8192),
        (480, 640),
        (2160, 3840),
    ]
    for size in sizes:
        for low, high in ((0, 1), (255, 256), (0, 256)):
            picture = random.integers(low, high, size + depth, np.uint8)
            reading = tracker.process(to_frame(picture, 0))
            assert (reading.state, reading.outline, tracker.observation()) == (NO_HEAD, (), b"")


def test_a_wearer_is_found_in_a_4k_frame():
    camera = posed_camera(unblinking(0))
    picture = np.full((2160, 3840), 128, np.uint8)
    picture[-480:, -640:] = camera.image
    reading = Tracker("strip").process(to_frame(picture, 0))
    assert reading.state == UNCALIBRATED
    assert (reading.left_x - 3200, reading.left_y - 1680) == pytest.approx(camera.truth.pupils[0], abs=2)

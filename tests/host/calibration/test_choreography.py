import math
import random

import pytest

from gazelet.calibration.choreography import Choreography
from gazelet.calibration.plans import PLAN_NAMES, Plan, Step, calibration_plan, plan_of, validation_plan
from gazelet.link.feed import Capture
from gazelet.records.sample import Sample
from gazelet.screen import Screen

SCREEN = Screen(100, 100)
TWO = plan_of([(0.1, 0.1), (0.9, 0.9)], 1.0)


def feed(choreography, start_s, end_s, state="uncalibrated", rate_hz=10):
    for index in range(round(start_s * rate_hz) + 1, round(end_s * rate_hz) + 1):
        choreography.feed(Capture(Sample(index / rate_hz, index, state), b"eye"))


def test_a_frame_belongs_to_the_target_that_was_up_when_it_was_captured():
    choreography = Choreography(TWO, SCREEN)
    choreography.shown(0.25)
    feed(choreography, 0, 1.5)
    choreography.shown(1.75)
    feed(choreography, 1.5, 3)
    targets = {round(look.sample.time_s, 1): look.target_x_px for look in choreography.collected}
    assert targets == {n / 10: 10 for n in range(3, 14)} | {n / 10: 90 for n in range(18, 29)}
    assert choreography.done


def test_a_target_waits_for_hidden_eyes_but_not_for_ever():
    choreography = Choreography(TWO, SCREEN)
    choreography.shown(0)
    feed(choreography, 0, 3.9, "blink")
    assert choreography.index == 0
    feed(choreography, 3.9, 4, "blink")
    assert choreography.index == 1


def test_a_pause_forgets_the_target_that_it_interrupts():
    choreography = Choreography(TWO, SCREEN)
    choreography.shown(0)
    feed(choreography, 0, 1)
    choreography.shown(1)
    feed(choreography, 1, 1.5)
    choreography.pause()
    feed(choreography, 1.5, 9)
    assert (len(choreography.collected), choreography.index) == (10, 1)


def first_target(pupil_px):
    """The times of the frames that are kept of it, where the pupil moves as this function of time."""
    choreography, chance = Choreography(plan_of([(0.5, 0.5)], 1.5), SCREEN), random.Random(1)
    choreography.shown(0)
    for index in range(1, 200):
        x_px = pupil_px(index / 30) + chance.gauss(0, 0.1)
        state = "blink" if math.isnan(x_px) else "uncalibrated"
        choreography.feed(Capture(Sample(index / 30, index, state, left_x_px=x_px, left_y_px=9.0), b"eye"))
    return choreography.collected[0].sample.time_s, choreography.collected[-1].sample.time_s


@pytest.mark.parametrize(
    ("pupil_px", "kept_s"),
    [
        pytest.param(lambda t: 4 * (t > 0.25), (0, 1.5), id="on time"),
        pytest.param(lambda t: 4 * (t > 0.25) + 60 * math.sin(t), (0, 1.5), id="with a swaying head"),
        pytest.param(
            lambda t: math.nan if 1 < t < 1.2 else 3 * (0.95 < t < 1.3), (0, 1.7), id="with a blink"
        ),
        pytest.param(lambda t: 4 * (t > 1.2), (1.25, 2.2), id="late"),
        pytest.param(lambda t: 4 * (t % 0.8 > 0.4), (0, 4.5), id="never at rest"),
    ],
)
def test_a_target_waits_for_a_steady_eye(pupil_px, kept_s):
    assert first_target(pupil_px) == pytest.approx(kept_s, abs=0.08)


def test_a_moving_target_is_labelled_where_it_was_and_a_fast_camera_is_thinned():
    choreography = Choreography(Plan("glide", (Step((0, 0), 1.0, end=(1, 0)),)), SCREEN)
    choreography.shown(0)
    feed(choreography, 0, 1, rate_hz=120)
    assert 30 <= len(choreography.collected) <= 32
    assert all(look.target_x_px == pytest.approx(100 * look.sample.time_s) for look in choreography.collected)


@pytest.mark.parametrize("name", PLAN_NAMES)
def test_validation_targets_are_fresh(name):
    trained = [step.place for step in calibration_plan(name).steps]
    fresh = [step.place for step in validation_plan(trained).steps]
    assert len(set(fresh)) == 12
    assert min(math.dist(one, other) for one in fresh for other in trained) >= 0.025
    assert not any(step.prompt for step in calibration_plan(name, head_movement=False).steps)

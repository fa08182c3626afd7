from dataclasses import replace

import pytest

import gazelet
from gazelet.calibration.display import CalibrationDisplay, CancelledError
from gazelet.calibration.plans import FEW_DOTS, ONE_DOT
from gazelet.calibration.recentering import NoGazeError, recenter
from support.fake_training import SCREEN, profile_for
from support.fakes import FakeCamera


@pytest.fixture
def camera():
    return FakeCamera(live=False)


@pytest.fixture
def client(fake_tracking, camera):
    with gazelet.connect(camera, profile=profile_for(shift=(60, -40))) as client:
        yield client


def test_one_dot_takes_out_an_offset_and_the_next_measures_both_corrections(client):
    result = recenter(client, CalibrationDisplay(client, SCREEN).show)
    assert (result.plan, result.adopted) == (ONE_DOT, True)
    assert (result.before.mean.px, result.after.mean.px) == pytest.approx((72, 0), abs=3)
    assert client.now_s() < 1 + 4


def test_a_few_more_dots_take_out_a_gain(client, camera):
    camera.look_at = lambda x, y: setattr(camera, "gaze", (0.5 + 0.75 * (x - 0.5), 0.5 + 0.75 * (y - 0.5)))
    result = recenter(client, CalibrationDisplay(client, SCREEN).show)
    assert (result.plan, result.adopted, result.after.verdict) == (FEW_DOTS, True, "good")


def test_a_cancelled_recentering_changes_nothing(client):
    def cancel(cue):
        if cue.x_px != 320:
            raise CancelledError

    with pytest.raises(CancelledError):
        recenter(client, CalibrationDisplay(client, SCREEN, cancel).show)
    assert client.correction == b""


def test_without_eyes_or_without_gaze_it_ends_after_one_dot_and_says_which(client, camera):
    show = CalibrationDisplay(client, SCREEN).show
    client.try_profile(replace(client.profile, model=profile_for(frame_width=64).model))
    with pytest.raises(NoGazeError):
        recenter(client, show)
    camera.gaze = None
    with pytest.raises(gazelet.GazeletError, match="eyes were not seen"):
        recenter(client, show)
    assert client.now_s() < 1 + 2.1 + 5.1

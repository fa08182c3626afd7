import pytest

import gazelet
from gazelet.calibration.choreography import Choreography
from gazelet.calibration.plans import calibration_plan, plan_of
from gazelet.calibration.presenting import perform
from gazelet.calibration.procedure import calibrate
from gazelet.sources.emulator import Emulator
from gazelet.training.samples import SampleSet
from support.fake_training import SCREEN, profile_for
from support.fakes import FakeCamera

OLD = profile_for(shift=(7, 0))
START, QUICK = SampleSet("strip", SCREEN, ()), calibration_plan("quick")


@pytest.fixture
def emulator(fake_tracking):
    with Emulator(FakeCamera(live=False)) as emulator:
        yield emulator


@pytest.fixture
def client(emulator):
    with gazelet.connect(emulator.port) as client:
        client.install(OLD)
    with gazelet.connect(emulator.port) as client:
        yield client


def shower(client, draw=lambda cue: None):
    return lambda plan, screen: list(perform(client, Choreography(plan, screen), draw))


def shift_in_use(client):
    client.show_target(0.5, 0.5)
    return next(client.samples()).x_px - 320


def test_nothing_stored_changes_until_it_is_adopted(client, emulator):
    outcome = calibrate(client, START, QUICK, shower(client), old=OLD)
    assert outcome.evaluation.mean.px < 2 < outcome.old_evaluation.mean.px
    assert not outcome.worse
    assert shift_in_use(client) == 7
    assert not emulator.device.calibrating()


def test_a_cancelled_calibration_keeps_the_old_model(client):
    def cancel(cue):
        if cue.count == 12:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        calibrate(client, START, QUICK, shower(client, cancel))
    assert shift_in_use(client) == 7


def test_a_worse_result_is_known_for_one(client, emulator):
    def slip_while_learning(cue):
        emulator.device.camera.slip = 0.03 if cue.count == 16 else 0.0

    assert calibrate(client, START, QUICK, shower(client, slip_while_learning), old=OLD).worse


def test_too_few_targets_or_nobody_there_names_the_cause(client, emulator):
    with pytest.raises(gazelet.GazeletError, match="Only 1 targets"):
        calibrate(client, START, plan_of([(0.5, 0.5)]), shower(client))
    emulator.device.camera.gaze = None
    with pytest.raises(gazelet.GazeletError, match="No strip was seen for 10 s"):
        calibrate(client, START, QUICK, shower(client))

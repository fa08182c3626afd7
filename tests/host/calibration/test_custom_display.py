import pytest

import gazelet
from gazelet.sources.emulator import Emulator
from support.fake_training import SCREEN
from support.fakes import FakeCamera


@pytest.fixture
def emulator(fake_tracking):
    with Emulator(FakeCamera(live=False)) as emulator:
        yield emulator


def test_one_call_draws_saves_installs_and_gives_the_pointer_back(emulator):
    cues = []
    with gazelet.connect(emulator.port, method="face") as device:
        result = gazelet.calibrate(device, SCREEN, cues.append, plan="quick", profile="ada", still_head=True)
        assert (result.adopted, result.path.stem, result.evaluation.verdict) == (True, "ada", "good")
        assert not emulator.device.calibrating()
        assert next(device.samples()).valid
    assert {(cue.count, cue.prompt) for cue in cues} == {(16, ""), (12, "")}
    assert gazelet.load_profile(result.path).method == emulator.device.trackers.stored.model.method == "face"


def test_cancelling_or_a_worse_result_keeps_the_old_calibration(emulator):
    def cancel(cue):
        if cue.index == 3:
            raise KeyboardInterrupt

    def slip_while_learning(cue):
        emulator.device.camera.slip = 0.03 if cue.count == 16 else 0.0

    with gazelet.connect(emulator.port) as device:
        path = gazelet.calibrate(device, SCREEN, lambda cue: None, plan="quick").path
        saved, stored = path.read_bytes(), emulator.device.trackers.stored
        with pytest.raises(KeyboardInterrupt):
            gazelet.calibrate(device, SCREEN, cancel, plan="quick")
        assert not emulator.device.calibrating()
        assert not gazelet.calibrate(device, SCREEN, slip_while_learning, plan="quick").adopted
    assert path.read_bytes() == saved
    assert emulator.device.trackers.stored is stored

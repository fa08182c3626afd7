import math
from dataclasses import replace

import pytest

import gazelet
from gazelet.records.drift_checks import drift_checks
from gazelet.sources.emulator import Emulator
from gazelet_firmware.device.corrections import Corrections
from gazelet_firmware.device.interfaces import MemoryStore
from support.fake_training import PacedCamera, picture_for, profile_for
from support.fakes import FakeCamera

pytestmark = pytest.mark.usefixtures("fake_tracking")
SLIPPED = profile_for(shift=(80, 0))


def miss_px(client):
    client.stream()
    return [client.read().sample.x_px for _ in range(5)][-1] - 320


@pytest.mark.parametrize("camera", [PacedCamera, lambda: FakeCamera(live=False)])
def test_a_device_learns_at_once_keeps_it_for_that_model_and_undoes_it(camera):
    store = MemoryStore()
    with Emulator(camera(), store) as device, gazelet.connect(device.port) as client:
        client.install(SLIPPED)
        assert miss_px(client) == 80
        assert client.confirm(320, 240, deliberate=True)
        assert abs(miss_px(client)) < 5
    with Emulator(camera(), store) as device, gazelet.connect(device.port) as client:
        assert abs(miss_px(client)) < 5
        client.try_profile(SLIPPED)
        assert abs(miss_px(client)) < 5
        client.try_profile(profile_for(shift=(60, 0)))
        assert miss_px(client) == 60
        client.end_trial()
        client.correction = b""
        assert miss_px(client) == 80
    with Emulator(camera(), store) as device, gazelet.connect(device.port) as client:
        assert miss_px(client) == 80
        client.confirm(320, 240, deliberate=True)
        client.install(profile_for(shift=(60, 0)))
        assert miss_px(client) == 60


def test_the_host_keeps_a_webcams_correction_and_outlasts_a_damaged_one(home):
    with gazelet.connect(PacedCamera(), profile=SLIPPED) as client:
        miss_px(client)
        client.confirm(320, 240, deliberate=True)
    with gazelet.connect(PacedCamera(), profile=SLIPPED) as client:
        assert abs(miss_px(client)) < 5
    (file,) = (home / "corrections").iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    with gazelet.connect(PacedCamera(), profile=SLIPPED) as client:
        assert miss_px(client) == 80


def test_a_look_counts_even_where_it_cannot_be_saved(home):
    (home / "corrections").touch()
    with gazelet.connect(FakeCamera(live=False), profile=SLIPPED) as client:
        miss_px(client)
        assert client.confirm(320, 240, deliberate=True)
        assert abs(miss_px(client)) < 5


def test_a_look_that_cannot_be_taken_names_the_cause(monkeypatch):
    with gazelet.connect(FakeCamera(live=False), method="strip") as client:
        with pytest.raises(gazelet.GazeletError, match="no calibration to correct"):
            client.confirm(1, 1)
        with pytest.raises(gazelet.GazeletError, match="Give screen pixels"):
            client.confirm(math.nan, 1)
    monkeypatch.setattr(Corrections, "capabilities", ())
    with gazelet.connect(FakeCamera(live=False), profile=SLIPPED) as client:
        assert (miss_px(client), client.correction) == (80, b"")
        with pytest.raises(gazelet.GazeletError, match="gazelet update"):
            client.confirm(320, 240, deliberate=True)


def test_a_programs_own_tracker_learns_and_hands_its_correction_on():
    tracker, later, picture = gazelet.Tracker(SLIPPED), gazelet.Tracker(SLIPPED), picture_for((0.5, 0.5))
    assert not tracker.confirm(320, 240, deliberate=True)
    tracker.process(picture, 5.0)
    assert tracker.confirm(320, 240, deliberate=True)
    later.correction = tracker.correction
    assert later.process(picture, 0.0).x_px == pytest.approx(320, abs=5)
    with pytest.raises(gazelet.GazeletError, match="not a gazelet correction"):
        later.correction = b"junk"


def test_a_drift_check_measures_logs_and_corrects_only_when_asked():
    camera, items = FakeCamera(live=False), []
    with gazelet.connect(camera, profile=SLIPPED) as client, client.listening(items.append):
        miss_px(client)
        checks = [client.check_drift(320, 240)]
        assert miss_px(client) == 80
        checks.append(client.check_drift(320, 240, correct=True))
        assert abs(miss_px(client)) < 5
        camera.gaze = None
        for _ in range(3):
            miss_px(client)
        checks.append(client.check_drift(320, 240, correct=True))
    logged = drift_checks(item for item in items if isinstance(item, gazelet.Marker))
    assert repr(logged[:2]) == repr([replace(check, x_px=320.0, y_px=240.0) for check in checks[:2]])
    assert [(each.error_px, each.corrected) for each in checks[:2]] == [(80, False), (80, True)]
    assert (logged[2].valid, logged[2].corrected) == (False, False)

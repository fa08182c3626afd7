"""The Pi's camera code against real picamera2 and libcamera."""

import pytest

from support.rig import GUEST, RIG, run_in_vm

pytestmark = pytest.mark.gadget
COLUMNS = {109.5, 209.5, 309.5}


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return run_in_vm(tmp_path_factory.mktemp("out"), RIG / "camera-python", GUEST / "virtual_camera.py")[0]


def test_frames_show_the_pictures_without_a_copy(seen):
    assert set(seen["columns"]) <= COLUMNS
    assert len(set(seen["columns"])) > 1
    assert not any(seen["copies"])


def test_frames_are_the_newest_and_stamped_by_the_devices_clock(seen):
    assert seen["stamps_ns"] == sorted(set(seen["stamps_ns"]))
    assert 0 <= seen["age_after_a_pause_s"] < 1
    assert seen["queued_count"] <= 1


def test_libcamera_knows_every_control(seen):
    assert seen["unknown_controls"] == []


def test_a_stalled_camera_is_reported_and_reopened(seen):
    assert "no frame came" in seen["stall"]
    assert seen["column_after_recovery"] in COLUMNS
    assert seen["still_open"] == [False, True]

"""doctor, settings and update, against an emulated device behind a serial port."""

from contextlib import ExitStack

import pytest

from gazelet.errors import GazeletError
from gazelet.peripheral import checks
from gazelet.peripheral import firmware_update as update
from gazelet.simulator.rig import Light, Rig
from gazelet.sources.emulator import Emulator
from gazelet.sources.simulated import SimulatedSource
from gazelet_firmware.device.diagnostics import Diagnostics, Log
from gazelet_firmware.device.interfaces import Camera

BOARD = {"board": "a board", "memory_mb": 150}


class NoCamera(Camera):
    def read(self, timeout_s):
        raise OSError("The camera failed. Check its ribbon cable.")


@pytest.fixture
def plug_in():
    with ExitStack() as stack:

        def start(camera=None, facts=BOARD, **rig):
            emulator = Emulator(camera or SimulatedSource.from_seed(1, Rig(**rig), live=False))
            emulator.device.add(Diagnostics(emulator.device, Log(), lambda: facts))
            return stack.enter_context(emulator).port

        yield start


@pytest.fixture
def run(run):
    def expecting(*words, status):
        done = run(*words)
        assert done.code == status, done
        return done.out + done.err

    return expecting


def to_fix(said):
    return [line[4:].split(":")[0] for line in said.splitlines() if line.startswith("FIX")]


@pytest.mark.parametrize(
    ("rig", "topic", "advice"),
    [
        ({}, "Calibration", "gazelet calibrate"),
        ({"strip": "absent"}, "Strip", "gazelet strip"),
        ({"light": Light(level=0.02)}, "Light", "Light the face"),
    ],
)
def test_doctor_says_what_is_wrong_with_the_scene(plug_in, run, rig, topic, advice):
    said = run("doctor", "--source", plug_in(**rig), "--seconds", "1", status=1)
    assert to_fix(said)[0] == topic
    assert advice in said
    assert "ok  Frame rate: 30 a second" in said


def test_doctor_reports_a_small_strip(plug_in, run):
    said = run("doctor", "--source", plug_in(focal_px=500, distance_mm=760), "--seconds", "1", status=1)
    assert "Strip" in to_fix(said)


def test_doctor_reports_a_slow_camera(plug_in, run):
    port = plug_in(SimulatedSource.from_seed(1, frame_rate=8, live=False))
    assert "FIX Frame rate: 8 a second" in run("doctor", "--source", port, "--seconds", "1", status=1)


def test_doctor_passes_on_a_camera_fault_and_the_log_keeps_it(plug_in, run):
    port = plug_in(NoCamera())
    assert "gives no frames\n    The camera failed" in run(
        "doctor", "--source", port, "--seconds", "1", status=1
    )
    assert "ribbon cable" in run("doctor", "--source", port, "--log", status=0)


def test_doctor_reports_a_missing_port_and_other_firmware(plug_in, run):
    assert "There is no port" in run("doctor", "--source", "/dev/absent", status=1)
    port = plug_in(facts=BOARD | {"build": "other"})
    assert "Versions" in to_fix(run("doctor", "--source", port, "--seconds", "0.2", status=1))


def test_doctor_reports_a_boards_troubles():
    troubles = {
        "low_voltage": True,
        "temperature_c": 83.0,
        "storage_kept": False,
        "root_protected": False,
        "update_failure": "It hung.",
    }
    topics = [check.topic for check in checks.check_board(BOARD | troubles) if check.advice]
    assert topics == ["Power", "Heat", "Storage", "System", "Update"]


def test_doctor_times_the_tracker_on_the_device(plug_in, run, monkeypatch):
    monkeypatch.setattr("gazelet.cli.commands.doctor.BENCHMARK_FRAMES", 10)
    port = plug_in(SimulatedSource.from_seed(1))
    said = run("doctor", "--source", port, "--seconds", "0.2", "--benchmark", status=1)
    assert "A head was in 10 of 10" in said


def test_settings_are_changed_all_or_not_at_all(plug_in, run):
    source = ("--source", plug_in())
    run("settings", *source, "dwell_s=0.7", "Blink-Click=True", "pointer=relative", status=0)
    assert "from 0.2 to 10" in run("settings", *source, "pointer=off", "dwell_s=0", status=1)
    shown = dict(line.split()[:2] for line in run("settings", *source, status=0).splitlines())
    assert (shown["dwell_s"], shown["blink_click"], shown["pointer"]) == ("0.7", "true", '"relative"')


def test_update_refuses_a_device_without_slots(plug_in, run):
    assert "only a Raspberry Pi" in run("update", "--source", plug_in(), status=1)


def test_update_tells_why_the_device_went_back(plug_in):
    port = plug_in(facts={"update_pending": False, "update_failure": "It failed its self-test."})
    with pytest.raises(GazeletError, match=r"gone back to its old firmware\. It failed its self-test"):
        update.await_outcome(port)

"""The real tracker and training, through the commands, on a simulated person."""

import csv
import json
import re
import subprocess
import sys
from itertools import islice

import cv2
import pytest

import gazelet
from gazelet.sources.emulator import Emulator
from gazelet.sources.simulated import SimulatedSource
from gazelet.storage.recording import read_recording
from support.simulated import knock

MAX_MEAN_DEG = 1.5


def mean_degrees(printed):
    return float(re.search(r"mean error +\S+ +\S+ +(\S+)\n", printed)[1])


def test_the_demo_prints_a_small_error_and_saves_its_picture(tmp_path):
    printed = subprocess.check_output([sys.executable, "-m", "gazelet", "demo"], cwd=tmp_path, text=True)
    assert mean_degrees(printed) < MAX_MEAN_DEG
    assert cv2.imread(str(tmp_path / "gazelet-demo.png")) is not None


def test_a_device_is_calibrated_and_recentered_over_its_port(run):
    source = SimulatedSource.from_seed(2, frame_rate=10, live=False)
    with Emulator(source) as emulator:
        done = run("calibrate", "--source", emulator.port)
        assert done.code == 0, done.err
        assert mean_degrees(done.out) < MAX_MEAN_DEG
        knock(source.simulator, mm=(30, 0, 0))  # The mapper follows a slip by itself.
        done = run("recenter", "--source", emulator.port)
        before, after = map(float, re.findall(r"([\d.]+) px", done.out))
        assert after < min(before, 20)
        rows = list(csv.DictReader(run("track", "--source", emulator.port, "--seconds", 3).out.splitlines()))
    assert len(rows) == 30
    assert sum(row["state"] == "tracking" for row in rows) >= 24


def test_recorded_pictures_give_the_same_gaze_by_command_and_in_python(run, tmp_path, monkeypatch):
    def slower(source, lockstep):
        return SimulatedSource.from_seed(3, frame_rate=10, live=False)

    with monkeypatch.context() as patch:
        patch.setattr("gazelet.sources.open_source.open_camera", slower)
        for plan in ("standard", "validation"):
            assert run("record", tmp_path / plan, "--source", "sim", "--plan", plan, "--pictures").code == 0
    assert run("train", tmp_path / "standard").code == 0
    assert json.loads(run("evaluate", tmp_path / "validation", "--json").out)["mean"]["deg"] < MAX_MEAN_DEG
    rows = csv.DictReader(run("track", "--source", tmp_path / "validation").out.splitlines())
    recording = read_recording(tmp_path / "validation")
    tracker = gazelet.Tracker(focal_px=recording.focal_px)
    for frame, row in zip(recording.rows, rows, strict=True):
        sample = tracker.process(cv2.imread(str(frame.file), cv2.IMREAD_GRAYSCALE), frame.time_s)
        assert sample.raw_x_px == pytest.approx(float(row["raw_x"] or "nan"), abs=0.01, nan_ok=True)


def test_the_emulator_prints_a_port_that_streams_in_real_time():
    words = [sys.executable, "-m", "gazelet", "emulate"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as emulator:
        try:
            with gazelet.connect(emulator.stdout.readline().strip()) as client:
                assert client.info.live
                assert any(sample.left_x_px > 0 for sample in islice(client.samples(), 100))
        finally:
            emulator.terminate()

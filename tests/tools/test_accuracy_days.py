import csv
import math
import subprocess
import sys
from pathlib import Path

import pytest

from gazelet.storage.recording import read_recording

SITTINGS = ["same", "talking", "evening", "window", "reseated", "tomorrow"]


def days(*arguments):
    command = [sys.executable, "-m", "tools.accuracy.days", "--seeds", "1", "1", "--targets", "3", *arguments]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_table_has_each_sitting_and_the_calibrated_one_is_accurate():
    rows = [line.strip("| ").split(" | ") for line in days().splitlines()[2:]]
    assert [row[0] for row in rows[:7]] == [*SITTINGS, "All six"]
    assert float(rows[0][1]) < 1.5
    assert float(rows[7][1]) == max(float(row[1]) for row in rows[:6])


def test_written_sittings_are_recordings_with_a_truth_for_each_frame(tmp_path):
    days("--method", "face", "--still", "--write", str(tmp_path))
    seats = {}
    for name in ["calibrate", *(f"test-{sitting}" for sitting in SITTINGS)]:
        recording = read_recording(tmp_path / "days-sim-1-plain" / name)
        truths = list(csv.DictReader((recording.folder / "truth.csv").read_text().splitlines()))
        assert [recording.folder / truth["file"] for truth in truths] == [row.file for row in recording.rows]
        assert recording.focal_px is None
        seats[name] = [float(truths[0][f"eye_{axis}_mm"]) for axis in "xyz"]
    assert math.dist(seats["calibrate"], seats["test-reseated"]) == pytest.approx(80, abs=5)

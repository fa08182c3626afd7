import csv
import json
import subprocess
import sys

import pytest

from gazelet.sources.emulator import Emulator
from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile, load_samples, save_profile
from support.fake_training import profile_for, write_recording
from support.fakes import FakeCamera

CORNERS = [(0.1, 0.1), (0.9, 0.1), None, (0.1, 0.9), (0.9, 0.9)]


@pytest.fixture(autouse=True)
def folder(fake_tracking, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recording(tmp_path / "corners", CORNERS)
    return tmp_path


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def test_help_lists_commands_without_importing_them():
    script = "import sys, gazelet.cli.main as cli\ntry: cli.main(['--help'])\nfinally: print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "Make a profile from recordings, or from videos of dots." in printed
    assert not {"gazelet.cli.commands.train", "numpy", "rich"} & set(printed.split())


def test_features_train_track_and_evaluate_a_recording(run, folder):
    found = rows_of(run("features", "corners/frames").out)
    assert [(row["file"], row["state"], row["left_x"]) for row in found[5:7]] == [
        ("5.png", "found", "200.0"),
        ("6.png", "no_head", ""),
    ]
    assert run("train", "corners", "--out", "ada").code == 0
    run("track", "--source", "corners", "--profile", "ada", "--out", "gaze.csv")
    gaze = rows_of((folder / "gaze.csv").read_text())
    assert [row["raw_x"] for row in gaze[::3]] == ["64.0", "576.0", "", "64.0", "576.0"]
    lines = run("track", "--source", "corners", "--profile", "ada", "--format", "jsonl").out.splitlines()
    assert [json.loads(line)["y"] for line in lines[5:7]] == [48, None]
    report = run("evaluate", "corners", "--profile", "ada", "--picture", "map.png").out
    assert "80x80" in report
    assert "trained on 4 of these targets" in report
    assert (folder / "map.png").read_bytes().startswith(b"\x89PNG")


def test_recordings_are_added_to_a_profile_as_new_sittings(run):
    run("train", "corners", "corners", "--eyes", "left")
    run("train", "corners", "--add", "default")
    path = profile_store.locate(None)
    assert [sample.sitting for sample in load_samples(path)] == [0] * 12 + [1] * 12 + [2] * 12
    assert load_profile(path).eyes == "left"


@pytest.mark.parametrize("extra", [[], ["--pictures"]])
def test_what_is_recorded_can_be_trained_and_evaluated(run, folder, extra):
    run("record", "one", "--source", "sim", "--plan", "quick", *extra)
    run("record", "two", "--source", "sim", "--plan", "validation", *extra)
    assert any(folder.glob("one/frames/*.jpg")) == bool(extra)
    run("train", "one")
    figures = json.loads(run("evaluate", "two", "--json", "--distance-mm", 500).out)
    assert (figures["target_count"], figures["trained_target_count"]) == (12, 0)
    assert figures["mean"]["deg"] < 0.3


def test_recording_without_targets_stops_on_time(run):
    assert (
        "Recorded 30 frames" in run("record", "free", "--source", "sim", "--plan", "none", "--seconds", 1).out
    )
    assert "has no targets" in run("train", "free").err


def test_a_simulated_person_never_touches_the_current_profile(run):
    assert run("calibrate", "--source", "sim", "--plan", "quick").code == 0
    assert (profile_store.names(), profile_store.current_name()) == (["fake"], "default")
    assert run("recenter", "--source", "sim").code == 0
    assert len(rows_of(run("track", "--source", "sim", "--lockstep", "--seconds", 1).out)) == 30


def test_track_learns_from_a_recordings_targets_only_when_asked(run, tmp_path, home):
    save_profile(tmp_path / "slipped", profile_for(shift=(30, 0)), ())
    recording = write_recording(tmp_path / "day", [(0.2, 0.2), (0.8, 0.3), (0.4, 0.8), (0.5, 0.5)])
    words = "track", "--source", recording, "--profile", tmp_path / "slipped"
    learning, plain = run(*words, "--learn"), run(*words)
    first, *_, last = (float(row["raw_x"]) for row in rows_of(learning.out))
    assert (first, last) == (128 + 30, pytest.approx(320, abs=5))
    assert (learning.err.count("corrected -"), plain.err) == (4, "")
    assert float(rows_of(plain.out)[-1]["raw_x"]) == 320 + 30
    assert not (home / "corrections").exists()
    assert "Give a recording" in run("track", "--source", "sim", *words[3:], "--learn").err


def test_record_learns_from_targets_or_markers_only_when_asked(run, tmp_path):
    save_profile(tmp_path / "slipped", profile_for(shift=(30, 0)), ())
    recording = write_recording(tmp_path / "day", [(0.2, 0.2), (0.8, 0.3), (0.4, 0.8), *[(0.5, 0.5)] * 2])
    time_s = rows_of((recording / "frames.csv").read_text())[-2]["time_s"]
    (tmp_path / "markers.csv").write_text(f"time_s,marker\n{time_s},drift correct 320 240\n")

    def record(*more):
        (log := tmp_path / "gaze.csv").unlink(missing_ok=True)
        run("record", log, "--source", recording, "--profile", tmp_path / "slipped", *more)
        rows = rows_of(log.read_text()[log.read_text().index("time_s,") :])
        last_x = [float(row["raw_x"]) for row in rows if row["raw_x"]][-1]
        return last_x, [row["marker"].split()[0] for row in rows if row["marker"]]

    corrected_x, marked = pytest.approx(320, abs=5), ("--marker-file", "markers.csv")
    assert record() == (350, [])
    assert record("--learn") == (corrected_x, ["corrected"] * 4)
    assert record(*marked) == (350, ["drift", "drift"])
    assert record(*marked, "--learn") == (corrected_x, ["drift", "corrected", "drift"])
    assert "Add --markers" in run("record", "b.csv", "--source", "sim", "--profile", "slipped", "--learn").err


def test_a_worse_calibration_is_set_aside(run):
    camera = FakeCamera(live=False)
    with Emulator(camera) as emulator:
        words = ("calibrate", "--source", emulator.port, "--plan", "quick", "--profile", "ada")
        run(*words)
        good, start = emulator.device.store.load("model"), camera.read_count
        camera.look_at = lambda x, y: setattr(
            camera, "gaze", (x + 0.03 * (camera.read_count < start + 500), y)
        )
        assert "stays in use" in run(*words).err
        assert emulator.device.store.load("model") == load_profile(profile_store.path_of("ada")).model == good
    assert profile_store.names() == ["ada", "ada-worse"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("track --source /dev/no-such-gazelet", "There is no port"),
        ("track --source nowhere", "There is no camera, file or folder"),
        ("track --source corners", "no calibration for corners. Run `gazelet train`"),
        ("track --source corners --profile nobody", "There is no profile"),
        ("track --source corners --profile corners/frames.csv", "not a profile"),
        ("track --source corners --profile wide --method face", "for the method strip, not face"),
        ("track --source corners --profile wide --out kept.csv --force", "another camera"),
        ("features corners/frames/0.png --out corners", "is a folder"),
        ("features kept.csv", "not a video"),
        ("features kept.csv --out kept.csv", "also the input"),
        ("features corners/frames --out corners/frames/3.png", "also the input"),
        ("features corners/frames.csv --out corners/frames.csv", "also the input"),
        ("track --source corners --profile wide --out corners/recording.json", "also the input"),
        ("track --source corners --profile wide --out wide", "also the input"),
        ("train corners --out corners/frames.csv", "also the input"),
        ("evaluate corners --profile wide --picture corners/frames/0.png", "also the input"),
        ("emulate --store kept.csv", "kept.csv: File exists"),
        ("features .", "holds no pictures"),
        ("train corners/frames", "not a recording"),
        ("train corners big", "A profile has one screen"),
        ("train big", "Only 1 targets"),
        ("evaluate big --profile wide", "A profile has one screen"),
        ("calibrate --source corners", "A file cannot look"),
        ("calibrate --source sim --screen-mm big", "like 531x299"),
        ("record corners --source sim", "exists already"),
    ],
)
def test_bad_input_gets_its_cause_and_loses_nothing(run, folder, words, cause):
    save_profile(folder / "wide", profile_for(frame_width=1280), ())
    write_recording(folder / "big", [(0.5, 0.5)], screen=(1920, 1080))
    (folder / "kept.csv").write_text("kept")
    done = run(*words.split())
    assert (done.code, (folder / "kept.csv").read_text()) == (1, "kept")
    assert cause in done.err


def test_drift_is_announced_and_counted_in_a_logs_summary(run, monkeypatch):
    run("train", "corners")
    monkeypatch.setattr("gazelet_firmware.formats.reading.Reading.drifted", True)
    done = run("record", "gaze.csv", "--source", "corners")
    assert "drifted in 12 of 15 samples" in done.out
    assert done.err.count("has drifted") == 1


def test_degrees_need_a_focal_length_or_a_distance(run, folder, monkeypatch):
    run("train", "corners")
    monkeypatch.setattr("gazelet_firmware.formats.reading.Reading.distance_mm", 340.0)
    words = "evaluate", "corners", "--screen-mm", "400x300"
    assert "Degrees need the viewing distance" in run(*words).out
    assert "Degrees need" not in run(*words, "--distance-mm", 477).out
    description = {"screen": {"width_px": 640, "height_px": 480}, "camera": {"focal_px": 900}}
    (folder / "corners/recording.json").write_text(json.dumps(description))
    assert "Degrees need" not in run(*words).out


def test_validate_and_doctor_print_json(run, fake_tracking, tmp_path):
    save_profile(tmp_path / "ada.gazelet", profile_for(), ())
    done = run("validate", "--source", "sim", "--profile", tmp_path / "ada.gazelet", "--json")
    assert json.loads(done.out).items() >= {"target_count": 12, "verdict": "good"}.items()
    done = run("doctor", "--source", tmp_path / "absent", "--json")
    result = json.loads(done.out)
    assert (done.code, result["ok"], [check["topic"] for check in result["checks"]]) == (1, False, ["Port"])

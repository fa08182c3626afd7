import csv
import gzip
import json

import pytest

from gazelet.analysis.report.quality import time_shares
from gazelet.storage.log_reader import read_log
from support.traces import Trace, two_trials


@pytest.fixture
def log(tmp_path):
    return two_trials().write(tmp_path / "gaze.csv")


def rows(done):
    assert done.code == 0, done.err
    return list(csv.DictReader(done.out.splitlines()))


def test_csv_has_one_row_a_sample_with_each_marker_on_the_next(run, log):
    table = rows(run("export", log))
    assert len(table) == 150
    assert [(row["time_s"], row["marker"]) for row in table if row["marker"]] == [
        ("100.0", "trial 1"),
        ("102.0", "trial 2"),
    ]


def test_json_lines_hold_everything_in_order_of_time(run, log, tmp_path):
    run("export", log, "--out", tmp_path / "gaze.jsonl")
    items = list(map(json.loads, (tmp_path / "gaze.jsonl").read_text().splitlines()))
    assert [sum(item["type"] == kind for item in items) for kind in ("sample", "event", "marker")] == [
        150,
        6,
        2,
    ]
    times_s = [item.get("time_s", item.get("start_s")) for item in items]
    assert times_s == sorted(times_s)
    assert next(item for item in items if item.get("state") == "blink")["x"] is None


def test_events_and_markers_of_a_part_chosen_by_marker_or_seconds(run, log):
    def kinds(*part):
        return [row["text"] or row["kind"] for row in rows(run("export", log, "--format", "events", *part))]

    assert kinds("--end", "trial 2") == ["trial 1", "fixation", "saccade", "fixation", "blink", "fixation"]
    assert kinds("--start", "trial 2") == ["trial 2", "fixation"]
    assert kinds("--start", 0.6, "--end", 0.9) == ["fixation"]


def test_regions_count_from_the_first_sample(run, log, tmp_path):
    (tmp_path / "regions.csv").write_text("name,left,top,width,height\n=right,960,0,960,1080\nnone,0,0,9,9\n")
    right, none = rows(run("export", log, "--regions", tmp_path / "regions.csv"))
    assert (right["name"], right["visit_count"], none["first_look_s"]) == ("'=right", "1", "")
    assert (float(right["first_look_s"]), float(right["dwell_s"])) == pytest.approx((0.55, 0.7), abs=0.06)


def test_resampling_is_even_and_invents_nothing_in_a_blink_or_gap(run, log):
    table = rows(run("export", log, "--format", "pymovements", "--step-ms", 10))
    assert [int(row["time"]) for row in table] == list(range(0, 2990, 10))
    assert [int(row["time"]) for row in table if not row["x"]] == [
        *range(1000, 1200, 10),
        *range(1500, 2000, 10),
    ]
    assert float(table[52]["x"]) == pytest.approx(950, abs=10)  # half way through the saccade


def test_bids_puts_gaze_and_markers_on_one_clock_and_replaces_nothing(run, log, tmp_path):
    words = "export", log, "--format", "bids", "--out", tmp_path / "study", "--session", "a"
    assert run(*words).code == run(*words).code == 0
    stem = tmp_path / "study/sub-01/ses-a/beh/sub-01_ses-a_task-gaze"
    assert "1.500000\t0\ttrial 2" in stem.with_name(stem.name + "_events.tsv").read_text()
    with gzip.open(f"{stem}_recording-eye1_physio.tsv.gz", "rt") as file:
        lines = file.read().splitlines()
    assert (len(lines), lines[66]) == (180, "1.1\tn/a\tn/a\t0")
    assert "exists already" in run(*words, "--start", 1).err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--start", "trial 9"), "'trial 1', 'trial 2'"),
        (("--start", 99), "lasts 3.0 s"),
        (("--format", "regions"), "--regions"),
        (("--format", "bids"), "--out"),
        (("--format", "bids", "--out", "study", "--subject", "../a"), "letters and digits"),
        (("--format", "bids", "--out", "study", "--screen", "800x600"), "--screen-mm"),
        (("--out", "gaze.csv"), "also the input"),
    ],
)
def test_a_bad_request_names_its_cause_and_writes_nothing(run, log, monkeypatch, options, cause):
    monkeypatch.chdir(log.parent)
    before = log.read_bytes()
    assert cause in run("export", log, *options).err
    assert (list(log.parent.iterdir()), log.read_bytes()) == ([log], before)


def bids_rows(run, log):
    assert run("export", log, "--format", "bids", "--out", log.parent / "study").code == 0
    with gzip.open(next(log.parent.rglob("*_physio.tsv.gz")), "rt") as file:
        return [line.split() for line in file]


def test_a_stretch_at_half_the_rate_is_no_loss_but_a_dropped_frame_is(run, tmp_path):
    trace = Trace(rate_hz=30).look(400, 300, 6)
    del trace.samples[150], trace.samples[61:120:2]
    log = trace.write(tmp_path / "gaze.csv")
    assert [row for row, cells in enumerate(bids_rows(run, log)) if cells[1] == "n/a"] == [150]
    assert sum(not row["x"] for row in rows(run("export", log, "--format", "pymovements"))) == 1
    assert time_shares(read_log(log, lambda screen: screen))["missing"] == pytest.approx(1 / 180, abs=1e-4)


def test_every_export_shows_drift(run, tmp_path):
    trace = Trace(rate_hz=50).look(400, 300, 0.5).look(1500, 300, 0.5)
    trace.drifted = True
    log = trace.look(1500, 300, 1).write(tmp_path / "gaze.csv")
    assert [cells[3] for cells in bids_rows(run, log)] == ["0"] * 50 + ["1"] * 50
    for form in ("csv", "pymovements"):
        done = run("export", log, "--format", form)
        assert [row["drifted"] for row in rows(done)] == ["0"] * 50 + ["1"] * 50
        assert "drifted in 50 of 100" in done.err
    events = rows(run("export", log, "--format", "events"))
    assert [row["drifted"] for row in events if row["kind"] == "fixation"] == ["0", "1"]
    (tmp_path / "regions.csv").write_text("name,left,top,width,height\nright,960,0,960,1080\n")
    (right,) = rows(run("export", log, "--regions", tmp_path / "regions.csv"))
    assert float(right["drifted_s"]) == float(right["dwell_s"]) > 1.4


def test_a_repeated_marker_must_be_chosen_by_number(run, tmp_path):
    trace = Trace()
    for _ in range(3):
        trace.mark("on").look(9, 9, 0.5).mark("off").look(9, 9, 0.5)
    log = trace.write(tmp_path / "gaze.csv")
    assert "has 3 markers 'on'. Choose one, like 'on#1'" in run("export", log, "--start", "on").err
    assert "has 3 markers" in run("export", log, "--end", "off").err
    assert "no marker 'on#4'" in run("export", log, "--start", "on#4").err
    table = rows(run("export", log, "--start", "on#2", "--end", "off"))
    assert (table[0]["time_s"], len(table)) == ("101.0", 30)


def test_bids_carries_the_calibrations_error_and_the_fixations_places(run, tmp_path):
    trace = Trace(noise_px=0).mark("calibrated 38.0 px").look(400, 300, 1).blink().look(400, 300, 0.02)
    bids_rows(run, trace.write(tmp_path / "gaze.csv"))
    sidecar = json.loads(next(tmp_path.rglob("*_physio.json")).read_text())
    assert sidecar["AverageCalibrationError"] == pytest.approx(1.0, abs=0.01)
    with gzip.open(next(tmp_path.rglob("*_physioevents.tsv.gz")), "rt") as file:
        assert [line.split()[2:] for line in file] == [
            ["fixation", "400.0", "300.0"],
            ["blink", "n/a", "n/a"],
        ]

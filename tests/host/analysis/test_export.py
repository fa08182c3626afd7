import csv
import gzip
import json

import pytest

from support.traces import two_trials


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
    assert (len(lines), lines[66]) == (180, "1.1\tn/a\tn/a")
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

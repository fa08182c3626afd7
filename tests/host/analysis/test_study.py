import csv
import re
from pathlib import Path

import cv2
import numpy as np
import pytest

from gazelet.screen import Screen
from support.traces import Trace

STUDY = "study", "ada.csv", "bo.csv", "--trials", "show", "hide", "--out", "out"
REGIONS = "name,left,top,width,height\nleft,0,0,960,1080\n=right,960,0,960,1080\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ada = (
        Trace().mark("target 900 500").look(930, 540, 1.5).mark("drift at 900.0 500.0: 3.0 4.0 px corrected")
    )
    ada.look(930, 540, 0.1).mark("show cat").look(400, 300, 1).look(1500, 300, 1).mark("hide").look(9, 9, 1)
    ada.mark("show <dog>").look(1500, 800, 1).lose(1).mark("hide").look(9, 9, 0.2).write(Path("ada.csv"))
    bo = Trace().mark("show <dog>").look(400, 800, 1).mark("hide").mark("show cat")
    bo.drifted = True
    bo.look(400, 300, 1).mark("hide").look(9, 9, 0.2).write(Path("bo.csv"))
    cv2.imwrite("cat.png", np.full((54, 96, 3), 200, np.uint8))
    Path("halves.csv").write_text(REGIONS)
    Path("stimuli.csv").write_text("Trial;Stimulus;Regions\nCat;cat.png;halves.csv\n<dog>;;halves.csv\n")


def cells(name, *columns):
    with Path("out", name).open() as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def test_each_table_has_its_participants_and_trials(run):
    done = run(*STUDY, "--stimuli", "stimuli.csv")
    assert (done.code, done.err) == (0, "")
    assert cells("trials.csv", "participant", "trial", "order", "stimulus", "duration_s") == [
        ("ada", "cat", "1", "cat.png", "2.0"),
        ("ada", "<dog>", "2", "", "2.0"),
        ("bo", "<dog>", "1", "", "1.0"),
        ("bo", "cat", "2", "cat.png", "1.0"),
    ]
    assert cells("fixations.csv", "trial", "regions", "drifted") == [
        ("cat", "left", "0"),
        ("cat", "'=right", "0"),
        ("<dog>", "'=right", "0"),
        ("<dog>", "left", "0"),
        ("cat", "left", "1"),
    ]
    first_look_s, dwell_s = map(float, cells("regions.csv", "first_look_s", "dwell_s")[1])
    assert (first_look_s, dwell_s) == pytest.approx((1.05, 0.93), abs=0.05)
    assert cells("quality.csv", "data_loss", "drifted_share", "drift_px", "drift_corrected") == [
        ("0.0", "0.0", "5.0", "1"),
        ("0.5", "0.0", "", ""),
        ("0.0", "0.0", "", ""),
        ("0.0", "1.0", "", ""),
    ]
    assert float(cells("quality.csv", "accuracy_px")[0][0]) == pytest.approx(50, abs=2)


def test_the_page_holds_each_picture_once_and_keeps_names_as_text(run):
    run(*STUDY, "--stimuli", "stimuli.csv")
    page = Path("out/study.html").read_text("utf-8")
    assert re.findall("<h2>(Trial.*?)</h2>", page) == ["Trial cat: cat.png", "Trial &lt;dog&gt;"]
    assert [page.count(text) for text in ("image/jpeg", '"Heat map of', '"Scan path"')] == [1, 6, 4]
    assert "3 fixations of 2 participants" in page
    assert "Drift checks of ada" in page
    assert not re.search(r'<dog|<script|\bnan\b|(href|src)="(?!data:)', re.sub(r'base64,[^")]+', "", page))


@pytest.mark.parametrize(
    ("markers", "words", "expected"),
    [
        ("on,off,on,off", ("on", "off"), "1 1.0 1,2 1.0 1"),
        ("trial 1,trial end,Trial_2,trials,trial end", ("trial", "trial end"), "1 1.0 1,2 2.0 1"),
        ("trial1,trial2", ("trial", "trial"), "1 1.0 1,2 1.0 1"),
        ("off,on a,on b,off,on c", ("on", "off"), "a 1.0 0,b 1.0 1,c 1.0 0"),
    ],
)
def test_markers_name_and_bound_the_trials(run, markers, words, expected):
    trace = Trace(rate_hz=50)
    for text in markers.split(","):
        trace.mark(text).look(9, 9, 1)
    done = run("study", trace.write(Path("cy.csv")), "--trials", *words, "--out", "out")
    assert ",".join(map(" ".join, cells("trials.csv", "trial", "duration_s", "ended"))) == expected
    assert ("trial a, c has no marker" in done.err) == ("on c" in markers)


def test_a_trial_without_samples_is_all_loss_and_folders_tell_people_apart(run):
    trace = Trace().look(9, 9, 1).mark("show").skip(1).mark("hide").look(9, 9, 1)
    logs = [trace.write(Path(name, "gaze.csv")) for name in ("p1", "p2")]
    Path("stimuli.csv").write_text("participant,trial,stimulus\n,01,\np2,1,cat.png\n")
    run("study", *logs, *STUDY[3:], "--stimuli", "stimuli.csv")
    assert cells("quality.csv", "participant", "stimulus", "data_loss") == [
        ("p1", "", "1.0"),
        ("p2", "cat.png", "1.0"),
    ]


@pytest.mark.parametrize(
    ("more", "stimuli", "cause"),
    [
        (("--trials", "go", "hide"), "", "'show cat'"),
        (("--trials", "show", "stop"), "", "begins with 'stop'"),
        (("./ada.csv",), "", "given twice"),
        (("small.csv",), "", "a study for each size"),
        ((), "trial,stimulus\ncat,lost.png\n", "line 2: there is no file"),
        ((), "trial,stimulus\ncat,cat.png\ncat,\n", "another row"),
        ((), "trial,picture\ncat,cat.png\n", "lists no stimuli"),
        ((), "trial,stimulus\ncat,halves.csv\n", "kind of picture"),
    ],
)
def test_a_bad_request_names_its_cause_and_keeps_the_last_study(run, more, stimuli, cause):
    Trace().mark("show").look(9, 9, 1).write(Path("small.csv"), Screen(800, 600))
    run(*STUDY)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    Path("stimuli.csv").write_text(stimuli)
    assert cause in run(*STUDY, *more, *("--stimuli", "stimuli.csv") * bool(stimuli)).err
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


@pytest.mark.parametrize("logs", ["logs[1]", "logs*/*.csv"])
def test_a_folder_or_a_pattern_that_no_shell_expanded_stands_for_its_logs(run, logs):
    for name in ("p2", "p1"):
        Trace().mark("show").look(9, 9, 1).mark("hide").write(Path("logs[1]", f"{name}.csv"))
    run("study", logs, *STUDY[3:])
    assert cells("trials.csv", "participant") == [("p1",), ("p2",)]


def test_names_match_however_they_were_spelled_and_a_participant_without_a_log_is_named(run):
    log = Trace().mark("show\xa0big\xa0cat").look(9, 9, 1).mark("hide").write(Path("zoe\u0308.csv"))
    rows = "participant,trial,stimulus\n,big cat,\nZo\xeb,big\xa0cat,cat.png\nsub-7,big cat,cat.png\n"
    Path("stimuli.csv").write_text(rows, "utf-8")
    done = run("study", log, *STUDY[3:], "--stimuli", "stimuli.csv")
    assert cells("trials.csv", "trial", "stimulus") == [("big cat", "cat.png")]
    assert "participant sub-7 has no log" in done.err


def test_it_replaces_only_a_study_and_never_its_input(run):
    assert run(*STUDY).code == run(*STUDY).code == 0
    Path("out/regions.csv").write_text(REGIONS)
    assert "--force" in run(*STUDY).err
    Path("stimuli.csv").write_text("trial,regions\ncat,out/regions.csv\n")
    assert "also the input" in run(*STUDY, "--stimuli", "stimuli.csv", "--force").err
    assert Path("out/regions.csv").read_text() == REGIONS
    assert run(*STUDY, "--force").code == 0

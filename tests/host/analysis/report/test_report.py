import math
import re

import cv2
import numpy as np
import pytest

from gazelet.analysis.report import quality
from gazelet.storage.log_reader import read_log
from support.traces import Trace


def log_of(trace, folder):
    return read_log(trace.write(folder / "gaze.csv"), lambda screen: screen)


def test_accuracy_is_the_error_on_marked_targets_once_the_eye_has_arrived(tmp_path):
    trace = Trace(noise_px=0).look(100, 100, 0.5)
    for x in (900, 1000):
        trace.mark(f"target {x} 500").look(100, 100, 0.3).look(x + 30, 540, 1).mark("blank").look(9, 9, 1)
    found = quality.accuracy(log_of(trace, tmp_path))
    assert (len(found.targets), found.mean.px) == (2, pytest.approx(50))
    assert found.mean.deg == pytest.approx(math.degrees(50 * 531 / 1920 / 600), rel=0.01)


def test_precision_is_the_noise_within_fixations(tmp_path):
    found = quality.precision(log_of(Trace(noise_px=5).look(100, 100, 10).look(900, 900, 10), tmp_path))
    assert (found.step_px, found.scatter_px) == pytest.approx((10, 5 * 2**0.5), rel=0.05)


def test_data_loss_counts_time_with_no_samples_too(tmp_path):
    trace = Trace().look(9, 9, 3).blink(1).lose(2).skip(3).look(9, 9, 1)
    shares = {state: share for state, share in quality.time_shares(log_of(trace, tmp_path)).items() if share}
    assert shares == pytest.approx(
        {"tracking": 0.4, "blink": 0.1, "eyes_lost": 0.2, "missing": 0.3}, abs=1e-4
    )


def test_without_targets_it_gives_the_calibrations_accuracy_only_as_a_note(run, tmp_path):
    log = Trace().look(9, 9, 1).mark("calibrated 38.0 px").look(9, 9, 1).write(tmp_path / "gaze.csv")
    for options, expected in (
        (("--end", 0.5), "Not measured"),
        (("--start", 1.5), "missed by 38.0 px when it was calibrated"),
    ):
        run("report", log, *options)
        assert expected in (page := (tmp_path / "gaze.html").read_text("utf-8"))
        assert "Accuracy</h2><strong>\N{EN DASH}<" in page


def test_a_part_without_targets_gets_the_accuracy_of_the_whole(run, tmp_path):
    trace = Trace(noise_px=0).mark("target 900 500").look(930, 540, 1).mark("trial").look(9, 9, 1)
    run("report", trace.write(tmp_path / "gaze.csv"), "--start", "trial")
    assert "targets: 50.0 px" in (tmp_path / "gaze.html").read_text("utf-8")


def test_the_page_loads_nothing_and_keeps_names_as_text(run, tmp_path):
    (tmp_path / "regions.csv").write_text("name,left,top,width,height\n<b>$x,0,0,99,99\n")
    log = Trace().mark("</title><b>").look(9, 9, 1).write(tmp_path / "a&b.csv")
    assert run("report", log, "--regions", tmp_path / "regions.csv").code == 0
    page = (tmp_path / "a&b.html").read_text("utf-8")
    assert "&lt;b&gt;$x" in page
    assert not re.search(r'<b>|<script|a&b|(href|src)="(?!data:)', page)


@pytest.mark.parametrize("trace", [Trace().lose(1), Trace().look(-900, 9000, 1), Trace().look(9, 9, 0.04)])
def test_a_log_with_little_or_no_gaze_still_gets_a_page(run, tmp_path, trace):
    assert run("report", trace.write(tmp_path / "gaze.csv")).code == 0
    assert not re.search(r"\bnan\b", re.sub(r'base64,[^"]+', "", (tmp_path / "gaze.html").read_text("utf-8")))


def test_a_screenshot_that_would_misplace_gaze_is_refused(run, tmp_path):
    log = Trace().look(9, 9, 1).write(tmp_path / "gaze.csv")
    cv2.imwrite(str(tmp_path / "square.png"), np.zeros((90, 90), np.uint8))
    assert "whole screen" in run("report", log, "--screenshot", tmp_path / "square.png").err
    assert "kind of picture" in run("report", log, "--screenshot", log).err


def test_drift_heads_the_page_and_withdraws_the_calibrations_accuracy(run, tmp_path):
    trace = Trace().mark("calibrated 38.0 px").look(9, 9, 3)
    trace.drifted = True
    run("report", trace.look(9, 9, 1).write(tmp_path / "gaze.csv"))
    page = (tmp_path / "gaze.html").read_text("utf-8")
    assert "Drifted</h2><strong>25.0%" in page
    assert "missed by" not in page


def test_a_guessed_distance_gives_no_degrees(run, tmp_path):
    trace = Trace(noise_px=0).mark("target 900 500").look(930, 540, 1)
    trace.lens_known = False
    log = trace.write(tmp_path / "gaze.csv")
    run("report", log)
    page = (tmp_path / "gaze.html").read_text("utf-8")
    assert ("°" in page, "cm away" in page, "50.0 px, or 13.8 mm" in page) == (False, False, True)
    assert "--distance-mm" in run("export", log, "--format", "bids", "--out", tmp_path / "study").err
    run("report", log, "--distance-mm", 477)
    assert "1.66°" in (tmp_path / "gaze.html").read_text("utf-8")


def test_a_page_names_its_part_lists_each_drift_check_and_writes_no_name_on_the_map(run, tmp_path):
    trace = Trace().mark("trial 1").look(9, 9, 1).mark("drift at 960.0 540.0: -30.0 40.0 px corrected")
    log = trace.mark("drift at 960.0 540.0: no gaze").look(9, 9, 1).write(tmp_path / "gaze.csv")
    (tmp_path / "regions.csv").write_text("name,left,top,width,height\nlogo,0,0,99,99\n")
    run("report", log, "--start", "trial 1", "--regions", tmp_path / "regions.csv")
    page = (tmp_path / "gaze.html").read_text("utf-8")
    assert "<h1>Gaze report: gaze.csv, from trial 1</h1>" in page
    assert "<td>1.32°</td><td>-30, +40 px</td><td>yes</td>" in page
    assert "<td>no gaze</td>" in page
    assert ("logo</span>" in page, "logo</text>" in page) == (True, False)

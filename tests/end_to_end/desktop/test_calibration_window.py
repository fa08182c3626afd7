"""The real commands in real windows, over a serial port, with a person who looks where they draw."""

import re
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from gazelet.calibration.draft import load_draft
from gazelet.calibration.plans import validation_plan
from gazelet.screen import Screen
from gazelet.simulator.head_motion import HeadPose
from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile, load_samples
from support.desktop import FIRST, HEIGHT, SECOND, WIDTH
from support.sitter import BULLSEYE, RIG, seated

# The colours of the strip's outline, a pupil, the gaze point, good news and bad. Qt is not loaded here.
OUTLINE, PUPIL, ACCENT, GOOD, WARNING = "#3ee08a", "#ff5a4f", "#1668c7", "#1b7f4b", "#a85f00"
MAX_MEAN_DEG = 1.2  # the goal for a moving head
CAMERA_BOX = (1400, 330, 1000, 700)
QUICK = ("calibrate", "--plan", "quick", "--still-head")


def mean_degrees(printed):
    return float(re.search(r"mean error +\S+ +\S+ +(\S+)\n", printed)[1])


def saved(sitter):
    return profile_store.locate(None).read_bytes(), sitter.device.store.load("model")


def test_a_hands_free_calibration_on_a_second_scaled_monitor_meets_the_goal(first_calibration):
    sitter, profile = (
        first_calibration.sitter,
        load_profile(first_calibration.home / "profiles/default.gazelet"),
    )
    print(first_calibration.out, sitter.titles)
    assert mean_degrees(first_calibration.out) <= MAX_MEAN_DEG
    assert sitter.time_s < 120
    assert (profile.screen, profile.monitor) == (Screen(1920, 1080, 531, 299), "wide")
    assert first_calibration.store.load("model") == profile.model
    assert not sitter.reports
    area = [sitter.device.settings[f"area_{side}"] for side in ("left", "top", "width", "height")]
    assert np.multiply(area, (WIDTH, HEIGHT) * 2) == pytest.approx(SECOND)


def test_validate_finds_the_monitor_and_each_dot_is_where_it_is_said_to_be(sitter):
    seen, before = [], saved(sitter)

    def script():
        for _ in sitter.follow_until("Result"):
            seen.append(sitter.desktop.find(BULLSEYE, step=1) if len(seen) % 8 == 0 else None)
            yield
        yield from sitter.rest(60, (960, 980))

    code, out, _ = sitter.run(script(), "validate")
    assert (code, saved(sitter)) == (0, before)
    assert mean_degrees(out) <= MAX_MEAN_DEG
    assert sitter.time_s - dict(sitter.titles)["Result"] < 4  # Done was chosen by eye
    trained = {
        (each.target_x / 1920, each.target_y / 1080) for each in load_samples(profile_store.locate(None))
    }
    for step in validation_plan(trained).steps:
        gaps = [np.hypot(*(np.multiply(step.place, (1920, 1080)) - dot)) for dot in seen if dot]
        assert min(gaps) < 1.5


def test_with_two_monitors_and_no_profile_it_does_not_guess(desktop):
    with seated(desktop) as sitter:
        code, _, err = sitter.run(iter(()), "calibrate")
    assert code == 1
    assert "1: small, 1280 x 800 at 0, 0" in err
    assert "2: wide, 1920 x 1080 at 1280, 120" in err


def test_the_guide_is_a_mirror_and_a_crash_keeps_the_old_profile(sitter):
    before, places = saved(sitter), []

    def script():
        sitter.simulator.head_motion = HeadPose()
        yield from sitter.follow_until("Sit as")
        for right_mm in (-105, 105):
            sitter.simulator.head_motion = HeadPose(right_mm=right_mm, back_mm=60)
            yield from sitter.rest(1)
            places.append(sitter.desktop.find(OUTLINE)[0])
        sitter.snap("Guide with advice")
        sitter.simulator.head_motion = "free"
        yield from sitter.follow_until("Targets")
        yield from sitter.follow_for(3)
        sitter.program.kill()

    sitter.run(script(), *QUICK)
    assert places[1] > places[0] + 200
    assert saved(sitter) == before


def test_it_is_paced_rested_cancelled_and_resumed_without_loss(sitter):
    before, desktop = saved(sitter), sitter.desktop

    def helped():
        yield from sitter.follow_until("Waiting")
        first = desktop.find(BULLSEYE)
        yield from sitter.follow_for(4)
        assert (sitter.title, desktop.find(BULLSEYE)) == ("Waiting for the helper", first)
        for count in range(5):
            desktop.press("Return")
            yield from sitter.follow_until("Targets")
            if count == 2:
                yield from sitter.shut_eyes(5)
                assert sitter.title == "Paused"
            if count == 3:
                desktop.press("space")
                yield from sitter.follow_for(4)
                assert sitter.title == "Paused"
                desktop.press("space")
            yield from sitter.follow_until("Waiting")
        desktop.press("Escape")

    code, _, err = sitter.run(helped(), *QUICK, "--paced")
    assert (code, saved(sitter)) == (1, before)
    assert "--resume" in err
    assert load_draft(profile_store.locate(None)).done_count == 5

    def resumed():
        yield from sitter.follow_until("Result")
        desktop.press("Return")

    code, out, err = sitter.run(resumed(), "calibrate", "--resume", "--force")
    assert code == 0, err
    assert "of 16 targets" in out
    assert {sample.sitting for sample in load_samples(profile_store.locate(None))} == {0, 1}
    assert not list(profile_store.folder().glob("*.unfinished"))


def test_one_open_eye_behind_spectacles_is_enough_and_an_unknown_size_is_asked_for(desktop, monkeypatch):
    monkeypatch.setattr("gazelet.simulator.eye_pose.DROOP_MM", 14.0)  # shut
    rig = replace(RIG, screen=Screen(1280, 800, 474, 296))

    def droops(usual):
        return replace(usual, spectacles=True, drooping_lid="left")

    with seated(desktop, 1, rig=rig, person=droops) as sitter:
        sitter.monitor, sitter.simulator.head_motion = FIRST, "still"

        def script():
            yield from sitter.follow_until("Screen size")
            for key in ("2", "9", "BackSpace", "2"):
                desktop.press(key)
            yield from sitter.follow_until("Result")
            yield from sitter.rest(1.2)
            desktop.press("Return")

        code, out, err = sitter.run(script(), *QUICK, "--monitor", "small")
    assert code == 0, err
    assert load_profile(profile_store.locate(None)).screen.width_mm == pytest.approx(474, abs=1)
    assert "Paused" not in dict(sitter.titles)
    assert "Verdict: good" in out


def test_recentering_in_real_time_outlasts_a_pulled_cable_and_a_new_device_clock(desktop, store):
    with seated(desktop, store=store, live=True) as sitter:
        before = saved(sitter)
        sitter.simulator.slip(5)  # less is mostly made up for, and one dot cannot tell it from noise

        def script():
            yield from sitter.follow_until("Sit as")
            desktop.press("Return")
            yield from sitter.follow_until("Targets")
            yield from sitter.pull_the_cable(until=lambda: "unplugged" in desktop.title())
            yield from sitter.follow_dots()

        code, _, err = sitter.run(script(), "recenter")
        assert code == 0, err
        assert saved(sitter) == before
        assert sitter.device.store.load("correction")


def test_the_live_view_draws_the_eyes_and_the_gaze_and_closes_by_eye(sitter):
    desktop = sitter.desktop

    def script():
        yield from sitter.follow_until("Live view")
        yield from sitter.rest(1.5, (1500, 300))
        yield from sitter.rest(1, until=lambda: desktop.find(ACCENT) and desktop.find(PUPIL, CAMERA_BOX))
        assert desktop.find(PUPIL, CAMERA_BOX)
        assert np.hypot(*np.subtract(desktop.find(ACCENT), (1500, 300))) < 120
        assert desktop.find(GOOD)
        sitter.simulator.leave()
        yield from sitter.rest(2)
        sitter.snap("Live view without a person")
        assert desktop.find(WARNING)
        assert not desktop.find(ACCENT)
        sitter.simulator.come_back()
        yield from sitter.rest(8, (1520, 980))
        raise AssertionError("it is still open")

    code, _, err = sitter.run(script(), "view")
    assert code == 0, err


def test_the_demos_tour_calibrates_types_its_word_and_stores_nothing(desktop, home):
    out, err = desktop.start("support.fake_tour").communicate()
    assert out == "good EYES\n", err
    assert not list(home.iterdir())


def test_a_shutdown_in_mid_calibration_leaves_a_draft(sitter):
    def interrupted():
        yield from sitter.follow_until("Targets")
        yield from sitter.follow_for(5)
        sitter.program.send_signal(signal.SIGTERM)

    before = saved(sitter)
    code, _, _ = sitter.run(interrupted(), *QUICK)
    assert (code > 0, saved(sitter)) == (True, before)
    assert load_draft(profile_store.locate(None)).done_count > 0


def test_a_window_that_is_still_there_at_the_end_does_not_crash_python(desktop):
    script = """
from PySide6.QtCore import QPoint
from gazelet.ui.desktop import application, monitors
from gazelet.ui.drawn_window import DrawnWindow

window = DrawnWindow(monitors()[0])
window.cycle = window
window.show()
while not window.isExposed():
    application().processEvents()
window.draw(lambda canvas: None, QPoint())
"""
    assert subprocess.run([sys.executable, "-c", script], env=desktop.variables).returncode == 0

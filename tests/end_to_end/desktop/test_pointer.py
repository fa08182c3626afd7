"""`gazelet mouse` over another program's window, through the device's USB reports."""

import random
import signal
import threading
import time
from dataclasses import replace
from itertools import islice

import pytest

from gazelet import connect
from gazelet.pointer.layout import ADJUSTING, LEAVING, PALETTE, STARTING, grid_keys
from gazelet.pointer.palette_controller import PaletteController
from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.people import Person
from gazelet.simulator.rig import WIDE_SCREEN
from gazelet.sources.emulator import Emulator
from gazelet.sources.simulated import SimulatedSource
from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile
from gazelet_firmware.pointer.options import PointerOptions
from support.desktop import PYNPUT, SECOND, wait_for
from support.looks import presses
from support.simulated import knock
from support.sitter import FRAME_RATE, RIG, WANTED, seated
from support.tools import missing

TAB = (1880, 540)
BUTTON_COUNT = 60


def showing(sitter, name):
    return name in sitter.desktop.floating()


def within(sitter, seconds, place, name, shown=True):
    """Looks at a place until that part of the overlay has come, or gone."""
    yield from sitter.rest(seconds, place, until=lambda: showing(sitter, name) == shown)
    assert showing(sitter, name) == shown, f"{name} at {sitter.time_s:.1f} s"


def started(sitter):
    return within(sitter, 10, None, "tab")


def choose(sitter, command, rows=PALETTE):
    if rows is PALETTE:
        yield from within(sitter, 3, TAB, "palette")
    key = next(key for key in grid_keys(rows, WIDE_SCREEN) if key.command == command)
    yield from sitter.rest(0.9, ((key.left + key.right) / 2, (key.top + key.bottom) / 2))
    sitter.snap(f"Palette {command}")
    yield from sitter.rest(0.9)


def click_the_wanted_button(sitter, clicks):
    """The person sees only the screen: a magenta square, wherever it is drawn and however large."""
    count, end_s = len(clicks), sitter.time_s + 8
    while len(clicks) == count and sitter.time_s < end_s:
        if place := sitter.desktop.find(WANTED):
            sitter.simulator.look_at(*place)
        yield
    return len(clicks) > count


def read(sitter, seconds):
    """Lines of text from edge to edge, with a long stop now and then."""
    chance, end_s = random.Random(2), sitter.time_s + seconds
    while True:
        for y in range(40, 1060, 42):
            x = 30
            while x < 1900:
                yield from sitter.rest(
                    2.5 if chance.random() < 0.02 and x < 1700 else chance.uniform(0.2, 0.4), (x, y)
                )
                x += chance.uniform(80, 190)
                if sitter.time_s >= end_s:
                    return


def stop(sitter):
    sitter.program.send_signal(signal.SIGTERM)


def test_it_dwell_clicks_95_in_100_small_buttons_with_the_zoom_step(sitter, clicks):
    timeouts = []

    def script():
        yield from started(sitter)
        for _ in range(BUTTON_COUNT):
            timeouts.append(not (yield from click_the_wanted_button(sitter, clicks)))
            if timeouts[-1]:
                yield from sitter.rest(0.6, (200, 200))
        stop(sitter)

    code, _, err = sitter.run(script(), "mouse")
    hits = sum(click[:2] == ["hit", "LeftButton"] for click in clicks)
    print(
        f"{hits} of {BUTTON_COUNT} hit, {sum(timeouts)} unclicked, {sitter.time_s / BUTTON_COUNT:.1f} s each"
    )
    assert code == 0, err
    assert hits >= 0.95 * BUTTON_COUNT


def resident_kb(program):
    with open(f"/proc/{program.pid}/statm") as counts:
        return 4 * int(counts.read().split()[1])


def test_five_minutes_of_reading_while_paused_send_nothing_and_grow_nothing(sitter, clicks):
    sizes_kb = []

    def script():
        yield from started(sitter)
        yield from choose(sitter, "pause")
        sitter.reports.clear()
        for seconds in (30, 270):
            yield from read(sitter, seconds)
            sizes_kb.append(resident_kb(sitter.program))
        sitter.snap("Paused pointer")
        assert (sitter.reports, clicks) == ([], [])
        assert sitter.device.store.load("paused")
        yield from within(sitter, 4, TAB, "ring", shown=False)
        yield from sitter.rest(4, TAB)
        assert not showing(sitter, "palette")
        assert (yield from click_the_wanted_button(sitter, clicks))
        stop(sitter)

    sitter.run(script(), "mouse")
    assert sizes_kb[1] - sizes_kb[0] < 1000


def test_a_real_mouse_wins_and_the_palette_clicks_otherwise_and_quits(sitter, clicks):
    desktop = sitter.desktop

    def script():
        yield from started(sitter)
        yield from within(sitter, 3, (600, 400), "lens")
        yield from sitter.rest(0.7, (1000, 600))
        sitter.snap("Lens")
        for step in range(45):
            desktop.move_real_mouse(300 + step, 300)
            yield
            assert desktop.cursor() == (300 + step, 300)
        assert (clicks, showing(sitter, "lens")) == ([], False)
        yield from within(sitter, 4, (900, 700), "ring")
        yield from sitter.rest(0.5)
        assert desktop.cursor() == pytest.approx((SECOND[0] + 900, SECOND[1] + 700), abs=100)
        yield from choose(sitter, "right")
        yield from click_the_wanted_button(sitter, clicks)
        assert clicks[0][:2] == ["hit", "RightButton"]
        yield from choose(sitter, "leave")
        yield from choose(sitter, "quit", LEAVING)
        yield from sitter.rest(2)
        raise AssertionError("it has not quit")

    code, _, err = sitter.run(script(), "mouse")
    assert code == 0, err


def test_it_outlasts_a_lost_face_and_drift_is_announced_and_a_knock_put_right_by_eye(sitter, clicks):
    before = sitter.device.store.load("model")

    def script():
        yield from started(sitter)
        yield from choose(sitter, "drag")
        yield from click_the_wanted_button(sitter, clicks)
        assert sitter.reports[-1][0] == 1
        sitter.simulator.leave()
        yield from within(sitter, 4, None, "notice")
        assert sitter.reports[-1][0] == 0
        knock(sitter.simulator, mm=(40, 0, 0))
        sitter.simulator.come_back()
        yield from within(sitter, 2, None, "notice", shown=False)
        sitter.simulator.eyewear_offset = HeadPose(right_mm=6.5)  # a slip down the nose would be followed
        sitter.simulator.look_around()
        yield from within(sitter, 15, None, "notice")
        yield from sitter.rest(0.2)
        sitter.snap("Drift")
        sitter.simulator.shut_eyes(3)
        yield from sitter.rest(5, until=lambda: sitter.title.startswith("Targets"))
        yield from sitter.follow_dots(until=lambda: not sitter.title.startswith(("Targets", "Recentering")))
        assert sitter.device.store.load("model") == load_profile(profile_store.locate(None)).model == before
        assert sitter.device.store.load("correction")
        yield from click_the_wanted_button(sitter, clicks)
        assert clicks[-1][0] == "hit"
        stop(sitter)

    code, _, err = sitter.run(script(), "mouse")
    assert code == 0, err


def test_with_nobody_in_view_a_helpers_mouse_resumes_and_quits(sitter, clicks):
    desktop = sitter.desktop

    def click(command, rows=PALETTE):
        if rows is PALETTE:
            desktop.click_real_mouse(SECOND[0] + TAB[0], SECOND[1] + TAB[1])
            yield from within(sitter, 5, None, "palette")
        yield from sitter.rest(3)
        sitter.snap(f"By hand {command}")
        key = next(key for key in grid_keys(rows, WIDE_SCREEN) if key.command == command)
        desktop.click_real_mouse(SECOND[0] + round(key.left) + 30, SECOND[1] + round(key.bottom) - 30)
        yield from sitter.rest(1)

    def script():
        yield from started(sitter)
        sitter.simulator.leave()
        for paused in (True, False):
            yield from click("pause")
            assert bool(sitter.device.store.load("paused")) == paused
        yield from click("calibrate")
        yield from click("close", STARTING)
        yield from click("leave")
        yield from click("quit", LEAVING)
        raise AssertionError("it has not quit")

    code, _, err = sitter.run(script(), "mouse")
    assert (code, clicks) == (0, []), err


def test_reading_hides_the_ring_and_a_dwell_time_chosen_by_eye_is_stored(sitter, clicks):
    def script():
        yield from started(sitter)
        yield from choose(sitter, "read")
        clicks.clear()
        yield from sitter.rest(3, (500, 500))
        sitter.snap("Reading")
        assert (clicks, showing(sitter, "ring"), showing(sitter, "lens")) == ([], False, False)
        yield from choose(sitter, "settings")
        yield from choose(sitter, "later", ADJUSTING)
        sitter.snap("Settings")
        assert sitter.device.settings["dwell_s"] == 1.2
        stop(sitter)

    code, _, err = sitter.run(script(), "mouse")
    assert code == 0, err


def test_a_calibration_chosen_by_eye_is_cancelled_by_eye(sitter):
    def script():
        yield from started(sitter)
        yield from choose(sitter, "calibrate")
        yield from choose(sitter, "start", STARTING)
        yield from sitter.follow_until("Targets")
        yield from sitter.shut_eyes(4)
        assert sitter.title == "Paused"
        yield from sitter.shut_eyes(3)
        yield from started(sitter)
        stop(sitter)

    code, out, err = sitter.run(script(), "mouse")
    assert (code, out) == (0, "Cancelled\n"), err


def test_it_goes_on_after_a_pulled_cable_and_replays_nothing_after_a_stall(desktop, store, clicks):
    with seated(desktop, store=store, live=True) as sitter:

        def script():
            yield from within(sitter, 60, None, "ring")
            yield from sitter.pull_the_cable(until=lambda: showing(sitter, "notice"))
            clicks.clear()
            while not (yield from click_the_wanted_button(sitter, clicks)):
                yield from sitter.rest(0.6, (900, 200))
            assert sitter.device.services[-1].pointer.suspended  # so the click was not the device's own
            yield from sitter.rest(0.3, (300, 300))
            sitter.program.send_signal(signal.SIGSTOP)
            for place in ((1500, 300), (1500, 900)):
                yield from sitter.rest(1.1, place)
            clicks.clear()
            sitter.program.send_signal(signal.SIGCONT)
            while not clicks:
                yield
            assert [int(each) for each in clicks[0][2:]] == pytest.approx([1500, 900], abs=150)
            stop(sitter)

        code, _, err = sitter.run(script(), "mouse", "--no-zoom", "dwell_s=0.6")
    assert code == 0, err


def test_with_a_webcam_it_moves_the_systems_pointer_and_uses_no_network(desktop, store, clicks):
    if not PYNPUT.exists():
        missing("pynput from .ci/install-desktop")
    program = desktop.start("support.webcam_user", "mouse", "--source", "webcam")
    wait_for(lambda: program.poll() is not None or any(click[0] == "hit" for click in clicks), "a hit")
    program.terminate()
    assert (program.communicate()[1], program.returncode) == ("", 0)


def test_a_drooping_lid_fires_no_blink_clicks(run):
    simulator = SimulatedCamera(
        replace(Person.from_seed(3), drooping_lid="right"), RIG, frame_rate=FRAME_RATE
    )
    with Emulator(SimulatedSource(simulator, live=False)) as device:
        assert run("calibrate", "--source", device.port, "--plan", "quick", "--still-head").code == 0
        with connect(device.port) as client:
            controller = PaletteController(WIDE_SCREEN, PointerOptions(), zoom=False)
            controller.pointer.options.blink_click, controller.pointer.options.dwell_click = True, False

            def press_count(seconds):
                samples = islice(client.samples(), seconds * FRAME_RATE)
                return len(presses([state for sample in samples for state in controller.update(sample)]))

            simulator.look_around()
            assert press_count(20) == 0
            simulator.look_at(900, 500)
            press_count(1)
            simulator.shut_eyes(0.9)
            assert press_count(2) == 1


def test_it_waits_for_an_unplugged_monitor_and_follows_it_to_its_new_place(sitter):
    desktop = sitter.desktop

    def plug_it_in_higher():
        wait_for(sitter.device.calibrating, "the pointer to be held still")
        desktop.place_monitor("wide", (1280, 0, 1920, 1080))

    def script():
        yield from started(sitter)
        desktop.place_monitor("wide", None)
        threading.Thread(target=plug_it_in_higher, daemon=True).start()
        while sitter.device.settings["area_height"] != 1:
            assert sitter.time_s < 15
            time.sleep(0.1)
            yield
        yield from started(sitter)
        assert desktop.floating()["tab"][1] == pytest.approx(464 - SECOND[1], abs=2)
        stop(sitter)

    try:
        code, _, err = sitter.run(script(), "mouse")
    finally:
        desktop.place_monitor("wide", SECOND)
    assert code == 0, err

import gc
import math
import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazelet.calibration.notices import eye_status, notice
from gazelet.pointer.palette_controller import PaletteController
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet_firmware.pointer.options import PointerOptions
from support.looks import presses

SCREEN = Screen(1920, 1080)
TAB, LEFT_TAB = (1890, 540), (30, 540)


class User:
    def __init__(self, zoom=True):
        self.controller = PaletteController(SCREEN, PointerOptions(), zoom)
        self.count, self.chance = 0, random.Random(1)

    def look(self, place, seconds, state="tracking", noise_px=10, drifted=False, pupils=False):
        states = []
        for _ in range(round(seconds * 30)):
            self.count += 1
            x, y = (self.chance.gauss(each, noise_px) for each in place)
            sample = Sample(
                self.count / 30, self.count, state, 1, drifted, x, y, left_x_px=9 if pupils else math.nan
            )
            states += self.controller.update(sample)
        return states

    def choose(self, command, tab=TAB):
        states = [] if self.controller.palette else self.look(tab, 1.4)
        key = next(key for key in self.controller.palette if key.command == command)
        return states + self.look(((key.left + key.right) / 2, (key.top + key.bottom) / 2), 1.4)

    def click(self, place, error_px=(0, 0)):
        states = self.look((place[0] + error_px[0], place[1] + error_px[1]), 1.2)
        x, y = self.controller.lens.magnified(*place)
        return states + self.look((x + error_px[0], y + error_px[1]), 1.3)

    def shut_eyes(self, seconds):
        self.look((0, 0), seconds, "blink")
        self.look((900, 500), 0.5)


@pytest.mark.parametrize("place", [(5, 5), (960, 540), (400, 1075), (1700, 200)])
def test_the_zoom_step_quarters_the_trackers_error(place):
    ((button, x, y),) = presses(User().click(place, error_px=(60, 0) if place[0] < 1000 else (-60, 0)))
    assert (button, abs(x - place[0]), y) == (1, pytest.approx(15, abs=3), pytest.approx(place[1], abs=3))


def test_the_lens_is_left_by_looking_beside_it_or_by_waiting():
    user = User()
    user.look((500, 500), 1.2)
    assert user.controller.lens
    assert not presses(user.look((100, 900), 3))
    user.look((500, 500), 1.4)
    wandering = [state for step in range(22) for state in user.look((500 + 300 * (step % 3), 300), 0.5)]
    assert (presses(wandering), user.controller.lens) == ([], None)


def test_what_the_lens_leaves_under_the_gaze_can_be_clicked_but_a_stare_clicks_once():
    user = User()
    assert len(presses(user.look((700, 400), 60))) == 1
    user.click((200, 200))
    assert len(presses(user.look((960, 540), 60))) == 1


def test_jitter_does_not_restart_a_dwell_and_gaze_just_off_the_screen_reaches_its_edge():
    user = User(zoom=False)
    assert len(presses(user.look((700, 400), 1.4, noise_px=28))) == 1
    moves = user.look((-60, 200), 0.5)[-1:] + user.look((-60, 900), 0.5)[-1:]
    assert [(state.x, round(state.y, -2)) for state in moves] == [(0, 200), (0, 900)]


def test_a_drag_holds_its_button_still_through_the_second_zoom():
    user = User()
    user.choose("drag")
    states = user.click((300, 300)) + user.look((1500, 800), 1.3)
    assert (states[-1].buttons, bool(user.controller.lens)) == (1, True)
    held, dropped = user.look(user.controller.lens.magnified(1500, 800), 1.3)[:2]
    assert (held.buttons, dropped.buttons, dropped.x) == (1, 0, pytest.approx(1500, abs=5))


def test_the_tab_moves_and_zoom_is_switched_off_by_eye():
    user = User()
    user.choose("settings")
    user.choose("move")
    user.choose("zoom", LEFT_TAB)
    assert presses(user.look(TAB, 1.4)) == [(1, pytest.approx(1890, abs=8), pytest.approx(540, abs=8))]


def test_reading_scrolls_the_middle_and_a_minute_of_stares_clicks_nothing():
    user = User(zoom=False)
    user.choose("read")
    assert not [
        state for step in range(20) for state in user.look((300 + 60 * step, 400 + step % 2 * 250), 3)
    ]
    for y_px, sign in ((1060, -1), (20, 1)):
        user.look((700, 540), 0.5)
        states = user.look((700, y_px), 3)
        assert {(state.x, state.y, state.buttons, state.wheel) for state in states} == {(960, 540, 0, sign)}
    assert not user.look((700, 1060), 3, drifted=True)
    user.choose("read")
    assert len(presses(user.look((300, 300), 2))) == 1


@pytest.mark.parametrize(("kind", "buttons"), [("left", [1]), ("right", [2]), ("double", [1, 1])])
def test_while_reading_a_chosen_click_is_made_once(kind, buttons):
    user = User()
    user.choose("read")
    user.choose(kind)
    assert [button for button, _, _ in presses(user.click((1300, 900)))] == buttons
    assert not presses(user.look((400, 500), 3) + user.look((900, 600), 3))
    assert not user.controller.lens


def test_settings_take_one_step_for_each_look_and_stop_at_their_ends():
    user = User()
    controller, options = user.controller, user.controller.pointer.options
    user.choose("settings")
    user.look((1229, 792), 3)  # where the key was
    user.choose("faster")
    user.look((1464, 288), 3)
    user.choose("sounds")
    assert controller.changes == {"scroll_per_s": 12, "sounds": True}
    for dwell_s in (0.8, 0.6, 0.5, 0.5):
        user.choose("sooner")
        assert options.dwell_s == dwell_s
        user.look((456, 100), 0.3)
    user.choose("later")
    assert (options.dwell_s, controller.changes["dwell_s"]) == (0.6, 0.6)
    assert not presses(user.choose("close"))
    assert not controller.palette


def test_quitting_takes_a_second_key_elsewhere():
    user = User()
    user.choose("leave")
    user.look((1128, 792), 5)
    assert not user.controller.pending_action
    user.choose("close")
    user.choose("leave")
    user.choose("quit")
    assert user.controller.pending_action == "quit"


PLACES = st.tuples(st.floats(-400, 1700), st.floats(300, 1400))  # all but the tab and the round of corners


@given(st.lists(st.tuples(PLACES, st.floats(0.1, 4), st.sampled_from(["tracking", "blink", "no_head"]))))
def test_paused_nothing_is_sent_or_opened(looks):
    user = User()
    user.choose("pause")
    assert not [state for look in looks for state in user.look(*look, drifted=True)]
    assert (user.controller.lens, user.controller.palette, user.controller.pointer.paused) == (None, [], True)


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("state", ["tracking", "eyes_lost", "blink", "other_camera", "uncalibrated"])
def test_shut_eyes_ask_for_the_way_back_in_every_state(state, paused):
    """With pupils in view, `blink` is a tired lid and `eyes_lost` a calibration that no longer fits."""
    user = User()
    user.controller.pointer.paused = paused
    step = "recenter" if state == "tracking" else "quick calibration"
    for shut_s, action in ((1, ""), (12, ""), (3, step)):
        user.look((500, 500), 0.5, state, pupils=True)
        user.look((0, 0), shut_s, "blink")
        user.look((500, 500), 0.5, state, pupils=True)
        assert user.controller.pending_action == action


def test_every_gesture_works_with_the_fewer_samples_of_a_paused_or_empty_seat():
    user = User()
    controller, update = user.controller, user.controller.update

    def spaced(sample):
        return (
            update(sample) if sample.time_s - controller.sample.time_s > controller.interval_s - 0.015 else []
        )

    controller.update = spaced
    user.choose("pause")
    assert controller.interval_s
    user.shut_eyes(3)
    assert controller.pending_action == "recenter"
    for corner in ((20, 20), (1900, 20), (1900, 1060), (20, 1060), (20, 20)):
        user.look(corner, 0.5)
    assert not controller.interval_s
    user.choose("pause")
    user.look((0, 0), 30, "no_head")
    user.look(TAB, 2.6, pupils=True)
    assert (controller.pointer.paused, controller.interval_s) == (False, 0)


def test_shut_eyes_that_often_read_as_lost_still_count_and_a_look_at_the_desk_does_not():
    user = User()
    user.look((0, 0), 0.2, "blink")
    user.look((0, 0), 3, "eyes_lost")
    user.look((500, 500), 0.5)
    assert not user.controller.pending_action
    for state in ("blink", "eyes_lost") * 3:
        user.look((0, 0), 0.5, state)
    for state in ("tracking", "eyes_lost") * 4:
        user.look((500, 500), 0.1, state)
    assert user.controller.pending_action == "recenter"


def test_asking_again_soon_gets_the_next_step():
    user = User()
    user.controller.end_recovery(True, "more dots")
    user.shut_eyes(3)
    assert user.controller.pending_action == "more dots"
    user.look((0, 0), 20, "no_head")
    user.shut_eyes(3)
    assert user.controller.pending_action == "recenter"


def test_drift_closes_the_lens_and_clicks_nothing_but_the_palette_still_recenters():
    user = User()
    user.look((500, 500), 1.2)
    assert not presses(user.look((900, 500), 5, drifted=True))
    assert not user.controller.lens
    user.look(TAB, 1.4, drifted=True)
    key = next(key for key in user.controller.palette if key.command == "recenter")
    user.look((key.left + 100, key.top + 100), 1.4, drifted=True)
    assert user.controller.pending_action == "recenter"


def test_calibrating_takes_a_second_key_elsewhere():
    user = User()
    user.choose("calibrate")
    user.look((user.controller.pointer.x, user.controller.pointer.y), 5)
    assert not user.controller.pending_action
    user.choose("start")
    assert user.controller.pending_action == "calibrate"


def test_a_zoomed_click_and_a_key_are_confirmed_looks_and_a_stare_is_not():
    user = User()
    user.click((400, 300), error_px=(60, 0))
    (look,) = user.controller.looks
    assert look[:3] == (pytest.approx(415, abs=4), pytest.approx(300, abs=4), pytest.approx(1, abs=0.1))
    user.look(TAB, 1.4)
    key = user.controller.palette[1]
    user.look((key.left + 80, key.top + 80), 1.4)
    assert user.controller.looks[1][:2] == ((key.left + key.right) / 2, (key.top + key.bottom) / 2)
    assert presses(user.look((700, 400), 10))
    assert len(user.controller.looks) == 2


def test_a_helpers_palette_outlasts_their_mouse_and_a_dead_camera_and_resumes():
    user = User()
    controller, controller.pointer.paused = user.controller, True
    controller.press("menu")
    controller.give_way()
    user.look((0, 0), 5, "no_head")
    assert controller.palette
    controller.press("pause")
    assert (controller.pointer.paused, controller.palette, controller.looks) == (False, [], [])


@pytest.mark.parametrize(
    ("seen", "status", "words"),
    [
        ({}, "Eyes seen", ""),
        ({"drifted": True}, "Drifted", "clicks have stopped. To recenter, shut your eyes"),
        ({"state": "eyes_lost", "pupils": True}, "No gaze", "no longer fits. To calibrate again"),
        ({"state": "blink", "pupils": True}, "No gaze", "lids are too low"),
        ({"state": "other_camera", "pupils": True}, "No gaze", "camera has changed"),
        ({"state": "blink", "seconds": 12}, "Eyes shut", "eyes look shut"),
        ({"state": "eyes_lost"}, "No eyes", "eyes are hidden"),
        ({"state": "no_head"}, "No eyes", "No strip is in view"),
    ],
)
def test_the_tab_shows_the_eyes_and_every_stop_is_explained(seen, status, words):
    user = User(zoom=False)
    user.look((500, 500), **{"seconds": 3} | seen)
    said = notice(user.controller, "strip", "")
    assert (eye_status(user.controller, ""), words in said, bool(said)) == (status, True, bool(words))
    assert (eye_status(user.controller, "Gone"), notice(user.controller, "strip", "Gone")) == (
        "No camera",
        "Gone",
    )


def test_an_hour_of_use_leaves_nothing_behind():
    user = User()

    def use(minutes):
        for _ in range(minutes * 10):
            user.look((user.chance.uniform(0, 1920), user.chance.uniform(0, 1080)), 6)
            user.controller.looks.clear()
        gc.collect()
        return sys.getallocatedblocks()

    after_a_minute = use(1)
    assert use(60) - after_a_minute < 200


def test_nothing_moves_or_clicks_under_the_keyboard_and_the_tab_still_answers():
    user = User(zoom=False)
    user.choose("keyboard")
    assert user.controller.for_keyboard == ["keyboard"]
    user.controller.typing = True
    assert user.look((600, 800), 3) + user.look((600, 200), 3) + user.look(TAB, 1.4) == []
    assert user.controller.palette


def test_call_is_on_the_palette_and_on_a_tab_while_paused_or_calling():
    user, call_tab = User(), (1890, 810)
    user.choose("call")
    user.controller.calling = True
    user.look(call_tab, 1.4)
    user.look(call_tab, 1, "eyes_lost")
    user.look(call_tab, 3)
    user.controller.calling = False
    user.look((900, 100), 0.3)
    user.choose("pause")
    user.look(call_tab, 1.5, drifted=True)
    assert user.controller.for_keyboard == ["call"] * 2
    user.look(call_tab, 5, drifted=True)
    assert (user.controller.for_keyboard, user.controller.pointer.paused) == (["call"] * 3, True)

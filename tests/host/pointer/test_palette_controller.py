import gc
import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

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

    def look(self, place, seconds, state="tracking", noise_px=10, drifted=False):
        states = []
        for _ in range(round(seconds * 30)):
            self.count += 1
            x, y = (self.chance.gauss(each, noise_px) for each in place)
            states += self.controller.update(Sample(self.count / 30, self.count, state, 1, drifted, x, y))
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
    user.choose("move")
    user.choose("zoom", LEFT_TAB)
    assert presses(user.look(TAB, 1.4)) == [(1, pytest.approx(1890, abs=8), pytest.approx(540, abs=8))]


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
    assert (user.controller.lens, user.controller.palette, user.controller.pending_action) == (None, [], "")


def test_shut_eyes_ask_for_a_recenter_only_after_drift_or_a_round_of_the_corners():
    user = User()
    user.shut_eyes(3)
    assert not user.controller.pending_action
    user.look((500, 500), 0.2, drifted=True)
    user.shut_eyes(1)
    assert not user.controller.pending_action
    user.shut_eyes(3)
    assert user.controller.pending_action == "recenter"

    user = User()
    for corner in ((200, 100), (1700, 100), (1700, 950), (200, 950), (200, 100)):
        user.look(corner, 0.4)
    user.shut_eyes(3)
    assert (user.controller.pointer.paused, user.controller.pending_action) == (True, "recenter")
    user.controller.end_recovery("calibrate")
    user.shut_eyes(3)
    assert user.controller.pending_action == "calibrate"


def test_an_hour_of_use_leaves_nothing_behind():
    user = User()

    def use(minutes):
        for _ in range(minutes * 10):
            user.look((user.chance.uniform(0, 1920), user.chance.uniform(0, 1080)), 6)
        gc.collect()
        return sys.getallocatedblocks()

    after_a_minute = use(1)
    assert use(60) - after_a_minute < 200

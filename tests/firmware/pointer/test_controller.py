import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazelet_firmware.formats import reading
from gazelet_firmware.pointer.controller import Pointer
from gazelet_firmware.pointer.keys import Key
from support.looks import Viewer, presses


@pytest.fixture(params=[15, 60, 120])
def viewer(request):
    return Viewer(Pointer(1920, 1080), request.param)


def round_the_corners(viewer):
    corners = [(150, 90), (1800, 60), (2000, 1100), (100, 950), (150, 90)]
    return [state for x, y in corners for state in viewer.look(x, y, 0.4)]


def start_drag(viewer):
    viewer.choose("drag")
    assert presses(viewer.look(500, 500, 1.3)) == [(1, 500, 500)]


def test_a_dwell_clicks_once_however_long_it_lasts(viewer):
    assert presses(viewer.look(800, 400, 0.9)) == []
    assert 0.75 < viewer.pointer.progress < 1
    states = viewer.look(800, 400, 10)
    assert presses(states) == [(1, 800, 400)]
    assert states[-1].buttons == 0


def test_looking_away_and_back_clicks_again(viewer):
    states = viewer.look(800, 400, 1.2) + viewer.look(1100, 400, 0.4) + viewer.look(800, 400, 1.3)
    assert presses(states) == [(1, 800, 400)] * 2


def test_jitter_outliers_and_a_blink_do_not_restart_a_dwell(viewer):
    states = viewer.look(800, 400, 0.4, noise_px=20) + viewer.look(1300, 900, 0.07)
    states += viewer.look(800, 400, 0.4, noise_px=20) + viewer.blink(0.25)
    states += viewer.look(800, 400, 0.45, noise_px=20)
    [(_, x, y)] = presses(states)
    assert (x, y) == pytest.approx((800, 400), abs=15)


def test_a_resting_gaze_sends_nothing(viewer):
    viewer.look(800, 400, 3, noise_px=5)
    assert viewer.look(800, 400, 3, noise_px=2) == []


def test_reading_does_not_click(viewer):
    for line in range(10):
        for word in range(10):
            assert presses(viewer.look(400 + 80 * word, 200 + 25 * line, 0.25, noise_px=10)) == []


def test_gaze_just_off_the_screen_slides_along_the_edge_and_clicks(viewer):
    assert viewer.look(-60, 300, 0.3)[-1].y == 300
    assert presses(viewer.look(-60, 700, 1.3)) == [(1, 0, 700)]


def test_gaze_far_off_the_screen_never_clicks(viewer):
    assert presses(viewer.look(900, 1500, 5) + viewer.look(2500, 500, 5)) == []


@pytest.mark.parametrize(("click", "buttons"), [("right", [2]), ("double", [1, 1])])
def test_a_key_sets_the_next_click_only(viewer, click, buttons):
    assert presses(viewer.choose(click, seconds=4)) == []
    assert viewer.pointer.next_click == click
    assert presses(viewer.look(500, 500, 1.3)) == [(button, 500, 500) for button in buttons]
    assert presses(viewer.look(900, 500, 1.3)) == [(1, 900, 500)]


def test_choosing_a_key_again_takes_it_back(viewer):
    viewer.choose("right")
    viewer.look(500, 500, 0.4)
    viewer.choose("right")
    assert viewer.pointer.next_click == "left"


def test_a_drag_holds_through_a_blink_and_drops_at_the_next_dwell(viewer):
    start_drag(viewer)
    states = viewer.look(900, 600, 0.4) + viewer.blink(0.3) + viewer.look(1400, 700, 1.3)
    assert {state.buttons for state in states[:-1]} == {1}
    assert (states[-1].x, states[-1].y, states[-1].buttons) == (1400, 700, 0)


@pytest.mark.parametrize("loss", ["leave", "sleep", "suspend", "pause", "real mouse", "no frames"])
def test_a_held_button_is_released_in_place(viewer, loss):
    start_drag(viewer)
    pointer = viewer.pointer
    pointer.suspended, pointer.paused = loss == "suspend", loss == "pause"
    if loss == "real mouse":
        pointer.give_way(5)
    if loss == "no frames":
        viewer.now_ns += 10**9
    states = {"leave": viewer.leave, "sleep": viewer.blink}.get(loss, lambda s: viewer.look(500, 500, s))(3)
    assert [(state.x, state.y, state.buttons) for state in states] == [(500, 500, 0)]


def test_scrolling_follows_the_top_and_bottom_of_the_screen_and_ends_in_the_middle(viewer):
    viewer.choose("scroll")
    assert presses(viewer.look(700, 500, 1.3)) == []
    down, up = viewer.look(900, 1070, 2), viewer.look(900, 10, 2)
    assert sum(state.wheel for state in down) < -10
    assert sum(state.wheel for state in up) > 10
    assert {(state.x, state.y, state.buttons) for state in down + up} == {(700, 500, 0)}
    assert presses(viewer.look(900, 540, 3)) == []
    assert not viewer.pointer.scrolling


def test_paused_sends_nothing_until_a_long_look_at_the_pause_key(viewer):
    viewer.pointer.options.blink_click = True
    viewer.choose("pause", seconds=6)
    assert viewer.pointer.paused
    states = viewer.look(500, 500, 3) + viewer.blink(1) + viewer.look(900, 500, 1, switch=True)
    states += viewer.choose("right") + viewer.choose("pause") + viewer.look(100, 500, 2)
    assert states == []
    assert (viewer.pointer.paused, viewer.pointer.next_click) == (True, "left")
    viewer.choose("pause", seconds=2.5)
    assert presses(viewer.look(500, 500, 1.3)) == [(1, 500, 500)]


def test_a_round_of_the_corners_pauses_and_resumes_without_a_click(viewer):
    assert presses(round_the_corners(viewer)) == []
    assert viewer.pointer.paused
    viewer.look(900, 500, 1)
    assert presses(round_the_corners(viewer) + viewer.look(150, 90, 3)) == []
    assert not viewer.pointer.paused


def test_half_an_hour_of_looking_around_never_resumes():
    viewer = Viewer(Pointer(1920, 1080), 20)
    viewer.pointer.paused = True
    for _ in range(6000):
        assert viewer.look(viewer.random.uniform(0, 1920), viewer.random.uniform(0, 1080), 0.3) == []


def test_the_eyes_cannot_end_a_suspension(viewer):
    viewer.pointer.suspended = True
    assert viewer.choose("pause", 5) + round_the_corners(viewer) + viewer.look(500, 500, 3) == []
    assert not viewer.pointer.paused


@pytest.mark.parametrize(
    ("enabled", "shut_s", "clicks"), [(True, 0.3, 0), (True, 0.9, 1), (True, 3, 0), (False, 0.9, 0)]
)
def test_only_a_deliberate_blink_clicks_and_where_the_eyes_were(viewer, enabled, shut_s, clicks):
    viewer.pointer.options.dwell_click = False
    viewer.pointer.options.blink_click = enabled
    states = viewer.look(600, 300, 2) + viewer.look(600, 700, 0.07) + viewer.blink(shut_s)
    assert presses(states + viewer.look(600, 800, 0.3)) == [(1, 600, 300)] * clicks


def test_a_switch_clicks_once_for_each_press_and_not_while_lost(viewer):
    viewer.pointer.options.dwell_click = False
    assert presses(viewer.look(600, 300, 1, switch=True)) == []
    states = viewer.look(600, 300, 0.3) + viewer.look(600, 300, 0.2, switch=True)
    states += viewer.look(600, 300, 0.04) + viewer.look(600, 300, 1, switch=True)
    assert presses(states) == [(1, 600, 300)]
    assert presses(viewer.leave(1) + viewer.leave(0.1, switch=True) + viewer.look(600, 300, 1)) == []


def test_without_following_the_pointer_moves_only_to_click(viewer):
    viewer.pointer.options.follow = False
    assert viewer.look(100, 100, 0.5) + viewer.look(900, 100, 0.5) == []
    assert presses(viewer.look(900, 100, 1)) == [(1, 900, 100)]


def test_a_host_can_withhold_and_redirect_a_click_and_add_keys(viewer):
    pointer, answers = viewer.pointer, [None, (12, 34)]
    pointer.aim = lambda x, y: answers.pop(0)
    pointer.next_click = "right"
    assert presses(viewer.look(500, 500, 1.3) + viewer.look(900, 500, 1.3)) == [(2, 12, 34)]
    pointer.keys = [Key("recenter", 0, 0, 300, 300)]
    chosen = []
    for _ in range(3 * viewer.frame_rate):
        assert presses(viewer.look(100, 100, 1 / viewer.frame_rate)) == []
        chosen += [pointer.chosen] if pointer.chosen else []
    assert chosen == ["recenter"]


LOOKS = st.tuples(
    st.sampled_from([reading.TRACKING] * 6 + list(range(1, len(reading.STATE_NAMES)))),
    st.sampled_from([0.05, 0.3, 0.8, 1.4, 2.5]),
    st.sampled_from([-900, 100, 500, 960, 1300, 1800, 1950]),
    st.sampled_from([-300, -300, 20, 500, 1070, 2000]),
    st.booleans(),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(LOOKS, max_size=20))
def test_without_gaze_or_while_paused_the_only_output_is_a_release(script):
    viewer = Viewer(Pointer(1920, 1080), 20)
    viewer.pointer.options.blink_click = True
    last = None
    for state, seconds, x, y, switch in [*script, (reading.NO_HEAD, 0.3, 0, 0, False)]:
        for _ in range(round(seconds * 20)):
            for sent in viewer.show(state, 0.05, x, y, switch=switch):
                assert 0 <= sent.x < 1920
                assert 0 <= sent.y < 1080
                if state != reading.TRACKING or viewer.pointer.paused:
                    assert last.buttons
                    assert (sent.x, sent.y, sent.buttons, sent.wheel) == (last.x, last.y, 0, 0)
                last = sent
    assert last is None or last.buttons == 0


def test_rearming_lets_the_same_place_click_again(viewer):
    viewer.look(800, 400, 1.2)
    viewer.pointer.rearm()
    assert presses(viewer.look(800, 400, 1.2)) == [(1, 800, 400)]


@pytest.mark.parametrize("slip", [(500, 0), (-300, 400)])
def test_a_round_resumes_however_far_the_gaze_has_slipped_and_tells_the_true_corners(viewer, slip):
    viewer.pointer.paused, corners = True, [(0, 0), (1920, 0), (1920, 1080), (0, 1080)]
    for x, y in corners:
        viewer.look(0.85 * x + slip[0], 0.85 * y + slip[1], 0.15)  # a saccade falls short
        viewer.look(x + slip[0], y + slip[1], 0.5, noise_px=10)
    while viewer.pointer.paused:
        assert viewer.now_ns < 3e9
        viewer.look(*slip, 1 / viewer.frame_rate)
    assert [look[:2] for look in viewer.pointer.looks] == [pytest.approx(each, abs=25) for each in corners]


def test_a_careless_round_teaches_nothing(viewer):
    for x, y in [(150, 90), (1800, 60), (2000, 1100), (100, 950), (150, 90)]:
        for _ in range(viewer.frame_rate // 2):
            viewer.look(x, y, 1 / viewer.frame_rate)
            assert not viewer.pointer.looks
    assert viewer.pointer.paused


def test_drift_lets_go_and_stops_every_kind_of_click_but_no_key(viewer):
    start_drag(viewer)
    viewer.drifted = viewer.pointer.options.blink_click = True
    states = viewer.look(900, 500, 3) + viewer.blink(1) + viewer.look(900, 500, 1, switch=True)
    assert not any(state.buttons for state in states)
    assert (viewer.pointer.dragging, viewer.pointer.progress) == (False, 0)
    round_the_corners(viewer)
    assert not viewer.pointer.paused
    viewer.choose("pause")
    assert viewer.pointer.paused

from gazelet.pointer.real_mouse import CursorWatch
from gazelet_firmware.pointer.mouse import Mouse


def test_a_cursor_that_goes_where_it_was_sent_is_no_real_mouse_however_late():
    watch = CursorWatch(exact=True, tolerance_px=3)
    watch.note([Mouse(10, 10), Mouse(500, 500)])
    assert [watch.moved(place) for place in ((0, 0), (11, 10), (500, 501), (520, 501), (520, 501))] == [
        *(False, False, False),
        True,
        False,
    ]


def test_a_relative_mouses_misses_are_not_taken_for_a_hand(monkeypatch):
    now_s = 0.0
    monkeypatch.setattr("time.perf_counter", lambda: now_s)
    watch = CursorWatch(exact=False, tolerance_px=3)
    watch.note([Mouse(10, 10), Mouse(500, 500)])
    assert not any(watch.moved(place) for place in ((0, 0), (10, 10), (620, 640)))
    now_s = 1.0
    assert watch.moved((630, 640))

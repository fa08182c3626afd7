from gazelet.link.clock_offset import ClockOffset

MS = 1_000_000


def exchange(clock, at_ms, offset_ms, there_ms, back_ms):
    clock.add(at_ms * MS, (at_ms + there_ms + offset_ms) * MS, (at_ms + there_ms + back_ms) * MS)


def test_waiting_for_a_frame_and_slow_replies_do_not_shift_it():
    clock = ClockOffset()
    for index, (there_ms, back_ms) in enumerate([(30, 9), (25, 1), (33, 200), (4, 3)]):
        exchange(clock, 500 * index, 7000, there_ms, back_ms)
    assert (clock.offset_ns, clock.uncertainty_ns) == (6999 * MS, 5 * MS)


def test_it_follows_a_restarted_device_at_once():
    clock = ClockOffset()
    exchange(clock, 0, 7000, 1, 1)
    exchange(clock, 500, -400, 1, 1)
    assert clock.offset_ns == -401 * MS

import subprocess
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gazelet_firmware
from gazelet_firmware.formats.reading import BLINK, EYES_LOST, STATE_NAMES, TRACKING
from gazelet_firmware.tracking.event_detection import KIND_NAMES, EventDetector
from support.tools import require
from support.traces import Trace

PLACES = [(300, 200), (1500, 250), (1300, 800), (960, 540), (200, 900)]


def rows_of(trace):
    return [(s.time_s, STATE_NAMES.index(s.state), s.raw_x_px, s.raw_y_px) for s in trace.samples]


def detect(rows):
    detector = EventDetector(1920, 1080)
    return [event for row in rows for event in detector.update(*row)] + detector.finish()


def kinds(trace):
    return [KIND_NAMES[event.kind] for event in detect(rows_of(trace))]


@pytest.mark.parametrize("noise_px", [0, 5, 25])
@pytest.mark.parametrize("rate_hz", [30, 60, 90, 120])
def test_each_look_is_one_fixation_with_a_saccade_between(rate_hz, noise_px):
    trace = Trace(rate_hz, noise_px).look(*PLACES[0], 1)
    for place in PLACES[1:]:
        trace.look(*place, 0.4)
    events = detect(rows_of(trace))
    assert [KIND_NAMES[event.kind] for event in events] == ["fixation", "saccade"] * 4 + ["fixation"]
    for index, fixation in enumerate(events[2::2]):
        assert (fixation.x, fixation.y) == pytest.approx(PLACES[index + 1], abs=1 + noise_px)
        assert fixation.start_s == pytest.approx(101.05 + 0.4 * index, abs=0.04)
        assert fixation.end_s == pytest.approx(101.4 + 0.4 * index, abs=0.04)
    saccade = events[1]
    assert (saccade.start_x, saccade.x) == (events[0].x, pytest.approx(1500, abs=1 + 2 * noise_px))


@pytest.mark.parametrize("rate_hz", [30, 120])
def test_a_short_gap_does_not_split_a_fixation(rate_hz):
    trace = Trace(rate_hz).look(500, 500, 0.3).lose(0.067).look(500, 500, 0.3).skip(0.067).look(500, 500, 0.3)
    assert kinds(trace) == ["fixation"]


@pytest.mark.parametrize("gap", [Trace.lose, Trace.skip])
def test_nothing_is_claimed_of_a_long_gap(gap):
    first, second = detect(rows_of(gap(Trace().look(500, 500, 0.3), 0.5).look(500, 500, 0.3)))
    assert (first.end_s, second.start_s) == pytest.approx((100.3, 100.8), abs=0.02)


def test_one_wild_sample_neither_splits_nor_moves_a_fixation():
    rows = rows_of(Trace().look(500, 500, 0.6))
    rows[18] = (*rows[18][:2], 1800, 100)
    [fixation] = detect(rows)
    assert fixation.x == pytest.approx(500, abs=2)


def test_a_blink_lasts_from_shutting_to_seeing_again():
    events = detect(rows_of(Trace().look(500, 500, 0.3).blink(0.1).lose(0.05).look(900, 500, 0.3)))
    assert [KIND_NAMES[event.kind] for event in events] == ["fixation", "blink", "fixation"]
    assert (events[1].start_s, events[1].end_s) == pytest.approx((100.3, 100.45), abs=0.01)


def test_resting_with_shut_eyes_is_no_blink():
    assert kinds(Trace().look(500, 500, 0.3).blink(5).look(500, 500, 0.3)) == ["fixation"] * 2


def test_a_slow_glide_is_neither_one_fixation_nor_a_saccade():
    events = detect([(n / 60, TRACKING, 200 + 4 * n, 500) for n in range(300)])
    assert {KIND_NAMES[event.kind] for event in events} == {"fixation"}
    assert max(event.end_s - event.start_s for event in events) < 1


def test_a_fixation_is_known_while_it_lasts():
    detector = EventDetector(1920, 1080)
    for row in rows_of(Trace().look(500, 500, 0.3).look(900, 500, 0.12)):
        detector.update(*row)
    assert detector.fixation.x == pytest.approx(900, abs=5)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([-0.01, 0, 0.008, 0.033, 0.1, 3]),
            st.sampled_from([TRACKING] * 5 + [BLINK, EYES_LOST]),
            st.sampled_from([0, 10, 40, 90, 900]),
            st.integers(1, 8),
        ),
        max_size=40,
    )
)
def test_events_come_in_order_and_never_overlap(stretches):
    rows, time_s = [], 0.0
    for step_s, state, x, count in stretches:
        rows += [(time_s := time_s + step_s, state, x, 0) for _ in range(count)]
    events = detect(rows)
    assert all(event.start_s < event.end_s for event in events)
    assert all(one.end_s <= other.start_s for one, other in pairwise(events))


def test_micropython_finds_the_same_events(tmp_path):
    rows = rows_of(Trace(noise_px=12).look(500, 500, 0.4).look(900, 300, 0.4).blink().look(100, 900, 0.4))
    script = tmp_path / "detect.py"
    script.write_text(
        f"import sys; sys.path.append({str(Path(gazelet_firmware.__file__).parents[1])!r})\n"
        "import gazelet_firmware.device.event_stream\n"
        "from gazelet_firmware.tracking.event_detection import EventDetector\n"
        "nan, detector = float('nan'), EventDetector(1920, 1080)\n"
        f"for e in [e for row in {rows} for e in detector.update(*row)] + detector.finish():\n"
        "    print(e.kind, e.start_s, e.end_s, e.x)\n"
    )
    printed = subprocess.check_output([require("micropython"), script], text=True).split()
    expected = [value for e in detect(rows) for value in (e.kind, e.start_s, e.end_s, e.x)]
    assert len(expected) == 20
    assert list(map(float, printed)) == pytest.approx(expected, rel=1e-12, nan_ok=True)


@pytest.mark.parametrize("rate_hz", [30, 60, 120])
def test_a_blink_too_short_to_be_one_is_only_a_lost_frame(rate_hz):
    assert kinds(Trace(rate_hz).look(500, 500, 0.3).blink(0.033).look(500, 500, 0.3)) == ["fixation"]
    assert "blink" in kinds(Trace(rate_hz).look(500, 500, 0.3).blink(0.067).look(500, 500, 0.3))

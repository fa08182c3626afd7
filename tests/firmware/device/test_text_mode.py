import pytest

from gazelet_firmware.device.interfaces import MemoryStore
from gazelet_firmware.protocol import framing
from gazelet_firmware.protocol.messages import Hello, Identity
from support.fakes import Bench, model_for


@pytest.fixture
def bench(fake_tracking):
    store = MemoryStore()
    store.save("model", model_for())
    return Bench(store)


def type_in(bench, text, step_count):
    bench.link.inbound += text
    for _ in range(step_count):
        bench.device.step()
    return bench.take().decode().splitlines()


@pytest.mark.parametrize(
    "typed",
    [
        b"start\n",
        b"START\r",
        b"AT\r\n start \r\n",
        b"\0#\xff~start\n",
        b"\xa5start\n",
        b"\xc0\xfe\xc0xstart\n",
    ],
)
def test_start_gives_a_line_a_frame_until_stop(bench, typed):
    assert type_in(bench, typed, 1) == ["# time_ms,state,x,y,confidence", "1033,tracking,320,240,0.75"]
    assert len(type_in(bench, b"", 300)) == 300
    bench.camera.gaze = None
    assert type_in(bench, b"", 1) == ["11066,no_head,,,0.00"]
    assert type_in(bench, b"stop\n", 5) == []


def test_slow_typing_works_after_a_half_sent_packet(bench):
    type_in(bench, framing.encode(framing.TO_DEVICE, 3, 1, b"")[:5], 40)
    assert [type_in(bench, bytes([key]), 40) for key in b"help"] == [[]] * 4
    assert type_in(bench, b"\r", 1) == ["# gazelet: type start, stop, screen, events or recenter"]


def test_its_own_echo_starts_nothing(bench):
    (line,) = type_in(bench, b"?\n", 1)
    assert type_in(bench, line.encode() + b"\r\n", 5) == []


def test_the_rate_can_be_lowered(bench):
    bench.device.settings.change({"text_rate_hz": 10})
    assert len(type_in(bench, b"start\n", 90)) in (31, 32)


def test_a_program_takes_the_port_over(bench):
    type_in(bench, b"start\n", 2)
    bench.ask(Hello(), Identity)
    assert type_in(bench, b"", 5) == []


def test_it_ends_when_nobody_reads(bench):
    type_in(bench, b"start\n", 2)
    bench.link.room = 0
    type_in(bench, b"", 120)
    bench.link.room = 10**6
    assert type_in(bench, b"", 10) == []


def test_the_screens_size_and_events_come_on_request(bench):
    assert type_in(bench, b"screen\nevents\n", 30) == ["# screen,640,480"]
    bench.camera.gaze = (0.25, 0.75)
    fixation, saccade = (line.split(",") for line in type_in(bench, b"", 30))
    assert (fixation[0], fixation[3:]) == ("# fixation", ["320", "240"])
    assert 900 < int(fixation[2]) - int(fixation[1]) < 1000
    assert (saccade[0], saccade[3:]) == ("# saccade", ["160", "360"])
    bench.camera.gaze = (0.5, 0.5)
    assert type_in(bench, b"stop\n", 30) == []


@pytest.mark.parametrize(
    ("typed", "place"), [(b"recenter\n", (320, 240)), (b"recenter 400,200\n", (400, 200))]
)
def test_recenter_moves_the_gaze_to_where_the_eyes_rest(bench, typed, place):
    bench.camera.gaze = (0.55, 0.5)
    type_in(bench, b"", 30)
    assert type_in(bench, typed, 1) == ["# recenter,used"]
    x, y = type_in(bench, b"start\n", 30)[-1].split(",")[2:4]
    assert (int(x), int(y)) == pytest.approx(place, abs=8)


def test_a_recenter_that_cannot_be_done_says_why(bench):
    assert type_in(bench, b"recenter 5\nrecenter 700 10\n", 1) == ["# recenter,off_screen"] * 2
    assert type_in(bench, b"recenter -5 5\nrecenter 1.5 2\n# recenter\n", 1) == []
    assert type_in(Bench(), b"recenter\nscreen\n", 1) == ["# recenter,uncalibrated", "# screen,0,0"]

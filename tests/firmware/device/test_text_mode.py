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


@pytest.mark.parametrize("typed", [b"start\n", b"START\r", b"AT\r\n start \r\n"])
def test_start_gives_a_line_a_frame_until_stop(bench, typed):
    assert type_in(bench, typed, 1) == ["# time_ms,state,x,y,confidence", "1033,tracking,320,240,0.75"]
    assert len(type_in(bench, b"", 300)) == 300
    bench.camera.gaze = None
    assert type_in(bench, b"", 1) == ["11066,no_head,,,0.00"]
    assert type_in(bench, b"stop\n", 5) == []


def test_slow_typing_works_after_a_half_sent_packet(bench):
    type_in(bench, framing.encode(framing.TO_DEVICE, 3, 1, b"")[:5], 40)
    assert [type_in(bench, bytes([key]), 40) for key in b"help"] == [[]] * 4
    assert type_in(bench, b"\r", 1) == ["# gazelet: type start or stop"]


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

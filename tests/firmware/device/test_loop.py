import math

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gazelet_firmware.device.interfaces import MemoryStore, Service
from gazelet_firmware.formats.reading import NO_HEAD, UNCALIBRATED
from gazelet_firmware.protocol import framing
from gazelet_firmware.protocol.messages import (
    CALIBRATING,
    EVENTS,
    GAZE,
    OBSERVATIONS,
    PREVIEW,
    Configuration,
    Configure,
    End,
    ErrorReply,
    EventReport,
    Gaze,
    Heartbeat,
    HeartbeatReply,
    Hello,
    Identity,
    Preview,
    Pull,
)
from support.fakes import FRAME_NS, Bench, model_for

pytestmark = pytest.mark.usefixtures("fake_tracking")


def streaming(subscriptions=GAZE, **options):
    bench = Bench(**options)
    bench.ask(Heartbeat(subscriptions, 7, 16), HeartbeatReply)
    return bench


def test_it_says_nothing_until_asked():
    bench = Bench()
    for _ in range(30):
        bench.device.step()
    assert bench.take() == b""
    assert "gaze" in bench.ask(Hello(), Identity).facts["capabilities"]


def test_gaze_is_numbered_and_stamped_at_capture():
    bench = streaming()
    start_ns = bench.clock.now_ns()
    got = [(gaze.sequence, gaze.captured_ns - start_ns) for gaze in bench.run(3, Gaze)]
    assert got == [(0, FRAME_NS), (1, 2 * FRAME_NS), (2, 3 * FRAME_NS)]


def test_eye_pictures_leave_only_when_asked_for():
    assert streaming().run(1, Gaze)[0].observation == b""
    assert streaming().run(5, Preview) == []
    assert streaming(GAZE | OBSERVATIONS).run(1, Gaze)[0].observation == bytes([120, 120])
    assert len(streaming(PREVIEW).run(10, Preview)) == 5


def test_subscriptions_expire_with_the_heartbeats_and_return_with_them():
    bench = streaming(GAZE | CALIBRATING)
    assert bench.device.calibrating()
    assert 89 <= len(bench.run(200, Gaze)) <= 92
    assert not bench.device.calibrating()
    bench.ask(Heartbeat(GAZE, 7, 0), HeartbeatReply)
    assert len(bench.run(5, Gaze)) == 5


def test_a_stalled_host_slows_nothing_and_gets_no_backlog():
    bench = streaming()
    bench.link.room = 0
    assert bench.run(60, Gaze) == []
    assert bench.camera.read_count == 60
    bench.link.room = 10**6
    _begun, *queued = bench.run(1, Gaze)
    assert queued
    assert all(bench.clock.now_ns() - gaze.captured_ns < 150e6 for gaze in queued)
    assert bench.ask(Heartbeat(GAZE, 7, 0), HeartbeatReply).unsent_count >= 55


def test_a_slow_link_gets_whole_packets():
    bench, got = streaming(), []
    for _ in range(60):
        bench.link.room = 30
        got += bench.run(1, Gaze)
    assert len(got) >= 20
    assert bench.decoder.damaged_count == 0


def test_tracking_goes_on_through_an_unplug():
    bench = streaming()
    bench.link.broken = True
    bench.run(10, Gaze)
    bench.link.broken = False
    assert bench.run(2, Gaze) == []
    bench.ask(Heartbeat(GAZE, 8, 0), HeartbeatReply)
    assert bench.run(1, Gaze)[0].sequence == 12


def test_a_failing_camera_gives_lost_samples_and_its_reason_and_recovers():
    bench = streaming()
    bench.camera.error = OSError("ribbon cable loose")
    lost = bench.run(60, Gaze)
    assert lost
    assert all(gaze.state == NO_HEAD and math.isnan(gaze.x) for gaze in lost)
    assert bench.ask(Heartbeat(GAZE, 7, 0), HeartbeatReply).problem == "ribbon cable loose"
    bench.camera.error = None
    assert bench.run(40, Gaze)[-1].state == UNCALIBRATED
    assert bench.ask(Heartbeat(GAZE, 7, 0), HeartbeatReply).problem == ""


def test_a_frozen_camera_is_not_tracked():
    bench = streaming()
    bench.run(1, Gaze)
    bench.camera.frozen = True
    assert {gaze.state for gaze in bench.run(120, Gaze)} == {NO_HEAD}
    assert "stopped" in bench.ask(Heartbeat(GAZE, 7, 0), HeartbeatReply).problem


def test_a_reading_that_took_too_long_is_not_handed_out():
    bench = streaming()
    tracker = bench.device.trackers.stored
    process = tracker.process

    def dawdle(frame):
        bench.clock.time_ns += 2_000_000_000
        return process(frame)

    tracker.process = dawdle
    assert [gaze.state for gaze in bench.run(1, Gaze)] == [NO_HEAD]


def test_a_failing_service_is_reported_once_and_stops_nothing():
    problems = []

    class Faulty(Service):
        def on_reading(self, reading, frame):
            raise KeyError("oops")

        def on_problem(self, problem):
            problems.append(problem)

    bench = streaming()
    bench.device.add(Faulty())
    assert len(bench.run(5, Gaze)) == 5
    assert problems == ["Faulty failed: 'oops'"]


def test_sequence_numbers_wrap():
    bench = streaming()
    bench.device.sequence = 2**32 - 1
    assert [gaze.sequence for gaze in bench.run(2, Gaze)] == [2**32 - 1, 0]


def test_in_lock_step_each_pull_takes_one_frame_however_late_or_often_it_comes():
    bench = streaming(live=False, frame_count=2)
    for sequence in (0, 1):
        assert bench.run(500, Gaze) == []
        bench.send(Pull(sequence))
        assert [gaze.sequence for gaze in bench.run(3, Gaze)] == [sequence]
        bench.send(Pull(sequence))
    bench.send(Pull(2))
    assert [end.problem for end in bench.run(1, End)] == [""]


def test_settings_outlast_a_restart_and_a_bad_one_changes_nothing():
    bench = Bench()
    bench.ask(Configure({"eyes": "left"}), Configuration)
    assert "1 to 240" in bench.ask(Configure({"eyes": "right", "text_rate_hz": True}), ErrorReply).reason
    assert "no setting colour" in bench.ask(Configure({"colour": 1}), ErrorReply).reason
    assert Bench(bench.store).device.trackers.current().eyes == "left"


@pytest.mark.parametrize("stored", [b"\xff", b"[]", b'{"eyes": 3, "gone": 1}'])
def test_damaged_settings_give_the_defaults(stored):
    bench = Bench()
    bench.store.save("settings", stored)
    assert Bench(bench.store).device.settings["eyes"] == "auto"


def test_another_protocol_version_is_told_this_one():
    bench = Bench()
    bench.link.inbound = framing.encode(framing.TO_DEVICE, Hello.KIND, 1, b"", version=9)
    assert "protocol 1, not 9" in bench.run(1, ErrorReply)[0].reason


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(st.tuples(st.integers(0, 20), st.binary(max_size=50)), max_size=8), st.binary(max_size=30))
def test_no_request_stops_it(requests, junk):
    bench = Bench()
    for kind, payload in requests:
        bench.link.inbound += framing.encode(framing.TO_DEVICE, kind, 1, payload) + junk
        bench.device.step()
    bench.ask(Heartbeat(GAZE, 7, 0), HeartbeatReply)
    assert len(bench.run(2, Gaze)) == 2


def test_a_frame_stamped_in_the_future_is_dropped():
    bench = streaming()
    read = bench.camera.read

    def misstamp(timeout_s):
        frame = read(timeout_s)
        frame.captured_ns += 10**12 * (bench.camera.read_count == 2)
        return frame

    bench.camera.read = misstamp
    gazes = bench.run(5, Gaze)
    assert len(gazes) == 4
    assert max(gaze.captured_ns for gaze in gazes) <= bench.clock.now_ns()


@pytest.mark.parametrize("subscriptions", [EVENTS | GAZE, EVENTS])
def test_events_go_in_one_write_with_their_frames_gaze_and_also_without_it(subscriptions):
    store = MemoryStore()
    store.save("model", model_for())
    bench, writes = Bench(store), []
    bench.ask(Heartbeat(subscriptions, 7, 0), HeartbeatReply)
    write = bench.link.write
    bench.link.write = lambda content: writes.append(content) or write(content)
    assert len(bench.run(20, EventReport)) > 10
    assert len(writes) <= 20

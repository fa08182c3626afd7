"""The parts of the client that an experiment uses."""

import math
import os
import sys
import time
from itertools import islice

import pytest

import gazelet
from gazelet.sources.clock import HostClock
from gazelet.sources.emulator import Emulator
from gazelet.storage.log_reader import read_log
from support.fake_training import PacedCamera, profile_for
from support.fakes import FakeCamera
from support.serving import fake_device, until

pytestmark = pytest.mark.usefixtures("fake_tracking")


class Glancing(FakeCamera):
    def read(self, timeout_s):
        self.gaze = [(0.25, 0.25), (0.75, 0.5), None, (0.5, 0.75), (0.1, 0.1)][self.read_count // 10 % 5]
        return super().read(timeout_s)


def test_the_devices_events_are_those_found_in_its_log_afterwards(tmp_path):
    with gazelet.connect(Glancing(live=False, frame_count=100), profile=profile_for()) as client:
        with client.log(tmp_path / "gaze.csv"):
            online = list(client.events())
        online.append(client.fixation)
    offline = read_log(tmp_path / "gaze.csv", lambda screen: screen).events
    assert [event.kind for event in online[:5]] == ["fixation", "saccade", "fixation", "fixation", "saccade"]
    assert [event.kind for event in online] == [event.kind for event in offline]
    for one, other in zip(online, offline, strict=True):
        assert (one.start_s, one.end_s, one.x_px) == pytest.approx(
            (other.start_s, other.end_s, other.x_px), abs=1e-5
        )


def test_the_latest_sample_and_fixation_follow_the_gaze_and_nothing_counts_as_dropped(monkeypatch):
    monkeypatch.setattr("gazelet.link.feed.MAX_QUEUED", 2)
    with gazelet.connect(camera := PacedCamera(), profile=profile_for()) as client:
        for camera.gaze in (0.25, 0.75), (0.5, 0.5):
            until(lambda: client.latest().x_px == 640 * camera.gaze[0])
            until(lambda: (fixation := client.fixation) and fixation.x_px == 640 * camera.gaze[0])
        assert client.take_events()[0].x_px == 160
        assert client.dropped_count == 0


def test_the_latest_sample_never_holds_stale_gaze():
    with fake_device() as device, gazelet.connect(device.port) as client:
        until(lambda: client.latest().valid)
        device.device.stop()
        until(lambda: client.latest().state == "disconnected")
        assert math.isnan(client.latest().x_px)
        assert client.fixation is None


def test_a_log_gets_samples_that_nobody_reads_and_markers_on_their_clock(tmp_path):
    with fake_device() as device, gazelet.connect(device.port) as client, client.log(tmp_path / "gaze.csv"):
        before = until(lambda: (sample := client.latest()).valid and sample)
        marker = client.mark("go\nnow")
        until(lambda: (sample := client.latest()).valid and sample.time_s > marker.time_s)
        assert before.time_s < marker.time_s < time.perf_counter()
    log = read_log(tmp_path / "gaze.csv", lambda screen: screen)
    assert log.markers == (gazelet.Marker(round(marker.time_s, 6), "go now"),)
    assert log.times_s[0] < marker.time_s < log.times_s[-1]


@pytest.mark.parametrize("arguments", [(" ",), ("x" * 1001,), ("go", math.nan)])
def test_a_marker_that_no_log_could_hold_is_refused(arguments):
    with gazelet.connect(PacedCamera()) as client, pytest.raises(gazelet.GazeletError, match="marker"):
        client.mark(*arguments)


@pytest.mark.skipif(sys.platform == "win32", reason="needs pseudo-terminals")
class TestUnplugging:
    @pytest.fixture
    def plug(self, tmp_path, monkeypatch):
        """Each device appears under one name, and has a clock of its own."""
        port, emulators = tmp_path / "gazelet", []

        class Restarted(HostClock):
            def __init__(self):
                self.zero_ns = super().now_ns()

            def now_ns(self):
                return super().now_ns() - self.zero_ns

        def plug(plugged=True):
            if plugged:
                clock = Restarted()
                monkeypatch.setattr("gazelet.sources.emulator.HostClock", lambda: clock)
                emulators.append(Emulator(PacedCamera(clock)))
                os.symlink(emulators[0].__enter__().port, port)
            elif emulators:
                port.unlink()
                emulators.pop().__exit__()
            return str(port)

        yield plug
        plug(False)

    def test_the_stream_goes_on_with_its_profile_and_clock(self, plug):
        with gazelet.connect(plug(), profile=profile_for(shift=(9, 0))) as client:
            samples, seen = client.samples(), []

            def await_state(state):
                until(lambda: seen.append(next(samples)) or seen[-1].state == state)

            for _ in range(2):
                await_state("tracking")
                plug(False)
                await_state("disconnected")
                assert "Check the cable" in client.problem
                assert not client.latest().valid
                with pytest.raises(gazelet.DeviceLostError):
                    client.read(0)
                plug()
            await_state("tracking")
            seen += islice(samples, 5)
            assert time.perf_counter() - 5 < seen[-1].time_s < time.perf_counter()
        assert {sample.x_px for sample in seen if sample.valid} == {329}
        assert {sample.state for sample in seen} <= {"tracking", "disconnected", "no_head"}
        assert [sample.time_s for sample in seen] == sorted({sample.time_s for sample in seen})

    def test_a_profile_chosen_meanwhile_is_used_on_its_return(self, plug):
        with gazelet.connect(plug(), method="strip") as client:
            client.read()
            plug(False)
            with pytest.raises(gazelet.DeviceLostError):
                client.try_profile(profile_for(shift=(9, 0)))
            plug()
            until(lambda: client.latest().x_px == 329)

    def test_it_can_be_an_error_instead(self, plug):
        with gazelet.connect(plug(), reconnect=False) as client:
            client.read()
            plug(False)
            with pytest.raises(gazelet.DeviceLostError):
                list(client.samples())

import math
import os
import subprocess
import sys
import time
from itertools import islice, pairwise

import pytest

import gazelet
from gazelet.link.serial_port import SerialTransport
from gazelet.sources.clock import HostClock
from gazelet.sources.emulator import Emulator
from gazelet.sources.local import LocalTransport
from gazelet.storage import profile_store
from gazelet_firmware.device.file_store import FileStore
from gazelet_firmware.protocol.messages import UploadChunk
from support.fake_training import PacedCamera, picture_for, profile_for
from support.fakes import FakeCamera

pytestmark = pytest.mark.usefixtures("fake_tracking")


def gaze_x(client):
    return next(sample for sample in client.samples(math.inf) if sample.valid).x_px


class Meddler(LocalTransport):
    def __init__(self, camera, to_host=lambda chunk: chunk, to_device=lambda chunk: chunk):
        super().__init__(camera)
        self.to_host, self.to_device = to_host, to_device

    def read(self, timeout_s):
        return self.to_host(super().read(timeout_s))

    def write(self, content):
        super().write(self.to_device(content))


@pytest.mark.parametrize("use_socket", [False, True])
def test_a_profile_goes_over_a_real_port_and_outlasts_a_restart(tmp_path, use_socket):
    def emulator():
        return Emulator(PacedCamera(), FileStore(str(tmp_path)), use_socket=use_socket)

    with emulator() as device, gazelet.connect(device.port) as client:
        assert client.screen is None
        client.install(profile_for(shift=(5, 0), padding=100_000))
    with emulator() as device:
        for profile, expected in ((None, 325), (profile_for(shift=(9, 0)), 329), (None, 325)):
            with gazelet.connect(device.port, profile=profile) as client:
                assert gaze_x(client) == expected


def test_times_are_on_the_hosts_clock_whatever_the_devices_says():
    class Ahead(HostClock):
        def now_ns(self):
            return super().now_ns() + 10**15

    emulator = Emulator(PacedCamera(Ahead()))
    emulator.device.clock = emulator.device.camera.clock
    with emulator, gazelet.connect(emulator.port) as client:
        start_s = time.perf_counter()
        times_s = [sample.time_s for sample in islice(client.samples(), 20)]
        assert start_s - 1 < times_s[0] < times_s[-1] < time.perf_counter() + 1
        assert all(earlier < later for earlier, later in pairwise(times_s))


def test_samples_left_unread_go_stale_and_are_counted():
    with gazelet.connect(PacedCamera()) as client:
        first = client.read().sample
        client.connection.wait(lambda: client.connection.heartbeat_reply.sequence > first.sequence + 60)
        now_s = time.perf_counter()
        assert client.read(max_age_s=0.1).sample.time_s >= now_s - 0.1
        assert client.dropped_count > 0


def test_an_unplugged_device_is_an_error_and_not_a_hang():
    with Emulator(PacedCamera()) as emulator:
        client = gazelet.connect(emulator.port)
        client.read()
    with client, pytest.raises(gazelet.DeviceLostError, match="Check the cable"):
        list(client.samples())


def test_damaged_and_repeated_packets_never_become_samples():
    chunks = []

    def meddle(chunk):
        if chunk[3:4] != b"\x07":
            return chunk
        chunks.append(chunk)
        return chunk[:-9] + chunk + chunk + chunks[0]

    with gazelet.Client(Meddler(FakeCamera(live=False, frame_count=5), meddle)) as client:
        assert [sample.sequence for sample in client.samples()] == [0, 1, 2, 3, 4]
        assert client.damaged_count == 5


def test_an_upload_gets_through_a_link_that_loses_requests(monkeypatch):
    monkeypatch.setattr("gazelet.link.connection.REPEAT_S", 0.01)
    chunk_count = 0

    def lose(request):
        nonlocal chunk_count
        chunk_count += request[3] == UploadChunk.KIND
        return request[:-7] if request[3] == UploadChunk.KIND and chunk_count % 2 else request

    with gazelet.Client(Meddler(FakeCamera(live=False), to_device=lose)) as client:
        client.install(profile_for(shift=(5, 0), padding=20_000))
        assert gaze_x(client) == 325


def test_another_services_subscription_outlasts_a_change_of_stream():
    with gazelet.connect(FakeCamera(live=False)) as client:
        host = client.connection.transport.device.host
        client.connection.subscribe_also(0x4000, True)
        client.stream()
        assert host.subscribed(0x4000)
        client.connection.subscribe_also(0x4000, False)
        assert not host.subscribed(0x4000)
        assert client.read()


def test_a_preview_holds_what_a_live_view_draws():
    camera = FakeCamera(live=False)
    camera.gaze = (0, 1)
    with gazelet.connect(camera) as client:
        client.stream(preview_px=16)
        client.read()
        preview = client.preview
    assert (preview.width, preview.height, preview.pixels) == (16, 8, bytes([20] * 8 + [220] * 8) * 8)
    assert preview.outline == ((1, 2), (30, 2), (30, 4), (1, 4))
    assert preview.windows[1] == ((8, 9), (10, 11), (12, 13), (14, 15))
    assert preview.place(preview.sample.left_x_px, preview.sample.left_y_px) == (10.25, 2.75)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_wrong_or_busy_port_is_named(monkeypatch):
    with Emulator(PacedCamera()) as emulator, gazelet.connect(emulator.port):  # noqa: SIM117
        with pytest.raises(gazelet.GazeletError, match="Another program"):
            gazelet.connect(emulator.port)
    monkeypatch.setattr(SerialTransport, "reply_timeout_s", 0.2)
    ours, theirs = os.openpty()
    for port, cause in ((os.ttyname(theirs), "not a gazelet"), ("loop://", "not a gazelet")):
        with pytest.raises(gazelet.GazeletError, match=cause):
            gazelet.connect(port)
    os.close(ours)
    os.close(theirs)


def test_talking_to_a_device_loads_nothing_heavy():
    script = (
        "import sys, gazelet.cli.main, gazelet.cli.commands.track, gazelet.cli.commands.record\n"
        "with gazelet.connect(sys.argv[1]) as device: print(next(device.samples()).state)\n"
        "print({'numba', 'cv2', 'scipy', 'numpy', 'PySide6'} & set(sys.modules))"
    )
    with Emulator(FakeCamera(live=False)) as emulator:
        printed = subprocess.check_output([sys.executable, "-c", script, emulator.port], text=True)
    assert printed.split() == ["uncalibrated", "set()"]


def test_the_tracker_takes_grey_and_colour_with_the_current_profile():
    profile_store.save(profile_store.path_of("ada"), profile_for(), (), current=True)
    tracker, grey = gazelet.Tracker(), picture_for((0.25, 0.5))
    for image in (grey, grey[..., None].repeat(3, axis=2)):
        sample = tracker.process(image, 1.5)
        assert (sample.valid, sample.time_s, sample.x_px, sample.y_px) == (True, 1.5, 160, 240)
    assert not gazelet.Tracker(method="strip").process(grey, 0).valid
    with pytest.raises(gazelet.GazeletError, match="for the method strip, not face"):
        gazelet.Tracker("ada", method="face")

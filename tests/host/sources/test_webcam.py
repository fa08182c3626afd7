import queue
import sys
import threading
import time
from contextlib import closing, suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from gazelet.errors import GazeletError
from gazelet.sources.cameras import list_cameras
from gazelet.sources.webcam import Webcam, why_not_open
from gazelet.sources.webcam_numbers import WebcamNumbers


@pytest.fixture
def lens(monkeypatch):
    """The webcam's pictures as grey levels, or None for a failure. `join` waits for their delivery."""
    levels = queue.Queue()

    class Capture:
        def __init__(self, index):
            self.taken = False

        def grab(self):
            return True

        def retrieve(self):
            if self.taken:
                levels.task_done()
            level, self.taken = levels.get(), True
            return level is not None, np.full((4, 4, 3), level or 0, np.uint8)

        def release(self):
            levels.task_done()

        def set(self, name, value): ...

        def get(self, name):
            return 0

    monkeypatch.setattr("cv2.VideoCapture", Capture)
    return levels


def first_grey(frame):
    frame.ensure_grey(0, 0, 1, 1)
    return frame.pixels[0]


def test_it_gives_the_newest_frame_once_and_reopens_after_a_failure(lens, monkeypatch):
    monkeypatch.setattr("gazelet.sources.webcam.STALL_S", 600)
    webcam = Webcam(0)
    for level in (1, 2, 3):
        lens.put(level)
    lens.join()
    assert first_grey(webcam.read(0)) == 3
    assert webcam.read(0) is None
    lens.put(None)
    with pytest.raises(GazeletError, match="stopped giving pictures"):
        webcam.read(60)
    lens.put(4)
    assert first_grey(webcam.read(60)) == 4
    lens.put(None)
    webcam.close()


def test_frames_that_come_too_soon_are_not_decoded(monkeypatch):
    times_ns = []

    def retrieve():
        times_ns.append(time.perf_counter_ns())
        return True, np.full((4, 4, 3), len(times_ns) % 256, np.uint8)

    capture = SimpleNamespace(grab=lambda: not time.sleep(0.01), retrieve=retrieve, release=lambda: None)
    capture.get = capture.set = lambda *_: 0
    monkeypatch.setattr("cv2.VideoCapture", lambda index: capture)
    monkeypatch.setattr("gazelet.sources.webcam.STALL_S", 600)
    with closing(Webcam(0)) as webcam:
        webcam.interval_s, before = 0.1, len(times_ns)
        start_s = time.perf_counter()
        for _ in range(6):
            assert webcam.read(60)
        assert len(times_ns) - before <= 3 + (time.perf_counter() - start_s) / 0.08


def test_missing_forbidden_and_busy_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    assert why_not_open(0, tmp_path) == "There is no webcam 0. Plug one in."
    (tmp_path / "video2").touch()
    assert "Try webcam:2" in why_not_open(0, tmp_path)
    assert "busy" in why_not_open(2, tmp_path)
    monkeypatch.setattr("os.access", lambda path, mode: False)
    assert "usermod" in why_not_open(2, tmp_path)


@pytest.fixture
def world(monkeypatch, tmp_path):
    """A `fault` afflicts only handles that were open when it began. Later ones give a first grey of 200."""
    world = SimpleNamespace(index=0, fault="", over=threading.Event(), noise=np.random.default_rng(0))

    class Capture:
        def __init__(self, index):
            self.index, self.healthy, self.picture = index, bool(world.fault), None

        def suffers(self, fault):
            return world.fault == fault and not self.healthy

        def grab(self):
            world.over.wait(600 if self.suffers("blocks") else 0.005)
            return self.index == world.index and not self.suffers("ends")

        def retrieve(self):
            if not self.suffers("repeats") or self.picture is None:
                self.picture = world.noise.integers(0, 256, (8, 8, 3), np.uint8)
                self.picture[0, 0] = 200 * self.healthy
            return True, self.picture

        def get(self, *_):
            return 0

        set = release = get

    monkeypatch.setattr("cv2.VideoCapture", Capture)
    monkeypatch.setattr("gazelet.sources.webcam.STALL_S", 0.2)
    monkeypatch.setattr("gazelet.sources.webcam.WebcamNumbers", lambda index: WebcamNumbers(index, tmp_path))
    yield world
    world.over.set()


@pytest.mark.parametrize("fault", ["ends", "repeats", "blocks", "comes back as number 1"])
def test_a_stalled_or_renumbered_webcam_is_opened_again(world, fault):
    with closing(Webcam(0)) as webcam:
        assert first_grey(webcam.read(60)) == 0
        world.fault, world.index = fault, int(fault.endswith("1"))
        frame, deadline_s = None, time.monotonic() + 60
        while not (frame and first_grey(frame) == 200):
            assert time.monotonic() < deadline_s
            with suppress(GazeletError):
                frame = webcam.read(0.02)


def test_on_macos_it_waits_for_the_users_answer_but_not_for_ever(world, monkeypatch):
    monkeypatch.setattr("gazelet.sources.webcam.sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr("gazelet.sources.webcam.PERMISSION_S", 0.01)
    world.index = None
    with pytest.raises(GazeletError, match="privacy settings"):
        Webcam(0)
    monkeypatch.setattr("gazelet.sources.webcam.PERMISSION_S", 60)
    threading.Timer(0.1, setattr, (world, "index", 0)).start()
    with closing(Webcam(0)) as webcam:
        assert webcam.read(60)


def test_no_other_camera_is_taken_for_one_that_has_gone(tmp_path):
    def plug(number, name, port):
        node = tmp_path / f"sys/class/video4linux/video{number}"
        node.mkdir(parents=True)
        (node / "name").write_text(name)
        (node / "device").symlink_to(tmp_path / port)

    assert WebcamNumbers(1, tmp_path).candidates() == [1, 2, 3, 4]
    for camera in ((0, "Built in", "a"), (2, "Clip-on", "b"), (4, "Clip-on", "c")):
        plug(*camera)
    numbers = WebcamNumbers(2, tmp_path)
    (tmp_path / "sys/class/video4linux/video2/name").write_text("Microscope")
    assert numbers.candidates() == []
    plug(6, "Clip-on", "d")
    assert numbers.candidates() == [6]


@pytest.fixture
def direct_show(monkeypatch):
    """As in OpenCV's cap_dshow.cpp: any later setting undoes the coding, and only `retrieve` waits."""
    stream = SimpleNamespace(settings={}, grab_counts=[0])

    class Capture:
        def __init__(self, index): ...

        def set(self, name, value):
            stream.settings.update({cv2.CAP_PROP_FOURCC: None, name: value})

        def grab(self):
            stream.grab_counts[-1] += 1
            return True

        def retrieve(self):
            stream.grab_counts.append(0)
            time.sleep(0.01)
            return True, np.zeros((4, 4, 3), np.uint8)

        def get(self, *_):
            return -1

        release = get

    monkeypatch.setattr("cv2.VideoCapture", Capture)
    monkeypatch.setattr("gazelet.sources.webcam.sys", SimpleNamespace(platform="win32"))
    return stream


def test_direct_show_ends_up_with_compressed_pictures_of_the_wanted_size(direct_show):
    Webcam(0).close()
    names = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FOURCC
    assert [direct_show.settings[name] for name in names] == [1280, 720, cv2.VideoWriter.fourcc(*"MJPG")]


def test_spacing_direct_shows_frames_keeps_no_core_busy(direct_show):
    with closing(Webcam(0)) as webcam:
        webcam.interval_s = 0.1
        for _ in range(4):
            assert webcam.read(60)
    assert max(direct_show.grab_counts) < 30


def test_webcams_are_numbered_by_a_backend_that_opencv_has(monkeypatch):
    def named_for_backend(backend):
        return [SimpleNamespace(index=0, name=str(backend), path="")]

    monkeypatch.setattr("cv2_enumerate_cameras.supported_backends", (cv2.CAP_MSMF, cv2.CAP_DSHOW))
    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", named_for_backend)
    monkeypatch.setattr("cv2.videoio_registry.hasBackend", lambda backend: backend == cv2.CAP_DSHOW)
    assert list_cameras()[-1].name == str(cv2.CAP_DSHOW)

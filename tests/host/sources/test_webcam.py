import queue
import sys

import numpy as np
import pytest

from gazelet.errors import GazeletError
from gazelet.sources.webcam import Webcam, why_not_open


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


def test_it_gives_the_newest_frame_once_and_reopens_after_a_failure(lens):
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


def test_missing_forbidden_and_busy_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    assert why_not_open(0, tmp_path) == "There is no webcam 0. Plug one in."
    (tmp_path / "video2").touch()
    assert "Try webcam:2" in why_not_open(0, tmp_path)
    assert "busy" in why_not_open(2, tmp_path)
    monkeypatch.setattr("os.access", lambda path, mode: False)
    assert "usermod" in why_not_open(2, tmp_path)

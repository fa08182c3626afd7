"""A webcam, always on its newest frame."""

import math
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2

from gazelet.errors import GazeletError
from gazelet.records.frames import Image, to_frame
from gazelet.sources.webcam_numbers import WebcamNumbers
from gazelet_firmware.device.interfaces import Camera
from gazelet_firmware.imaging.frame import BGR, Frame

WANTED_SIZE_PX = (1280, 720)
REOPEN_S = 0.5
PERMISSION_S = 20.0
STALL_S, FLAT_STALL_S, FLAT_LEVELS = 3.0, 30.0, 3
JITTER_S, POLL_S = 0.015, 0.005
MAX_DRIVER_DELAY_NS = 500_000_000


class Webcam(Camera):
    """A thread takes every frame as it comes: left alone, the driver queues them and hands out old ones.

    A stream that ends, repeats one picture or never returns is opened again, under any new number.
    """

    def __init__(self, index: int) -> None:
        self.interval_s = 0.0  # frames that come sooner after the last are dropped, and not decoded
        self._index = index
        self._taken_s = -math.inf
        self._numbers = WebcamNumbers(index)
        self._newest: Frame | Exception | None = None
        self._arrived = threading.Condition()
        self._start(_open_once_allowed(index))

    def read(self, timeout_s: float) -> Frame | None:
        with self._arrived:
            self._arrived.wait_for(lambda: self._newest, timeout_s + self.interval_s)
            newest, self._newest = self._newest, None
        if isinstance(newest, Exception):
            raise newest
        if newest is None and time.perf_counter() - self._asked_s > STALL_S:
            self._ending.set()  # a call into the driver cannot be interrupted, so its thread is left behind
            self._start(None)
        return newest

    def describe(self) -> dict[str, Any]:
        return {"name": f"webcam:{self._index}"}

    def close(self) -> None:
        self._ending.set()
        self._thread.join(timeout=2)

    def _start(self, capture: cv2.VideoCapture | None) -> None:
        self._asked_s = math.inf  # when the frame that is awaited was asked for
        self._ending = threading.Event()
        self._thread = threading.Thread(
            target=self._run, args=(capture, self._ending), name="webcam", daemon=True
        )
        self._thread.start()

    def _run(self, capture: cv2.VideoCapture | None, ending: threading.Event) -> None:
        while not ending.is_set():
            try:
                capture = capture or self._reopen()
                self._stream(capture, ending)
            except (GazeletError, cv2.error) as error:
                if not ending.is_set():
                    self._asked_s = math.inf
                    self._offer(error)
            if capture:
                capture.release()
            capture = None
            ending.wait(REOPEN_S)

    def _reopen(self) -> cv2.VideoCapture:
        for index in self._numbers.candidates():
            with suppress(GazeletError):
                return _open(index)
        raise GazeletError(why_not_open(self._index))

    def _stream(self, capture: cv2.VideoCapture, ending: threading.Event) -> None:
        last_row, changed_s = b"", 0.0
        while not ending.is_set():
            self._asked_s = time.perf_counter()
            picture, captured_ns = self._take(capture)
            if ending.is_set():
                return
            self._offer(to_frame(picture, captured_ns, order=BGR))
            row = picture[len(picture) // 2].tobytes()
            if row != last_row:
                last_row, changed_s = row, time.perf_counter()
            # A covered lens also repeats itself, but its picture is flat.
            elif time.perf_counter() - changed_s > (STALL_S if len(set(row)) > FLAT_LEVELS else FLAT_STALL_S):
                raise GazeletError(f"Webcam {self._index} has frozen, and is being opened again.")

    def _take(self, capture: cv2.VideoCapture) -> tuple[Image, int]:
        while (
            grabbed := capture.grab()
        ) and time.perf_counter() - self._taken_s < self.interval_s - JITTER_S:
            time.sleep(POLL_S)  # DirectShow's grab does not wait for a frame
        arrived_ns = time.perf_counter_ns()
        self._taken_s = arrived_ns / 1e9
        decoded, picture = capture.retrieve() if grabbed else (False, None)
        if not decoded or picture is None:
            raise GazeletError(f"Webcam {self._index} has stopped giving pictures. Check its cable.")
        # Linux stamps each frame on the same clock as ours; other systems give something else.
        driver_ns = round(capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
        captured_ns = driver_ns if 0 <= arrived_ns - driver_ns < MAX_DRIVER_DELAY_NS else arrived_ns
        return picture.astype("u1", copy=False), captured_ns

    def _offer(self, newest: Frame | Exception) -> None:
        with self._arrived:
            self._newest = newest
            self._arrived.notify()


def _open_once_allowed(index: int) -> cv2.VideoCapture:
    """The first time, macOS asks the user, and OpenCV fails without waiting for the answer."""
    deadline_s = time.perf_counter() + PERMISSION_S
    while sys.platform == "darwin" and time.perf_counter() < deadline_s:
        with suppress(GazeletError):
            return _open(index)
        time.sleep(REOPEN_S)
    return _open(index)


def _open(index: int) -> cv2.VideoCapture:
    # Its warnings would bury our messages.
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    capture = cv2.VideoCapture(index)
    # Uncompressed, USB 2 carries this size at only 10 frames a second.
    coding = [(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))]
    size = [(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE_PX[0]), (cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE_PX[1])]
    # DirectShow, which headless OpenCV uses on Windows, forgets the coding when the size is set.
    for name, value in size + coding if sys.platform == "win32" else coding + size:
        capture.set(name, value)
    if not capture.grab():
        capture.release()
        raise GazeletError(why_not_open(index))
    return capture


def why_not_open(index: int, devices: Path = Path("/dev")) -> str:
    if sys.platform != "linux":
        return (
            f"Webcam {index} is missing, in use or forbidden. Close other programs that use it, "
            "and allow gazelet, or its terminal, to use the camera in the system's privacy settings."
        )
    node = devices / f"video{index}"
    if not node.exists():
        others = ", ".join(f"webcam:{path.name[5:]}" for path in sorted(devices.glob("video[0-9]*")))
        return f"There is no webcam {index}. " + (f"Try {others}." if others else "Plug one in.")
    if not os.access(node, os.R_OK | os.W_OK):
        return f"You may not use {node}. Run `sudo usermod -aG video $USER`, then log in again."
    return f"Webcam {index} is busy or gives no pictures. Close other programs that use it, or try another."

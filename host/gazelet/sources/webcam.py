"""A webcam, always on its newest frame."""

import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

import cv2

from gazelet.errors import GazeletError
from gazelet.sources.bgr_frame import BgrFrame
from gazelet_firmware.device.interfaces import Camera
from gazelet_firmware.imaging.frame import Frame

WANTED_SIZE_PX = (1280, 720)
REOPEN_S = 0.5
MAX_DRIVER_DELAY_NS = 500_000_000


class Webcam(Camera):
    """A thread takes every frame as it comes: left alone, the driver queues them and hands out old ones."""

    def __init__(self, index: int) -> None:
        self._index = index
        self._newest: Frame | Exception | None = None
        self._arrived = threading.Condition()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(self._open(),), name="webcam", daemon=True)
        self._thread.start()

    def read(self, timeout_s: float) -> Frame | None:
        with self._arrived:
            self._arrived.wait_for(lambda: self._newest, timeout_s)
            newest, self._newest = self._newest, None
        if isinstance(newest, Exception):
            raise newest
        return newest

    def describe(self) -> dict[str, Any]:
        return {"name": f"webcam:{self._index}"}

    def close(self) -> None:
        self._closing.set()
        self._thread.join(timeout=2)

    def _open(self) -> cv2.VideoCapture:
        # Its warnings would bury our messages.
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        capture = cv2.VideoCapture(self._index)
        # Uncompressed, USB 2 carries this size at only 10 frames a second.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE_PX[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE_PX[1])
        if not capture.grab():
            capture.release()
            raise GazeletError(why_not_open(self._index))
        return capture

    def _run(self, capture: cv2.VideoCapture | None) -> None:
        while not self._closing.is_set():
            try:
                capture = capture or self._open()
                self._offer(self._take(capture))
            except (GazeletError, cv2.error) as error:
                self._offer(error)
                if capture:
                    capture.release()
                capture = None
                self._closing.wait(REOPEN_S)
        if capture:
            capture.release()

    def _take(self, capture: cv2.VideoCapture) -> Frame:
        grabbed = capture.grab()
        arrived_ns = time.perf_counter_ns()
        decoded, picture = capture.retrieve() if grabbed else (False, None)
        if not decoded or picture is None:
            raise GazeletError(f"Webcam {self._index} has stopped giving pictures. Check its cable.")
        # Linux stamps each frame on the same clock as ours; other systems give something else.
        driver_ns = round(capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
        captured_ns = driver_ns if 0 <= arrived_ns - driver_ns < MAX_DRIVER_DELAY_NS else arrived_ns
        return BgrFrame(picture.astype("u1", copy=False), captured_ns)

    def _offer(self, newest: Frame | Exception) -> None:
        with self._arrived:
            self._newest = newest
            self._arrived.notify()


def why_not_open(index: int, devices: Path = Path("/dev")) -> str:
    if sys.platform != "linux":
        return (
            f"Webcam {index} is missing, in use or forbidden. Close other programs that use it, "
            "and allow this terminal to use the camera in the system's privacy settings."
        )
    node = devices / f"video{index}"
    if not node.exists():
        others = ", ".join(f"webcam:{path.name[5:]}" for path in sorted(devices.glob("video[0-9]*")))
        return f"There is no webcam {index}. " + (f"Try {others}." if others else "Plug one in.")
    if not os.access(node, os.R_OK | os.W_OK):
        return f"You may not use {node}. Run `sudo usermod -aG video $USER`, then log in again."
    return f"Webcam {index} is busy or gives no pictures. Close other programs that use it, or try another."

"""Whole pictures from a device loop in this process. They never travel over a serial port."""

from collections import deque
from typing import cast

import cv2
import numpy as np

from gazelet.errors import GazeletError
from gazelet.link.transport import Transport
from gazelet.records.frames import Image
from gazelet.sources.local import LocalTransport
from gazelet_firmware.device.interfaces import Service
from gazelet_firmware.device.loop import Device
from gazelet_firmware.formats.reading import Reading
from gazelet_firmware.imaging.frame import Frame

JPEG_QUALITY = 95
MAX_WAITING = 120


class PictureTap(Service):
    def __init__(self, device: Device) -> None:
        self.focal_px: float | None = None
        self._device = device
        self._waiting: deque[tuple[int, Image]] = deque(maxlen=MAX_WAITING)

    @classmethod
    def on(cls, transport: Transport) -> "PictureTap":
        if not isinstance(transport, LocalTransport):
            raise GazeletError("A device sends no whole pictures. Leave out --pictures, or use a webcam.")
        tap = cls(transport.device)
        transport.device.add(tap)
        return tap

    def on_reading(self, reading: Reading, frame: Frame | None) -> None:
        if frame:
            frame.ensure_grey(0, 0, frame.width, frame.height)
            rows = np.frombuffer(cast(bytes, frame.pixels), np.uint8).reshape(-1, frame.stride)
            self._waiting.append((self._device.sequence, rows[: frame.height, : frame.width].copy()))
            self.focal_px = frame.optics.focal_px if frame.optics else None

    def take(self, sequence: int) -> bytes | None:
        """This frame as a JPEG, if it is still here. Earlier ones are dropped."""
        while self._waiting and self._waiting[0][0] <= sequence:
            number, picture = self._waiting.popleft()
            if number == sequence:
                return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
        return None

"""OpenCV's colour pictures as frames."""

import cv2
import numpy as np

from gazelet.records.frames import Image, to_frame
from gazelet_firmware.imaging.frame import Frame


class BgrFrame(Frame):
    """Converts to grey only the parts that are read: all would cost more than tracking."""

    def __init__(self, bgr: Image, captured_ns: int) -> None:
        self.bgr = bgr
        self.grey = np.empty(bgr.shape[:2], np.uint8)
        blank = to_frame(self.grey, captured_ns)
        super().__init__(blank.pixels, blank.width, blank.height, blank.stride, captured_ns)
        self.rgb = bgr[..., ::-1]
        self.all_grey = False

    def ensure_grey(self, left: int, top: int, right: int, bottom: int) -> None:
        if not self.all_grey:
            part = _span(top, bottom, self.height), _span(left, right, self.width)
            grey = self.grey[part]
            cv2.cvtColor(self.bgr[part], cv2.COLOR_BGR2GRAY, grey)
            self.all_grey = grey.size == self.grey.size


def _span(start: int, end: int, size: int) -> slice:
    """Sampling beyond an edge reads the two pixels just inside it."""
    start = max(0, min(start, size - 2))
    return slice(start, max(end, start + 2))

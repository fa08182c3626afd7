"""numpy pictures as frames for the tracker."""

import cv2
import numpy as np
from numpy.typing import NDArray

from gazelet.errors import GazeletError
from gazelet_firmware.frame import Frame, Optics

Image = NDArray[np.uint8]
MAX_SIDE_PX = 8192


class ColourFrame(Frame):
    """Converting a whole picture to grey would cost more than tracking it."""

    def __init__(self, rgb: Image, captured_ns: int, optics: Optics | None) -> None:
        height, width, _ = rgb.shape
        self.rgb = rgb
        self._grey = np.empty((height, width), np.uint8)
        super().__init__(self._grey.reshape(-1), width, height, width, captured_ns, optics)

    def develop(self, left: int, top: int, right: int, bottom: int) -> None:
        box = np.s_[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
        grey = self._grey[box]
        if grey.size:
            cv2.cvtColor(self.rgb[box], cv2.COLOR_RGB2GRAY, dst=grey)


def to_frame(image: Image, captured_ns: int, focal_px: float | None = None) -> Frame:
    """Wrap a uint8 grey (H, W) or RGB (H, W, 3) picture."""
    image = np.asarray(image)
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (3,)):
        raise GazeletError(
            f"The picture is {image.dtype} with shape {image.shape}. "
            "Pass a uint8 array, grey (H, W) or RGB (H, W, 3)."
        )
    height, width = image.shape[:2]
    if width > MAX_SIDE_PX or height > MAX_SIDE_PX:
        raise GazeletError(f"The picture is {width} x {height} px. Scale it to at most {MAX_SIDE_PX} a side.")
    optics = Optics(focal_px, (width - 1) / 2, (height - 1) / 2) if focal_px else None
    if image.ndim == 3:
        return ColourFrame(image, captured_ns, optics)
    return Frame(np.ascontiguousarray(image).reshape(-1), width, height, width, captured_ns, optics)

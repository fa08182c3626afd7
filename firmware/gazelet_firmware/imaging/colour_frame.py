"""A colour picture as a frame. Needs numpy."""

import numpy as np
from numpy.typing import NDArray

from ..kernels.luma import luma
from .frame import Frame, Optics


class ColourFrame(Frame):
    """Turning a whole picture grey would cost as much as tracking it, so only what is read is converted."""

    def __init__(self, rgb: NDArray[np.uint8], captured_ns: int, optics: Optics | None) -> None:
        height, width, _ = rgb.shape
        super().__init__(np.empty(height * width, np.uint8), width, height, width, captured_ns, optics)
        self.rgb = rgb
        self.all_grey = False
        self._done = (0, 0, 0, 0)  # the last box

    def ensure_grey(self, left: int, top: int, right: int, bottom: int) -> None:
        done = self._done
        if self.all_grey or (done[0] <= left and done[1] <= top and right <= done[2] and bottom <= done[3]):
            return
        self._done = (left, top, right, bottom)
        self.all_grey = luma(self.rgb, self.pixels, self.width, self.height, left, top, right, bottom) > 0

"""A colour picture as a frame. Needs numpy."""

import numpy as np
from numpy.typing import NDArray

from .frame import Frame, Optics
from .kernels.luma import luma


class ColourFrame(Frame):
    """Turning a whole picture grey would cost as much as tracking it, so only what is read is converted."""

    def __init__(self, rgb: NDArray[np.uint8], captured_ns: int, optics: Optics | None) -> None:
        height, width, _ = rgb.shape
        super().__init__(np.empty(height * width, np.uint8), width, height, width, captured_ns, optics)
        self.rgb = rgb
        self.developed = False

    def develop(self, left: int, top: int, right: int, bottom: int) -> None:
        if not self.developed:
            self.developed = bool(
                luma(self.rgb, self.pixels, self.width, self.height, left, top, right, bottom)
            )

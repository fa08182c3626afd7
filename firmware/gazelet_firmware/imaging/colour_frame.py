"""A colour picture as a frame. Needs numpy."""

import numpy as np
from numpy.typing import NDArray

from .frame import BGR, ORDER, Frame, Optics
from .luma import ensure_grey


class ColourFrame(Frame):
    """Turning a whole picture grey would cost as much as tracking it, so only what is read is converted."""

    def __init__(
        self, picture: NDArray[np.uint8], order: int, captured_ns: int, optics: Optics | None
    ) -> None:
        height, width, _ = picture.shape
        # Kernels get at a memoryview's bytes sooner than at an array's.
        super().__init__(np.empty(height * width, np.uint8).data, width, height, width, captured_ns, optics)
        self.colours, self.layout[ORDER] = picture.data, order
        self.rgb = picture[..., ::-1] if order == BGR else picture

    def ensure_grey(self, left: int, top: int, right: int, bottom: int) -> None:
        ensure_grey(self.pixels, self.colours, self.layout, left, top, right, bottom)

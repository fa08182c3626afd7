"""A small upright picture cut from a frame."""

from .buffers import ZERO32, words
from .frame import Frame
from .kernels.image import resample


class Patch:
    """`cut` centres it on a point, with rows along a given step and columns at right angles."""

    def __init__(self, columns: int, rows: int) -> None:
        self.columns = columns
        self.rows = rows
        self.pixels = bytearray(columns * rows)
        self.left = self.top = self.step_x = self.step_y = 0.0
        self._grid = words(6)

    def cut(self, frame: Frame, x: float, y: float, step_x: float, step_y: float, tall: float = 1.0) -> None:
        """`tall` is the step down as a multiple of the step along."""
        across, down = (self.columns - 1) / 2, tall * (self.rows - 1) / 2
        self.left = left = x - across * step_x + down * step_y
        self.top = top = y - across * step_y - down * step_x
        self.step_x, self.step_y = step_x, step_y
        grid = self._grid
        grid[0] = int(left * 16384) + ZERO32 + 32  # half of what the kernel's rounding drops
        grid[1] = int(top * 16384) + ZERO32 + 32
        grid[2] = round(step_x * 16384) + ZERO32
        grid[3] = round(step_y * 16384) + ZERO32
        grid[4] = ZERO32 - round(tall * step_y * 16384)
        grid[5] = round(tall * step_x * 16384) + ZERO32
        resample(
            frame.pixels, frame.width, frame.height, frame.stride, grid, self.pixels, self.columns, self.rows
        )

    def in_frame(self, column: float, row: float) -> "tuple[float, float]":
        """For a patch cut with square steps."""
        return (
            self.left + column * self.step_x - row * self.step_y,
            self.top + column * self.step_y + row * self.step_x,
        )

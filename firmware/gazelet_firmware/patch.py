"""Small upright pictures cut from a frame, and networks that steer them."""

import math
from array import array

from .buffers import ZERO32, halfwords, words
from .frame import Frame
from .kernels.network import home_in, resample
from .kernels.viper import compiled, ptr32
from .network import MAX_WIDTH
from .observation import PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_STEP_MM

_STEPS_A_MM = 16384 / PICTURE_STEP_MM
_TOE = 12  # grey levels; below them a logarithm would mostly stretch noise
_LOG_GAIN = 255 / math.log(1 + 255 / _TOE)
PLAIN_TONES = bytearray(min((step + 2) >> 2, 255) for step in range(1024))
LOG_TONES = bytearray(int(_LOG_GAIN * math.log(1 + step / 4 / _TOE) + 0.5) for step in range(1024))


def grey_of(log_tone: int) -> float:
    return _TOE * (math.exp(log_tone / _LOG_GAIN) - 1)


@compiled
def _lay_grid(
    grid: ptr32, x: float, y: float, step_x: float, step_y: float, tall: float, columns: int, rows: int
) -> None:
    across, down = (columns - 1) / 2, tall * (rows - 1) / 2
    zero = ZERO32 + 32  # half of what the kernel's rounding drops
    grid[0] = int((x - across * step_x + down * step_y) * 16384) + zero
    grid[1] = int((y - across * step_y - down * step_x) * 16384) + zero
    grid[2] = math.floor(step_x * 16384 + 0.5) + ZERO32
    grid[3] = math.floor(step_y * 16384 + 0.5) + ZERO32
    grid[4] = ZERO32 - math.floor(tall * step_y * 16384 + 0.5)
    grid[5] = math.floor(tall * step_x * 16384 + 0.5) + ZERO32


def _develop(
    frame: Frame, x: float, y: float, step_x: float, step_y: float, columns: float, rows: float
) -> None:
    half_x = (abs(step_x) * columns + abs(step_y) * rows) / 2 + 2
    half_y = (abs(step_y) * columns + abs(step_x) * rows) / 2 + 2
    frame.develop(int(x - half_x), int(y - half_y), int(x + half_x), int(y + half_y))


class Patch:
    def __init__(self, columns: int, rows: int, tones: bytearray = PLAIN_TONES) -> None:
        self.columns = columns
        self.rows = rows
        self.pixels = bytearray(columns * rows)
        self._tones = tones
        self._grid = words(6)

    def cut(self, frame: Frame, x: float, y: float, step_x: float, step_y: float, tall: float = 1.0) -> None:
        """Centre on x, y, with rows along a step. The step down is at right angles, and `tall` times it."""
        grid, columns, rows = self._grid, self.columns, self.rows
        if not frame.developed:
            _develop(frame, x, y, step_x, step_y, columns, rows * abs(tall))
        _lay_grid(grid, x, y, step_x, step_y, tall, columns, rows)
        resample(
            frame.pixels,
            frame.width,
            frame.height,
            frame.stride,
            grid,
            self._tones,
            self.pixels,
            columns,
            rows,
        )

    def in_frame(self, column: float, row: float) -> "tuple[float, float]":
        grid = self._grid
        x = grid[0] - ZERO32 - 32 + column * (grid[2] - ZERO32) + row * (grid[4] - ZERO32)
        y = grid[1] - ZERO32 - 32 + column * (grid[3] - ZERO32) + row * (grid[5] - ZERO32)
        return x / 16384, y / 16384


class Seeker:
    """A patch and a network whose first two outputs say which way, in samples, the patch should move."""

    def __init__(
        self, columns: int, rows: int, program: "array[int]", tones: bytearray = PLAIN_TONES
    ) -> None:
        self.mean = 0  # of the last patch
        self.patch = bytearray(columns * rows)
        self._shape = array("H", [0, 0, 0, columns, rows])
        self._grid = words(6)
        self._sums = words(MAX_WIDTH)
        self._parts = (self._shape, self._grid, tones, program, self.patch, halfwords(MAX_WIDTH), self._sums)

    def look(self, frame: Frame, x: float, y: float, step_x: float, step_y: float) -> "tuple[float, float]":
        """Where one move takes the patch's centre."""
        grid, shape = self._grid, self._shape
        if not frame.developed:
            _develop(frame, x, y, step_x, step_y, shape[3], shape[4])
        shape[0], shape[1], shape[2] = frame.width, frame.height, frame.stride
        _lay_grid(grid, x, y, step_x, step_y, 1.0, shape[3], shape[4])
        left, top = grid[0], grid[1]
        self.mean = home_in(frame.pixels, *self._parts, 1, 0)
        return x + (grid[0] - left) / 16384, y + (grid[1] - top) / 16384

    def output(self, index: int) -> float:
        return (self._sums[index] - ZERO32) / 65536


class PictureSeeker(Seeker):
    """Searches an eye's picture, upright and at a fixed step. Places are mm from the picture's centre."""

    def __init__(self, columns: int, rows: int, step: float, program: "array[int]") -> None:
        super().__init__(columns, rows, program)
        shape, grid = self._shape, self._grid
        shape[0], shape[1], shape[2] = PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_COLUMNS
        _lay_grid(grid, (PICTURE_COLUMNS - 1) / 2, (PICTURE_ROWS - 1) / 2, step, 0.0, 1.0, columns, rows)
        self._left, self._top = grid[0], grid[1]

    def seek(
        self, picture: bytearray, x: float, y: float, rounds: int, settled: int
    ) -> "tuple[float, float]":
        """Where the patch's centre ends after `rounds` moves, or after one under `settled` (Q16 samples)."""
        grid = self._grid
        grid[0], grid[1] = self._left + int(x * _STEPS_A_MM), self._top + int(y * _STEPS_A_MM)
        home_in(picture, *self._parts, rounds, settled)
        return (grid[0] - self._left) / _STEPS_A_MM, (grid[1] - self._top) / _STEPS_A_MM

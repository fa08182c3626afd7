"""Upright patches resampled from a frame, and the regressor that moves one onto a landmark."""

import math
from array import array

from ..formats.quantized_network import MAX_WIDTH
from ..kernels import inference
from ..kernels.buffers import ZERO32, halfwords, words
from ..kernels.inference import ALONG_X, ALONG_Y, DOWN_X, DOWN_Y, GRID_X, GRID_Y, refine_landmark, resample
from ..kernels.viper import compiled, ptr8, ptr16, ptr32
from .frame import HEIGHT, STRIDE, WIDTH, Frame
from .luma import ensure_grey

_TOE = 12  # grey levels; below them a logarithm would mostly stretch noise
_LOG_GAIN = 255 / math.log(1 + 255 / _TOE)


def log_lut(toe: int) -> bytearray:
    gain = 255 / math.log(1 + 255 / toe)
    return bytearray(min(int(gain * math.log(1 + step / 4 / toe) + 0.5), 255) for step in range(1024))


LINEAR_LUT = bytearray(min((step + 2) >> 2, 255) for step in range(1024))
LOG_LUT = log_lut(_TOE)


def grey_of(log_intensity: int) -> float:
    return _TOE * (math.exp(log_intensity / _LOG_GAIN) - 1)


@compiled
def lay_grid(
    grid: ptr32, x: float, y: float, step_x: float, step_y: float, tall: float, columns: int, rows: int
) -> "tuple[int, int, int, int]":
    """Returns the box of pixels that the samples will read."""
    across, down = (columns - 1) / 2, tall * (rows - 1) / 2
    zero = ZERO32 + 32  # half of what the kernel's rounding drops
    grid[GRID_X] = int((x - across * step_x + down * step_y) * 16384) + zero
    grid[GRID_Y] = int((y - across * step_y - down * step_x) * 16384) + zero
    grid[ALONG_X] = math.floor(step_x * 16384 + 0.5) + ZERO32
    grid[ALONG_Y] = math.floor(step_y * 16384 + 0.5) + ZERO32
    grid[DOWN_X] = ZERO32 - math.floor(tall * step_y * 16384 + 0.5)
    grid[DOWN_Y] = math.floor(tall * step_x * 16384 + 0.5) + ZERO32
    half_x, half_y = abs(across * step_x) + abs(down * step_y), abs(across * step_y) + abs(down * step_x)
    return int(x - half_x - 1), int(y - half_y - 1), int(x + half_x + 3), int(y + half_y + 3)


@compiled
def cut_patch(
    pixels: ptr8,
    colours: ptr8,
    layout: ptr32,
    x: float,
    y: float,
    step_x: float,
    step_y: float,
    tall: float,
    grid: ptr32,
    lut: ptr8,
    patch: ptr8,
    columns: int,
    rows: int,
    scratch: ptr32,
) -> None:
    left, top, right, bottom = lay_grid(grid, x, y, step_x, step_y, tall, columns, rows)
    ensure_grey(pixels, colours, layout, left, top, right, bottom)
    resample(pixels, layout[WIDTH], layout[HEIGHT], layout[STRIDE], grid, lut, patch, columns, rows, scratch)


@compiled
def grid_point(grid: ptr32, column: float, row: float) -> "tuple[float, float]":
    """Where a place in a patch is in the frame."""
    x = grid[GRID_X] - ZERO32 - 32 + column * (grid[ALONG_X] - ZERO32) + row * (grid[DOWN_X] - ZERO32)
    y = grid[GRID_Y] - ZERO32 - 32 + column * (grid[ALONG_Y] - ZERO32) + row * (grid[DOWN_Y] - ZERO32)
    return x / 16384, y / 16384


class Patch:
    """`parts` are the last arguments of `cut_patch`, for a kernel that cuts the patch itself."""

    def __init__(self, columns: int, rows: int, lut: bytearray = LINEAR_LUT) -> None:
        self.columns = columns
        self.rows = rows
        self.pixels = bytearray(columns * rows)
        self._grid = words(6)
        self.parts = (self._grid, lut, self.pixels, columns, rows, words(2 * columns * rows))

    def cut(self, frame: Frame, x: float, y: float, step_x: float, step_y: float, tall: float = 1.0) -> None:
        """Centre on x, y, with rows along a step. The step down is at right angles, and `tall` times it."""
        cut_patch(frame.pixels, frame.colours, frame.layout, x, y, step_x, step_y, tall, *self.parts)

    def in_frame(self, column: float, row: float) -> "tuple[float, float]":
        return grid_point(self._grid, column, row)


@compiled
def regress(
    pixels: ptr8,
    colours: ptr8,
    layout: ptr32,
    x: float,
    y: float,
    step_x: float,
    step_y: float,
    shape: ptr16,
    grid: ptr32,
    lut: ptr8,
    network: ptr16,
    patch: ptr8,
    values: ptr16,
    sums: ptr32,
) -> "tuple[float, float, int]":
    """Where one move takes the patch's centre, and the patch's mean."""
    left, top, right, bottom = lay_grid(
        grid, x, y, step_x, step_y, 1.0, shape[inference.COLUMNS], shape[inference.ROWS]
    )
    ensure_grey(pixels, colours, layout, left, top, right, bottom)
    shape[inference.WIDTH], shape[inference.HEIGHT] = layout[WIDTH], layout[HEIGHT]
    shape[inference.STRIDE] = layout[STRIDE]
    left, top = grid[GRID_X], grid[GRID_Y]
    mean = refine_landmark(pixels, shape, grid, lut, network, patch, values, sums, 1, 0)
    return x + (grid[GRID_X] - left) / 16384, y + (grid[GRID_Y] - top) / 16384, mean


class LandmarkRegressor:
    """A patch and a network whose first two outputs say which way, in samples, the patch should move."""

    def __init__(self, columns: int, rows: int, network: "array[int]", lut: bytearray = LINEAR_LUT) -> None:
        self.mean = 0  # of the last patch
        self.patch = bytearray(columns * rows)
        self.sums = words(max(MAX_WIDTH, 2 * columns * rows))
        shape, values = array("H", [0, 0, 0, columns, rows]), halfwords(MAX_WIDTH)
        self.parts = (shape, words(6), lut, network, self.patch, values, self.sums)  # for `regress`

    def step(self, frame: Frame, x: float, y: float, step_x: float, step_y: float) -> "tuple[float, float]":
        """Where one move takes the patch's centre."""
        x, y, self.mean = regress(
            frame.pixels, frame.colours, frame.layout, x, y, step_x, step_y, *self.parts
        )
        return x, y

    def output(self, index: int) -> float:
        return (self.sums[index] - ZERO32) / 65536

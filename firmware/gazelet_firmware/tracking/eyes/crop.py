"""An eye's crop, by bilinear resampling after a binomial blur that stops glints and lashes aliasing."""

import math

from ...formats.observation import CROP_COLUMNS, CROP_ROWS, CROP_SIZE, CROP_STEP_MM
from ...imaging.frame import Frame
from ...imaging.patch import lay_grid, log_lut
from ...kernels import inference
from ...kernels.buffers import words
from ...kernels.filters import binomial_3x3
from ...kernels.inference import resample
from ...kernels.viper import compiled, ptr8, ptr32

NOTHING_WORN_MM = -100.0  # a `hidden_mm` that hides nothing
_LUT = log_lut(50)  # Nearly plain: more contrast in a dark iris would mostly be noise.
_BLUR = 0.5  # samples
_LANES = 16  # Loops over a multiple of this many pixels vectorise best.


@compiled
def _plan(
    grid: ptr32, x: float, y: float, step_x: float, step_y: float, width: int, height: int
) -> "tuple[int, int, int, int, int]":
    """The left, top, columns and rows of the box to blur, and the blur's gap."""
    step_x, step_y = CROP_STEP_MM * step_x, CROP_STEP_MM * step_y
    left, top, right, bottom = lay_grid(grid, x, y, step_x, step_y, 1.0, CROP_COLUMNS, CROP_ROWS)
    variance = max(_BLUR * _BLUR * (step_x * step_x + step_y * step_y) - 1 / 6, 0.0)  # Sampling blurs too.
    gap = int(math.sqrt(2 * variance) + 0.4)
    left, top = max(left - gap, 0), max(top, gap)
    columns = min((right + gap - left + _LANES - 1) // _LANES * _LANES, width - left)
    return left, top, columns, min(bottom, height - gap) - top, gap


@compiled
def _cut(
    pixels: ptr8,
    stride: int,
    left: int,
    top: int,
    columns: int,
    rows: int,
    gap: int,
    hidden_mm: float,
    crop: ptr8,
    down: ptr8,
    soft: ptr8,
    grid: ptr32,
    lut: ptr8,
    scratch: ptr32,
) -> None:
    binomial_3x3(pixels, stride, top * stride + left, columns, rows, gap, down, soft)
    grid[inference.GRID_X] -= left * 16384
    grid[inference.GRID_Y] -= top * 16384
    resample(soft, columns, rows, columns, grid, lut, crop, CROP_COLUMNS, CROP_ROWS, scratch)
    end = min(int(hidden_mm / CROP_STEP_MM + CROP_ROWS / 2), CROP_ROWS // 2) * CROP_COLUMNS
    if end > 0:
        total = 0
        for at in range(end, end + CROP_COLUMNS):
            total += crop[at]
        for at in range(end):
            crop[at] = total // CROP_COLUMNS


class EyeCropper:
    def __init__(self) -> None:
        self._grid = words(6)
        self._parts = (self._grid, _LUT, words(2 * CROP_SIZE))
        self._down = self._soft = bytearray(0)  # They grow with the eye.

    def cut(
        self,
        frame: Frame,
        x: float,
        y: float,
        step_x: float,
        step_y: float,
        hidden_mm: float,
        into: bytearray,
    ) -> bool:
        """A step is a millimetre. Down to `hidden_mm` below the centre, the row beneath is repeated flat.

        Fails in a frame too small to blur.
        """
        box = _plan(self._grid, x, y, step_x, step_y, frame.width, frame.height)
        left, top, columns, rows, gap = box
        if columns < 2 or rows < 2:
            return False
        size = columns * rows + 2 * gap
        if size > len(self._soft):
            self._down, self._soft = bytearray(size * 5 // 4), bytearray(size * 5 // 4)
        if not frame.all_grey:
            frame.ensure_grey(left, top - gap, left + columns, top + rows + gap)
        _cut(frame.pixels, frame.stride, *box, hidden_mm, into, self._down, self._soft, *self._parts)
        return True

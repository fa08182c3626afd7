"""An eye's crop, by bilinear resampling after a binomial blur that stops glints and lashes aliasing."""

import math

from ...formats.observation import CROP_COLUMNS, CROP_ROWS, CROP_SIZE, CROP_STEP_MM
from ...imaging.frame import HEIGHT, STRIDE, WIDTH, Frame
from ...imaging.luma import ensure_grey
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
def _cut(
    pixels: ptr8,
    colours: ptr8,
    layout: ptr32,
    x: float,
    y: float,
    step_x: float,
    step_y: float,
    hidden_mm: float,
    crop: ptr8,
    room: int,
    down: ptr8,
    soft: ptr8,
    grid: ptr32,
    lut: ptr8,
    scratch: ptr32,
) -> int:
    """Returns the room that `down` and `soft` need, and cuts if they have it. 0 is a frame too small."""
    step_x, step_y, stride = CROP_STEP_MM * step_x, CROP_STEP_MM * step_y, layout[STRIDE]
    left, top, right, bottom = lay_grid(grid, x, y, step_x, step_y, 1.0, CROP_COLUMNS, CROP_ROWS)
    variance = max(_BLUR * _BLUR * (step_x * step_x + step_y * step_y) - 1 / 6, 0.0)  # Sampling blurs too.
    gap = int(math.sqrt(2 * variance) + 0.4)
    left, top = max(left - gap, 0), max(top, gap)
    columns = min((right + gap - left + _LANES - 1) // _LANES * _LANES, layout[WIDTH] - left)
    rows = min(bottom, layout[HEIGHT] - gap) - top
    needed = columns * rows + 2 * gap if columns > 1 and rows > 1 else 0
    if not 0 < needed <= room:
        return needed
    ensure_grey(pixels, colours, layout, left, top - gap, left + columns, top + rows + gap)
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
    return needed


class EyeCropper:
    def __init__(self) -> None:
        self._make_room(0)

    def _make_room(self, room: int) -> None:
        """The blur's buffers grow with the eye."""
        self._room = room
        self._parts = (room, bytearray(room), bytearray(room), words(6), _LUT, words(2 * CROP_SIZE))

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
        while True:
            needed = _cut(
                frame.pixels, frame.colours, frame.layout, x, y, step_x, step_y, hidden_mm, into, *self._parts
            )
            if needed <= self._room:
                return needed > 0
            self._make_room(needed * 5 // 4)

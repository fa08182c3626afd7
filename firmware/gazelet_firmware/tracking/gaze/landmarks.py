"""One person's seekers, which find their iris and their socket in an eye's picture."""

from array import array

from ...formats.method_table import ANCHOR_PATCH, COARSE_PATCH, CORRELATION, IRIS_PATCH, LIDS_PATCH, RESIDUAL
from ...formats.observation import PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_SIZE, PICTURE_STEP_MM
from ...formats.quantized_network import MAX_WIDTH
from ...imaging.patch import PLAIN_TONES
from ...kernels.blobs import blur
from ...kernels.buffers import ZERO32, halfwords, words
from ...kernels.inference import home_in
from ...kernels.viper import Floats, compiled, ptr8, ptr16, ptr32
from . import eye_model as geometry
from .eye_model import IRIS, LIKENESSES, SHIFT, SOCKET

_STEPS_A_MM = 16384 / PICTURE_STEP_MM
_FARTHEST_MM = 20.0
_SETTLED = 4500  # a fifteenth of a sample, Q16
_NEAR_MM = 0.8  # Within this, the fine seeker needs no help from the coarse one.
LOOK_UNIT_PX = 64.0
BLUR_SCRATCH_SIZE = 2 * PICTURE_SIZE + 4 * PICTURE_COLUMNS


@compiled
def _start(shape: ptr16, grid: ptr32, columns: int, rows: int, step: float, x_mm: float, y_mm: float) -> None:
    """Centre a patch on a place in the picture."""
    shape[3], shape[4] = columns, rows
    grid[2] = grid[5] = ZERO32 + int(step * 16384)
    grid[3] = grid[4] = ZERO32
    for axis in range(2):
        mm = min(max(y_mm if axis else x_mm, -_FARTHEST_MM), _FARTHEST_MM)
        edge = (shape[axis] - 1) * 8192 - (shape[3 + axis] - 1) * (grid[2] - ZERO32) // 2
        grid[axis] = ZERO32 + 32 + edge + (int(mm * _STEPS_A_MM) if mm == mm else 0)


@compiled
def _place(shape: ptr16, grid: ptr32, axis: int) -> float:
    edge = (shape[axis] - 1) * 8192 - (shape[3 + axis] - 1) * (grid[2] - ZERO32) // 2
    return float(grid[axis] - ZERO32 - 32 - edge) / _STEPS_A_MM


@compiled
def _measure(
    picture: ptr8,
    eyes: Floats,
    at: int,
    coarse: ptr16,
    socket: ptr16,
    iris: ptr16,
    lids: ptr16,
    iris_patch: ptr8,
    patch: ptr8,
    soft: ptr8,
    across: ptr16,
    shape: ptr16,
    grid: ptr32,
    tones: ptr8,
    values: ptr16,
    sums: ptr32,
) -> None:
    _start(shape, grid, *IRIS_PATCH, 0.0, 0.0)
    home_in(picture, shape, grid, tones, iris, iris_patch, values, sums, 4, _SETTLED)
    eyes[at + IRIS], eyes[at + IRIS + 1] = _place(shape, grid, 0), _place(shape, grid, 1)
    eyes[at + LIKENESSES] = (sums[CORRELATION] - ZERO32) / 65536
    for i in range(4):
        eyes[at + geometry.LOOKS + i] = (sums[RESIDUAL + i] - ZERO32) / 65536 * LOOK_UNIT_PX

    # The other patches are coarser than the picture, and would catch its noise and lashes unblurred.
    blur(picture, PICTURE_COLUMNS, PICTURE_ROWS, across, soft)
    x = start_x = eyes[at + SOCKET]
    y = start_y = eyes[at + SOCKET + 1]
    shift_x = shift_y = 0.0
    for attempt in range(2):
        _start(shape, grid, *ANCHOR_PATCH, start_x, start_y)
        home_in(soft, shape, grid, tones, socket, patch, values, sums, 3, _SETTLED)
        shift_x, shift_y = _place(shape, grid, 0) - x, _place(shape, grid, 1) - y
        if attempt or abs(shift_x) + abs(shift_y) < _NEAR_MM:
            break
        _start(shape, grid, *COARSE_PATCH, x, y)
        home_in(soft, shape, grid, tones, coarse, patch, values, sums, 4, 5 * _SETTLED)
        start_x, start_y = _place(shape, grid, 0), _place(shape, grid, 1)
    eyes[at + SHIFT], eyes[at + SHIFT + 1] = shift_x, shift_y
    eyes[at + LIKENESSES + 1] = (sums[CORRELATION] - ZERO32) / 65536

    # Between the socket, its place by the pose and the iris, whose errors then average out.
    share = 1 - 0.5 / (1 + (shift_x * shift_x + shift_y * shift_y) ** 2)
    x = 0.65 * (x + share * shift_x) + 0.35 * eyes[at + IRIS]
    y = 0.65 * (y + share * shift_y) + 0.35 * eyes[at + IRIS + 1]
    _start(shape, grid, *LIDS_PATCH, x, y)
    home_in(soft, shape, grid, tones, lids, patch, values, sums, 1, 0)
    for i in range(4):
        eyes[at + geometry.LOOKS + i] += (sums[RESIDUAL + i] - ZERO32) / 65536 * LOOK_UNIT_PX


class EyeSeekers:
    def __init__(self) -> None:
        # Each starts with the patch that the last looks came from: the iris's, and the lids'.
        self.look_patches = (bytearray(MAX_WIDTH), bytearray(MAX_WIDTH))
        blurring = (bytearray(PICTURE_SIZE), halfwords(BLUR_SCRATCH_SIZE))
        shape = array("H", [PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_COLUMNS, 0, 0])
        seeking = (shape, words(6), PLAIN_TONES, halfwords(MAX_WIDTH), words(2 * MAX_WIDTH))
        self._parts = self.look_patches + blurring + seeking

    def measure(
        self, programs: "list[array[int]]", picture: bytearray, eyes: "array[float]", at: int
    ) -> None:
        """From an eye record's SOCKET, set its IRIS, SHIFT, LIKENESSES and RESIDUAL."""
        coarse, socket, iris, lids = programs
        _measure(picture, eyes, at, coarse, socket, iris, lids, *self._parts)

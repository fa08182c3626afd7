"""Iris and eye-anchor landmarks by supervised descent (Xiong and De la Torre 2013): x += R @ patch(x)."""

from array import array

from ...formats import eye_state
from ...formats.method_table import ANCHOR_PATCH, COARSE_PATCH, CORRELATION, IRIS_PATCH, LIDS_PATCH, RESIDUAL
from ...formats.observation import CROP_COLUMNS, CROP_ROWS, CROP_SIZE, CROP_STEP_MM
from ...formats.quantized_network import MAX_WIDTH
from ...imaging.patch import LINEAR_LUT
from ...kernels import inference
from ...kernels.buffers import ZERO32, halfwords, words
from ...kernels.filters import binomial_5x5
from ...kernels.inference import refine_landmark
from ...kernels.viper import Floats, compiled, ptr8, ptr16, ptr32

_STEPS_A_MM = 16384 / CROP_STEP_MM
_FARTHEST_MM = 20.0
_SETTLED = 4500  # a fifteenth of a sample, Q16
_NEAR_MM = 0.8  # Within this, the fine regressor needs no help from the coarse one.
RESIDUAL_UNIT_PX = 64.0
BLUR_SCRATCH_SIZE = 2 * CROP_SIZE + 4 * CROP_COLUMNS


@compiled
def _start(shape: ptr16, grid: ptr32, columns: int, rows: int, step: float, x_mm: float, y_mm: float) -> None:
    """Centre a patch on a place in the crop."""
    shape[inference.COLUMNS], shape[inference.ROWS] = columns, rows
    grid[inference.ALONG_X] = grid[inference.DOWN_Y] = ZERO32 + int(step * 16384)
    grid[inference.ALONG_Y] = grid[inference.DOWN_X] = ZERO32
    for axis in range(2):
        mm = min(max(y_mm if axis else x_mm, -_FARTHEST_MM), _FARTHEST_MM)
        edge = (shape[axis] - 1) * 8192 - (shape[inference.COLUMNS + axis] - 1) * (
            grid[inference.ALONG_X] - ZERO32
        ) // 2
        grid[axis] = ZERO32 + 32 + edge + (int(mm * _STEPS_A_MM) if mm == mm else 0)


@compiled
def _position(shape: ptr16, grid: ptr32, axis: int) -> float:
    edge = (shape[axis] - 1) * 8192 - (shape[inference.COLUMNS + axis] - 1) * (
        grid[inference.ALONG_X] - ZERO32
    ) // 2
    return float(grid[axis] - ZERO32 - 32 - edge) / _STEPS_A_MM


@compiled
def _measure(
    crop: ptr8,
    eyes: Floats,
    at: int,
    coarse: ptr16,
    anchor: ptr16,
    iris: ptr16,
    lids: ptr16,
    iris_patch: ptr8,
    patch: ptr8,
    soft: ptr8,
    across: ptr16,
    shape: ptr16,
    grid: ptr32,
    lut: ptr8,
    values: ptr16,
    sums: ptr32,
) -> None:
    _start(shape, grid, *IRIS_PATCH, 0.0, 0.0)
    refine_landmark(crop, shape, grid, lut, iris, iris_patch, values, sums, 4, _SETTLED)
    eyes[at + eye_state.IRIS_X], eyes[at + eye_state.IRIS_Y] = (
        _position(shape, grid, 0),
        _position(shape, grid, 1),
    )
    eyes[at + eye_state.IRIS_CORRELATION] = (sums[CORRELATION] - ZERO32) / 65536
    for i in range(4):
        eyes[at + eye_state.APPEARANCE_RESIDUAL + i] = (
            (sums[RESIDUAL + i] - ZERO32) / 65536 * RESIDUAL_UNIT_PX
        )

    # The other patches are coarser than the crop, and would catch its noise and lashes unblurred.
    binomial_5x5(crop, CROP_COLUMNS, CROP_ROWS, across, soft)
    x = start_x = eyes[at + eye_state.ANCHOR_X]
    y = start_y = eyes[at + eye_state.ANCHOR_Y]
    shift_x = shift_y = 0.0
    for attempt in range(2):
        _start(shape, grid, *ANCHOR_PATCH, start_x, start_y)
        refine_landmark(soft, shape, grid, lut, anchor, patch, values, sums, 3, _SETTLED)
        shift_x, shift_y = _position(shape, grid, 0) - x, _position(shape, grid, 1) - y
        if attempt or abs(shift_x) + abs(shift_y) < _NEAR_MM:
            break
        _start(shape, grid, *COARSE_PATCH, x, y)
        refine_landmark(soft, shape, grid, lut, coarse, patch, values, sums, 4, 5 * _SETTLED)
        start_x, start_y = _position(shape, grid, 0), _position(shape, grid, 1)
    eyes[at + eye_state.SHIFT_X], eyes[at + eye_state.SHIFT_Y] = shift_x, shift_y
    eyes[at + eye_state.ANCHOR_CORRELATION] = (sums[CORRELATION] - ZERO32) / 65536

    # Centre the lids patch on a mix of three estimates, whose errors then average out.
    share = 1 - 0.5 / (1 + (shift_x * shift_x + shift_y * shift_y) ** 2)
    x = 0.65 * (x + share * shift_x) + 0.35 * eyes[at + eye_state.IRIS_X]
    y = 0.65 * (y + share * shift_y) + 0.35 * eyes[at + eye_state.IRIS_Y]
    _start(shape, grid, *LIDS_PATCH, x, y)
    refine_landmark(soft, shape, grid, lut, lids, patch, values, sums, 1, 0)
    for i in range(4):
        eyes[at + eye_state.APPEARANCE_RESIDUAL + i] += (
            (sums[RESIDUAL + i] - ZERO32) / 65536 * RESIDUAL_UNIT_PX
        )


class EyeLandmarks:
    def __init__(self) -> None:
        # The last iris patch and lids patch, from which training fits the appearance residual.
        self.appearance_patches = (bytearray(MAX_WIDTH), bytearray(MAX_WIDTH))
        blurring = (bytearray(CROP_SIZE), halfwords(BLUR_SCRATCH_SIZE))
        shape = array("H", [CROP_COLUMNS, CROP_ROWS, CROP_COLUMNS, 0, 0])
        refining = (shape, words(6), LINEAR_LUT, halfwords(MAX_WIDTH), words(2 * MAX_WIDTH))
        self._parts = self.appearance_patches + blurring + refining

    def measure(
        self, networks: "tuple[array[int], ...]", crop: bytearray, eyes: "array[float]", at: int
    ) -> None:
        """From an eye record's ANCHOR, set its IRIS, SHIFT, correlations and APPEARANCE_RESIDUAL."""
        _measure(*((crop, eyes, at) + networks + self._parts))

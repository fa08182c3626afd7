"""The two convolutional networks that measure anyone's eye in any light. tools/eye_network trains them.

One finds the iris and the lids. The other registers the eye region to the person's template, as in deep
homography estimation (DeTone et al. 2016), and has learned to ignore light, lids, brows and rims.
"""

import math
from array import array

from ...formats import eye_networks as net
from ...formats import eye_state
from ...formats.eye_networks import IRIS_COLUMNS, IRIS_ROWS, TEMPLATE_COLUMNS, TEMPLATE_ROWS, TEMPLATE_SIZE
from ...formats.observation import CROP_COLUMNS, CROP_ROWS, CROP_STEP_MM
from ...kernels.buffers import ZERO32, halfwords, words
from ...kernels.convolution import ODD_LAYERS, cut_window, run_convnet, standardise
from ...kernels.viper import Floats, compiled, ptr8, ptr16, ptr32
from . import anchor_weights, iris_weights
from .asymmetry import side_preference

# Room for the widest layers' activations, quads and units.
MOST_VALUES, MOST_QUADS, MOST_UNITS = ODD_LAYERS + 7808, 256, 128
# Kernels only read these, so they need not be copied into a buffer that can be written.
_IRIS_WEIGHTS: "ptr8" = iris_weights.WEIGHTS  # type: ignore[assignment]
_ANCHOR_WEIGHTS: "ptr8" = anchor_weights.WEIGHTS  # type: ignore[assignment]
_FARTHEST_MM = 16.0
# The networks are most exact near their window's centre, so a longer move than this is measured again.
_IRIS_REACH_MM, _REGION_REACH_MM = 1.5, 0.9


@compiled
def _output(sums: ptr32, table: ptr32, divisors: int, index: int) -> float:
    return float(sums[index] - ZERO32) / float(table[divisors + index])


@compiled
def _cut(
    crop: ptr8, x: float, y: float, step: int, columns: int, rows: int, out: ptr8
) -> "tuple[float, float]":
    """The window nearest to a place, and its centre. A step of -1 mirrors it."""
    across = math.floor((x if abs(x) < _FARTHEST_MM else 0.0) / CROP_STEP_MM + 0.5)
    down = math.floor((y if abs(y) < _FARTHEST_MM else 0.0) / CROP_STEP_MM + 0.5)
    left = across + (CROP_COLUMNS - 1 - step * (columns - 1)) // 2
    cut_window(crop, CROP_COLUMNS, CROP_ROWS, left, down + (CROP_ROWS - rows) // 2, step, columns, rows, out)
    return across * CROP_STEP_MM, down * CROP_STEP_MM


@compiled
def _find_iris(
    crop: ptr8,
    eyes: Floats,
    at: int,
    table: ptr32,
    weights: ptr8,
    inputs: ptr8,
    window: ptr8,
    values: ptr16,
    starts: ptr16,
    offsets: ptr16,
    sums: ptr32,
) -> None:
    x = y = 0.0
    divisors = 0
    for _ in range(2):
        x, y = _cut(crop, x, y, 1, IRIS_COLUMNS, IRIS_ROWS, window)
        standardise(window, IRIS_COLUMNS * IRIS_ROWS, inputs, 0, 1)
        divisors = run_convnet(inputs, table, weights, values, starts, offsets, sums)
        move_x, move_y = (
            _output(sums, table, divisors, net.IRIS_X),
            _output(sums, table, divisors, net.IRIS_Y),
        )
        x, y = x + move_x, y + move_y
        if max(abs(move_x), abs(move_y)) < _IRIS_REACH_MM:
            break
    eyes[at + eye_state.IRIS_X], eyes[at + eye_state.IRIS_Y] = x, y
    eyes[at + eye_state.IRIS_ERROR] = math.exp(min(_output(sums, table, divisors, net.IRIS_LOG_ERROR), 3.0))
    eyes[at + eye_state.UPPER_LID] = _output(sums, table, divisors, net.UPPER_LID)
    eyes[at + eye_state.LOWER_LID] = _output(sums, table, divisors, net.LOWER_LID)
    eyes[at + eye_state.VISIBLE] = _output(sums, table, divisors, net.VISIBLE)


@compiled
def _find_region(
    crop: ptr8,
    side: int,
    eyes: Floats,
    at: int,
    inputs: ptr8,
    table: ptr32,
    weights: ptr8,
    window: ptr8,
    values: ptr16,
    starts: ptr16,
    offsets: ptr16,
    sums: ptr32,
) -> None:
    x, y, step, divisors = eyes[at + eye_state.REGION_X], eyes[at + eye_state.REGION_Y], 2 * side - 1, 0
    for _ in range(3):
        x, y = _cut(crop, x, y, step, TEMPLATE_COLUMNS, TEMPLATE_ROWS, window)
        standardise(window, TEMPLATE_SIZE, inputs, 0, 2)
        divisors = run_convnet(inputs, table, weights, values, starts, offsets, sums)
        move_x, move_y = (
            _output(sums, table, divisors, net.MOVE_X),
            _output(sums, table, divisors, net.MOVE_Y),
        )
        x, y = x + step * move_x, y + move_y
        if max(abs(move_x), abs(move_y)) < _REGION_REACH_MM:
            break
    eyes[at + eye_state.REGION_X], eyes[at + eye_state.REGION_Y] = x, y
    log_errors = _output(sums, table, divisors, net.LOG_ERROR_X) + _output(
        sums, table, divisors, net.LOG_ERROR_Y
    )
    eyes[at + eye_state.REGION_ERROR] = math.exp(min(log_errors / 2, 3.0))
    eyes[at + eye_state.MATCH] = _output(sums, table, divisors, net.MATCH)


class GeneralNetworks:
    """`templates` are the left eye's picture and then the right's, both as right eyes."""

    def __init__(self, templates: bytes = b"") -> None:
        scratch = (
            bytearray(TEMPLATE_SIZE),
            halfwords(MOST_VALUES),
            halfwords(4),
            halfwords(MOST_QUADS),
            words(4 * MOST_UNITS),
        )
        iris_inputs = bytearray(IRIS_COLUMNS * IRIS_ROWS)
        self._iris = (array("I", iris_weights.TABLE), _IRIS_WEIGHTS, iris_inputs) + scratch
        table, self._regions = array("I", anchor_weights.TABLE), []
        for start in range(0, len(templates), TEMPLATE_SIZE):
            inputs = bytearray(2 * TEMPLATE_SIZE)
            standardise(bytearray(templates[start : start + TEMPLATE_SIZE]), TEMPLATE_SIZE, inputs, 1, 2)
            self._regions.append((inputs, table, _ANCHOR_WEIGHTS) + scratch)

    def find_iris(self, crop: bytearray, eyes: Floats, at: int) -> None:
        """Set an eye record's IRIS, IRIS_ERROR, lids and VISIBLE."""
        _find_iris(crop, eyes, at, *self._iris)

    def find_region(self, crop: bytearray, side: int, eyes: Floats, at: int) -> None:
        """From a guess in an eye record's REGION, set its REGION, REGION_ERROR and MATCH."""
        _find_region(crop, side, eyes, at, *self._regions[side])

    def side_preference(self, side: int) -> float:
        """Of that eye's last region: positive if it is more like its own template than the other eye's."""
        return side_preference(self._regions[side][0], self._regions[1 - side][0])

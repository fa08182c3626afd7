"""How observations of version 1 measured the eyes, and the inputs made from them.

A model is only right for the measurements that it was trained on, so stored profiles need these unchanged.
"""

import math

from ...formats.observation import EYE_SIZE, EYES, LOWER, UPPER, X, Y
from ...imaging.frame import Frame
from ...imaging.patch import Patch
from ...kernels import paper_pupil
from ...kernels.buffers import halfwords
from ...kernels.viper import Floats
from ..strip.strip_pose import LOWER_LEFT, LOWER_RIGHT

_BELOW_MM, _WIDTH_MM, _HEIGHT_MM = 29.0, 35, 23
_STEP_MM = 0.5
_REACH = 9  # half the pupil's window, in steps


class EyeWindow:
    def __init__(self) -> None:
        self._window = Patch(2 * _WIDTH_MM + 2 * _REACH, 2 * _HEIGHT_MM + 2 * _REACH)
        self._inner = Patch(2 * _WIDTH_MM, 2 * _HEIGHT_MM)
        self._clean = bytearray(len(self._window.pixels))
        self._counts = halfwords(256)

    def measure(self, frame: Frame, x: float, y: float, step_x: float, step_y: float) -> "tuple[float, ...]":
        x, y = x - _BELOW_MM * step_y, y + _BELOW_MM * step_x
        step_x, step_y = _STEP_MM * step_x, _STEP_MM * step_y
        inner, window, clean = self._inner, self._window, self._clean
        inner.cut(frame, x, y, step_x, step_y)
        window.cut(frame, x, y, step_x, step_y)
        width, height = window.columns, window.rows
        row = paper_pupil.darkest_row(inner.pixels, inner.columns, inner.rows)
        column = paper_pupil.centre_of_mass(inner.pixels, inner.columns, row) + _REACH
        row += _REACH
        column = paper_pupil.darkest_column(window.pixels, width, column, row, _REACH)
        column = min(max(column, _REACH), width - 1 - _REACH)
        paper_pupil.median3(window.pixels, clean, width, height)
        # The darkest row is usually the lashes, at the top of the iris.
        row = min(row + _REACH // 2, height - 1 - _REACH)
        iris = paper_pupil.ranked_grey(
            clean, width, column, row, _REACH, (2 * _REACH + 1) ** 2 // 2, self._counts
        )
        top = paper_pupil.lid_row(clean, width, height, column, row, -1, iris + (iris >> 2) + 1)
        bottom = paper_pupil.lid_row(clean, width, height, column, row, 1, iris + (iris >> 2) + 1)
        row = (top + bottom + 1) // 2
        px = math.sqrt(step_x * step_x + step_y * step_y)
        return window.in_frame(column, row) + ((row - top) * px, (bottom - row) * px)


def classic_inputs(numbers: Floats, inputs: Floats) -> None:
    """The strip's ends, the pupils and the lids.

    The right end counts from the left, and a pupil from its usual place, which the first layer could undo.
    It keeps a pupil's few pixels of travel from drowning in the head's hundreds.
    """
    left_x, left_y = numbers[LOWER_LEFT], numbers[LOWER_LEFT + 1]
    span_x, span_y = numbers[LOWER_RIGHT] - left_x, numbers[LOWER_RIGHT + 1] - left_y
    inputs[0], inputs[1], inputs[2], inputs[3] = left_x, left_y, span_x, span_y
    for side in (0, 1):
        at, out = EYES + side * EYE_SIZE, 4 + 4 * side
        along, below = 0.725 if side else 0.275, 0.19
        inputs[out + X] = numbers[at + X] - left_x - along * span_x + below * span_y
        inputs[out + Y] = numbers[at + Y] - left_y - along * span_y - below * span_x
        inputs[out + UPPER], inputs[out + LOWER] = numbers[at + UPPER], numbers[at + LOWER]

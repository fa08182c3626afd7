"""The eyes and the twelve inputs as Piratla and Jayasumana (2002) published them.

Three things differ. The windows are 1/4 by 1/6 of the strip, since theirs lose the eyes of a turned
head. The pupil's window is 1/15 of it, reading their "1/300th" as 1/30th. And the eye detector may veto
an eye, though never move it, since their steps find a pupil in anything.
"""

import math
from array import array

from ...formats import observation
from ...formats.model import Model
from ...formats.observation import EYE_SIZE, EYES, LOWER, UPPER, Observation
from ...formats.parameters import INPUTS
from ...formats.reading import TRACKING
from ...imaging.frame import Frame
from ...imaging.patch import Patch, grey_of
from ...kernels import paper_pupil
from ...kernels.buffers import floats, halfwords
from ...kernels.viper import Floats
from ..eyes import detector
from ..eyes.iris_finder import HALF_SPACING_MM
from ..gaze.output_network import GazeNetwork
from ..stages import Gaze, GazeMapper
from ..strip.strip_pose import LOWER_LEFT, LOWER_RIGHT

WINDOW = BELOW_MM, WINDOW_WIDTH_MM, WINDOW_HEIGHT_MM = 29.0, 35, 23
_STEP_MM = 0.5
_VETO = 0.01  # An open eye that is less likely than this is none.
_REACH = 9  # half the pupil's window, in steps


class ClassicEyeFinder:
    """Stands in for an EyeFinder. It needs both eyes."""

    def __init__(self) -> None:
        self.crops: list[bytearray] = []
        self.shut = [False, False]
        self._window = Patch(2 * WINDOW_WIDTH_MM + 2 * _REACH, 2 * WINDOW_HEIGHT_MM + 2 * _REACH)
        self._inner = Patch(2 * WINDOW_WIDTH_MM, 2 * WINDOW_HEIGHT_MM)
        self._clean = bytearray(len(self._window.pixels))
        self._counts = halfwords(256)
        self._detector = detector.make_eye_detector()
        self._found: list[float] = []
        self._least = 0.0

    def reset(self) -> None:
        """Each frame stands alone."""

    def find(self, frame: Frame, x: float, y: float, step_x: float, step_y: float, eyes: str) -> bool:
        self._found = []
        least = 1.0
        for side in (0, 1):
            u = HALF_SPACING_MM if side else -HALF_SPACING_MM
            centre_x, centre_y = x + u * step_x - BELOW_MM * step_y, y + u * step_y + BELOW_MM * step_x
            eye = self._measure(frame, centre_x, centre_y, _STEP_MM * step_x, _STEP_MM * step_y)
            self._detector.step(frame, eye[observation.X], eye[observation.Y], step_x, step_y)
            self.shut[side] = detector.shut_logit(self._detector) > 1.0
            sure = 1 / (1 + math.exp(-max(detector.open_logit(self._detector), -30.0)))
            inside = 0 <= eye[observation.X] < frame.width and 0 <= eye[observation.Y] < frame.height
            least = min(least, sure if inside and not self.shut[side] else 0.0)
            self._found += list(eye) + [sure]
        self._least = least
        return least > _VETO

    def wearer_score(self) -> float:
        """As an EyeFinder's: both eyes make a wearer, and shut lids are better than nothing."""
        return 8.0 if self._least > _VETO else float(any(self.shut))

    def record(self, numbers: "array[float]", clear_mm: float) -> None:
        for index, value in enumerate(self._found):
            numbers[EYES + index] = value

    def brightness(self) -> float:
        return grey_of(self._detector.mean)

    def _measure(self, frame: Frame, x: float, y: float, step_x: float, step_y: float) -> "tuple[float, ...]":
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
        iris = paper_pupil.median_grey(clean, width, column, row, _REACH, self._counts)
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
        inputs[out] = numbers[at + observation.X] - left_x - along * span_x + below * span_y
        inputs[out + 1] = numbers[at + observation.Y] - left_y - along * span_y - below * span_x
        inputs[out + 2], inputs[out + 3] = numbers[at + UPPER], numbers[at + LOWER]


class ClassicMapper(GazeMapper):
    def __init__(self, model: Model) -> None:
        self._network = GazeNetwork(model)
        self._inputs = floats(INPUTS)

    def map(self, observation: Observation, head: "array[float]", time_ns: "int | None" = None) -> Gaze:
        classic_inputs(observation.numbers, self._inputs)
        return Gaze(head, TRACKING, *self._network.gaze(self._inputs))

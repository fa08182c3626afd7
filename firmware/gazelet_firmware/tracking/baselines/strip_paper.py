"""The eyes and the twelve inputs of Piratla and Jayasumana (2002). docs/internals/baselines.md compares them.

The eye detector may veto an eye, though never move it, since their steps find a pupil in anything.
"""

import math
from array import array

from ...formats import observation
from ...formats.model import Model
from ...formats.observation import EYE_SIZE, EYES, LOWER, UPPER, Observation, X, Y
from ...formats.parameters import INPUT_HIGHS, INPUT_LOWS, INPUTS, LIMITED_INPUTS, REMEASURED
from ...formats.reading import EYES_LOST, TRACKING
from ...formats.strip_dimensions import WIDTH_MM
from ...imaging.frame import Frame
from ...imaging.patch import grey_of
from ...kernels.buffers import floats
from ...kernels.viper import Floats
from ..eyes import detector
from ..eyes.iris_finder import HALF_SPACING_MM
from ..gaze.output_network import GazeNetwork
from ..stages import Gaze, GazeMapper
from ..strip.strip_pose import LOWER_LEFT, LOWER_RIGHT
from . import strip_paper_version_1, strip_paper_window

_VETO = 0.1  # An open eye that is less likely than this is none. A brow over a shut eye reaches 0.07.
_VERSION_1_VETO = 0.01  # Its window is less exact, so that real eyes score below 0.1.
_IRIS_MM = 6.0  # An iris that the frame cuts off would be placed too far inside it.
_BELOW_ENDS_MM = 25.0  # where a pupil usually is
# The inputs: the strip's four, then each eye's, which are laid out as in an observation.
STRIP_X, STRIP_Y, SCALE, ROLL, LEFT_EYE = range(5)
RIGHT_EYE = LEFT_EYE + LOWER + 1


class ClassicEyeFinder:
    """Stands in for an EyeFinder. It needs both eyes."""

    def __init__(self, version: int) -> None:
        self.crops: list[bytearray] = []
        self.shut = [False, False]
        self._window = strip_paper_version_1.EyeWindow() if version == 1 else strip_paper_window.EyeWindow()
        self._margin_mm = 0.0 if version == 1 else _IRIS_MM
        self._veto = _VERSION_1_VETO if version == 1 else _VETO
        self._detector = detector.make_eye_detector()
        self._found: list[float] = []
        self._least = 0.0

    def reset(self) -> None:
        """Each frame stands alone."""

    def find(self, frame: Frame, x: float, y: float, step_x: float, step_y: float, eyes: str) -> bool:
        self._found = []
        least, margin = 1.0, self._margin_mm * math.sqrt(step_x * step_x + step_y * step_y)
        for side in (0, 1):
            u = HALF_SPACING_MM if side else -HALF_SPACING_MM
            eye = self._window.measure(frame, x + u * step_x, y + u * step_y, step_x, step_y)
            pupil_x, pupil_y = eye[X], eye[Y]
            self._detector.step(frame, pupil_x, pupil_y, step_x, step_y)
            self.shut[side] = detector.shut_logit(self._detector) > 1.0
            sure = 1 / (1 + math.exp(-max(detector.open_logit(self._detector), -30.0)))
            inside = margin <= pupil_x < frame.width - margin and margin <= pupil_y < frame.height - margin
            least = min(least, sure if inside and not self.shut[side] else 0.0)
            self._found += list(eye) + [sure]
        self._least = least
        return least > self._veto

    def wearer_score(self) -> float:
        """As an EyeFinder's: both eyes make a wearer, and shut lids are better than nothing."""
        return 8.0 if self._least > self._veto else float(any(self.shut))

    def record(self, numbers: "array[float]", clear_mm: float) -> None:
        for index, value in enumerate(self._found):
            numbers[EYES + index] = value

    def brightness(self) -> float:
        return grey_of(self._detector.mean)


def observation_version(model: "Model | None") -> int:
    """Of the observations that this model was trained on, and that a new one will be."""
    return 1 if model and not model.params[REMEASURED] else observation.REMEASURED_VERSION


def classic_inputs(numbers: Floats, inputs: Floats) -> None:
    """The strip's ends, the pupils and the lids, rescaled so that the gaze is nearly linear in them.

    The ends become the strip's place in mm, its scale in mm a pixel, which grows as the distance, and its
    roll. The eyes are in mm from their usual places, times that scale: a turn goes further from further away.
    Two more follow the twelve, only to be checked: the right pupil's x and y less the left's.
    """
    left_x, left_y = numbers[LOWER_LEFT], numbers[LOWER_LEFT + 1]
    span_x, span_y = numbers[LOWER_RIGHT] - left_x, numbers[LOWER_RIGHT + 1] - left_y
    scale = WIDTH_MM / max(math.sqrt(span_x * span_x + span_y * span_y), 1.0)
    x, y, step_x, step_y = left_x + span_x / 2, left_y + span_y / 2, span_x / WIDTH_MM, span_y / WIDTH_MM
    inputs[STRIP_X] = (x - numbers[observation.CENTRE_X]) * scale
    inputs[STRIP_Y] = (y - numbers[observation.CENTRE_Y]) * scale
    inputs[SCALE], inputs[ROLL], gain = scale, step_y * scale, scale * scale
    for at, out, along in ((EYES, LEFT_EYE, -HALF_SPACING_MM), (EYES + EYE_SIZE, RIGHT_EYE, HALF_SPACING_MM)):
        inputs[out + X] = (numbers[at + X] - x - along * step_x + _BELOW_ENDS_MM * step_y) * gain
        inputs[out + Y] = (numbers[at + Y] - y - along * step_y - _BELOW_ENDS_MM * step_x) * gain
        inputs[out + UPPER], inputs[out + LOWER] = numbers[at + UPPER] * gain, numbers[at + LOWER] * gain
    for axis in (X, Y):
        inputs[INPUTS + axis] = inputs[RIGHT_EYE + axis] - inputs[LEFT_EYE + axis]


class ClassicMapper(GazeMapper):
    """A network says nothing of inputs unlike those that it was trained on, so they give no gaze."""

    def __init__(self, model: Model) -> None:
        self._network, self._params = GazeNetwork(model), model.params
        self._version = observation_version(model)
        self._inputs = floats(LIMITED_INPUTS)

    def map(self, observation: Observation, head: "array[float]", time_ns: "int | None" = None) -> Gaze:
        inputs, params = self._inputs, self._params
        if observation.version != self._version:
            return Gaze(head, EYES_LOST)
        if self._version == 1:
            strip_paper_version_1.classic_inputs(observation.numbers, inputs)
        else:
            classic_inputs(observation.numbers, inputs)
            for i in range(LIMITED_INPUTS):
                if not params[INPUT_LOWS + i] <= inputs[i] <= params[INPUT_HIGHS + i]:
                    return Gaze(head, EYES_LOST)
        return Gaze(head, TRACKING, *self._network.gaze(inputs))

"""From the two eyes' pictures to a point on the screen, through the 400-input network."""

from array import array

import numpy as np

from ....formats.method_table import EYE_TEMPLATE
from ....formats.model import Model
from ....formats.observation import Observation
from ....formats.parameters import OFFSET_X, OFFSET_Y
from ....formats.quantized_network import INPUT_BITS, MAX_WIDTH, OUTPUT_BITS, SIGMOID_TABLE, ZERO16
from ....formats.reading import EYES_LOST, TRACKING, Reading
from ....kernels.buffers import ZERO32
from ....kernels.inference import run_network
from .gaussian_code import UNITS, decode
from .patches import TONE_UNIT, Tones, equalised_patches
from .view import Grey

_INPUTS = ((np.arange(256) - 128) * ((1 << INPUT_BITS) // TONE_UNIT) + ZERO16).astype(np.uint16)


def read_template(program: "array[int]") -> Tones:
    columns, rows = EYE_TEMPLATE
    return np.array(program[-columns * rows :], np.float32).reshape(rows, columns) - np.float32(ZERO16)


class ClassicFaceMapper:
    misfit = 0.0  # The published method cannot tell.

    def __init__(self, model: Model) -> None:
        self._model = model
        self._templates = [read_template(program) for program in model.programs[1:]]
        self._values = np.zeros(MAX_WIDTH, np.uint16)
        self._sums = np.zeros(MAX_WIDTH, np.uint32)

    def map(self, observation: Observation, head: "array[float]", reading: Reading) -> None:
        if len(observation.pictures) != 2 or not (observation.has_eye(0) and observation.has_eye(1)):
            reading.state = EYES_LOST
            return
        reading.raw_x, reading.raw_y = self.gaze(self.patches(observation))
        reading.state = TRACKING

    def patches(self, observation: Observation) -> Grey:
        return equalised_patches(observation.pictures, self._templates)

    def gaze(self, patches: Grey) -> tuple[float, float]:
        model = self._model
        self._values[: len(patches)] = _INPUTS[patches]
        run_network(model.programs[0], self._values, SIGMOID_TABLE, self._sums)
        x, y = decode((self._sums[: 2 * UNITS].astype(float) - ZERO32) / (1 << OUTPUT_BITS)).tolist()
        return (
            x * model.screen_width_px + model.person[OFFSET_X],
            y * model.screen_height_px + model.person[OFFSET_Y],
        )

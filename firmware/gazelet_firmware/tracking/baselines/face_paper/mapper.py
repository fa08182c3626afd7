"""From the two eyes' pictures to a point on the screen, through the 400-input network."""

from array import array

import numpy as np

from ....formats.method_table import EYE_TEMPLATE
from ....formats.model import Model
from ....formats.observation import Observation
from ....formats.parameters import BASELINE_SIZE, EYE_BASELINES, OFFSET_X, OFFSET_Y, USUAL_IRIS
from ....formats.quantized_network import INPUT_BITS, MAX_WIDTH, OUTPUT_BITS, SIGMOID_TABLE, ZERO16
from ....formats.reading import EYES_LOST, TRACKING
from ....kernels.buffers import ZERO32
from ....kernels.inference import run_network
from ...stages import Gaze, GazeMapper
from .gaussian_code import UNITS, decode
from .patches import INTENSITY_UNIT, Intensities, equalised_patches, template_correlation
from .view import Grey

LEAST_CORRELATIONS = (EYE_BASELINES + USUAL_IRIS, EYE_BASELINES + BASELINE_SIZE + USUAL_IRIS)
_INPUTS = ((np.arange(256) - 128) * ((1 << INPUT_BITS) // INTENSITY_UNIT) + ZERO16).astype(np.uint16)


def read_template(network: "array[int]") -> Intensities:
    columns, rows = EYE_TEMPLATE
    return np.array(network[-columns * rows :], np.float32).reshape(rows, columns) - np.float32(ZERO16)


class ClassicFaceMapper(GazeMapper):
    def __init__(self, model: Model) -> None:
        self._model = model
        self._templates = [read_template(network) for network in model.networks[1:]]
        self._values = np.zeros(MAX_WIDTH, np.uint16)
        self._sums = np.zeros(MAX_WIDTH, np.uint32)

    def map(self, observation: Observation, head: "array[float]", time_ns: "int | None" = None) -> Gaze:
        if len(observation.crops) != 2 or not (observation.has_eye(0) and observation.has_eye(1)):
            return Gaze(head, EYES_LOST)
        # A network says nothing of pictures unlike those that it was trained on.
        for crop, template, least in zip(observation.crops, self._templates, LEAST_CORRELATIONS):
            if template_correlation(crop, template) < self._model.params[least]:
                return Gaze(head, EYES_LOST)
        return Gaze(head, TRACKING, *self.gaze(self.patches(observation)))

    def patches(self, observation: Observation) -> Grey:
        return equalised_patches(observation.crops, self._templates)

    def gaze(self, patches: Grey) -> tuple[float, float]:
        model = self._model
        self._values[: len(patches)] = _INPUTS[patches]
        run_network(model.networks[0], self._values, SIGMOID_TABLE, self._sums)
        x, y = decode((self._sums[: 2 * UNITS].astype(float) - ZERO32) / (1 << OUTPUT_BITS)).tolist()
        return (
            x * model.screen_width_px + model.params[OFFSET_X],
            y * model.screen_height_px + model.params[OFFSET_Y],
        )

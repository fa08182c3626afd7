"""Gaze from regressors that were trained on the calibration's own pictures: exact, but only in its light."""

from array import array

from ...formats import eye_state, parameters
from ...formats.eye_state import WEIGHT
from ...formats.model import Model
from ...formats.observation import Observation
from ...formats.reading import TRACKING, eyes_in_use
from ...kernels.buffers import floats
from ..stages import Gaze
from . import eye_model
from .landmarks import EyeLandmarks
from .network_inputs import CORRECTION, MODEL_GAZE, gather_inputs
from .validity import check_validity


class PersonalPath:
    def __init__(self, model: Model) -> None:
        self._params = model.params
        self._landmarks, self._networks = EyeLandmarks(), (model.networks[1:5], model.networks[5:])
        self._rows = float(model.screen_height_px)
        self._sides = [side for side in (0, 1) if eyes_in_use(model.eyes)[side]]
        self.inputs = floats(parameters.INPUTS)
        self.eyes = floats(2 * eye_state.SIZE)

    def map(self, observation: Observation, head: "array[float]") -> Gaze:
        """Also fills `inputs`, if there is gaze."""
        params, eyes, inputs, gaze = self._params, self.eyes, self.inputs, Gaze(head)
        eye_model.project_anchors(1, head, params, eyes)
        eyes[WEIGHT] = eyes[eye_state.SIZE + WEIGHT] = 0.0
        for side in self._sides:
            if observation.has_eye(side):
                at = side * eye_state.SIZE
                self._landmarks.measure(self._networks[side], observation.crops[side], eyes, at)
                eyes[at + WEIGHT] = 1.0
        gaze.state, gaze.drift_score, gaze.confidence = check_validity(
            observation.numbers, head, params, eyes, self._rows
        )
        if gaze.state == TRACKING:
            gather_inputs(1, head, eyes, params, inputs)
            gaze.x, gaze.y = (
                inputs[MODEL_GAZE] + inputs[CORRECTION],
                inputs[MODEL_GAZE + 1] + inputs[CORRECTION + 1],
            )
        return gaze

"""Gaze from regressors that were trained on the calibration's own pictures: exact, but only in its light."""

from array import array

from ...formats import eye_state, parameters
from ...formats.eye_state import WEIGHT
from ...formats.model import Model
from ...formats.observation import Observation
from ...formats.reading import NAN, TRACKING, eyes_in_use
from ...kernels.buffers import floats
from ...kernels.viper import Floats, compiled
from ..stages import Gaze
from . import eye_model
from .landmarks import EyeLandmarks
from .network_inputs import CORRECTION, MODEL_GAZE, gather_inputs
from .validity import check_validity


@compiled
def _conclude(
    seen: Floats, head: Floats, params: Floats, eyes: Floats, inputs: Floats, rows: float
) -> "tuple[int, float, float, float, float]":
    """A Gaze's state, x, y, drift score and confidence."""
    state, drift_score, correlation = check_validity(seen, head, params, eyes, rows)
    if state != TRACKING:
        return state, NAN, NAN, drift_score, correlation
    gather_inputs(1, head, eyes, params, inputs)
    x, y = inputs[MODEL_GAZE] + inputs[CORRECTION], inputs[MODEL_GAZE + 1] + inputs[CORRECTION + 1]
    return state, x, y, drift_score, correlation


class PersonalPath:
    def __init__(self, model: Model) -> None:
        self._params, self._landmarks = model.params, EyeLandmarks()
        self.inputs, self.eyes = floats(parameters.INPUTS), floats(2 * eye_state.SIZE)
        self._parts = (model.params, self.eyes, self.inputs, float(model.screen_height_px))
        networks = model.networks[1:5], model.networks[5:]
        self._sides = [
            (side, side * eye_state.SIZE, tuple(networks[side]))
            for side in (0, 1)
            if eyes_in_use(model.eyes)[side]
        ]

    def map(self, observation: Observation, head: "array[float]") -> Gaze:
        """Also fills `inputs`, if there is gaze."""
        eyes = self.eyes
        eye_model.project_anchors(1, head, self._params, eyes)
        for side, at, networks in self._sides:
            eyes[at + WEIGHT] = seen = observation.has_eye(side)
            if seen:
                self._landmarks.measure(networks, observation.crops[side], eyes, at)
        return Gaze(head, *_conclude(observation.numbers, head, *self._parts))

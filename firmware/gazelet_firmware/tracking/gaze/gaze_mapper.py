"""From an observation and a head's pose to a point on the screen, or to a reason why there is none."""

from array import array

from ...formats import eye_state, parameters
from ...formats.eye_state import WEIGHT
from ...formats.model import Model
from ...formats.observation import Observation
from ...formats.reading import TRACKING, eyes_in_use
from ...kernels.buffers import floats
from ..stages import Gaze, GazeMapper
from . import eye_model
from .landmarks import EyeLandmarks
from .network_inputs import gather_inputs
from .output_network import GazeNetwork
from .validity import check_validity


class Mapper(GazeMapper):
    def __init__(self, model: Model) -> None:
        self._params = model.params
        self._network = GazeNetwork(model)
        self._landmarks, self._networks = EyeLandmarks(), (model.networks[1:5], model.networks[5:])
        self._rows = float(model.screen_height_px)
        self._sides = [side for side in (0, 1) if eyes_in_use(model.eyes)[side]]
        self._inputs = floats(parameters.INPUTS)
        self.eyes = floats(2 * eye_state.SIZE)

    def eye_features(self, observation: Observation, head: "array[float]") -> "array[float]":
        """Two eye_state records, with the landmarks and appearance residuals of the eyes in use."""
        params, eyes = self._params, self.eyes
        eye_model.project_anchors(1, head, params, eyes)
        eyes[WEIGHT] = eyes[eye_state.SIZE + WEIGHT] = 0.0
        for side in self._sides:
            if observation.has_eye(side):
                at = side * eye_state.SIZE
                self._landmarks.measure(self._networks[side], observation.crops[side], eyes, at)
                eyes[at + WEIGHT] = 1.0
        return eyes

    def map(self, observation: Observation, head: "array[float]") -> Gaze:
        params, eyes, gaze = self._params, self.eye_features(observation, head), Gaze(head)
        gaze.state, gaze.drift_score, gaze.confidence = check_validity(
            observation.numbers, head, params, eyes, self._rows
        )
        if gaze.state == TRACKING:
            gather_inputs(1, head, eyes, params, self._inputs)
            gaze.x, gaze.y = self._network.gaze(self._inputs)
        return gaze

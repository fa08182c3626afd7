"""From an observation and a head's pose to a point on the screen, or to a reason why there is none."""

from ...formats import parameters as layout
from ...formats.model import Model
from ...formats.observation import Observation
from ...formats.reading import TRACKING, Reading, eyes_in_use
from ...kernels.buffers import floats
from . import eye_model as geometry
from .landmarks import EyeSeekers
from .network_inputs import gather_inputs
from .output_network import GazeNetwork
from .validity import appraise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array


class Mapper:
    """After `map`, `misfit` says how badly the frame fits the calibration: above 1 is too badly."""

    def __init__(self, model: Model) -> None:
        self._person = model.person
        self._network = GazeNetwork(model)
        self._seekers, self._programs = EyeSeekers(), (model.programs[1:5], model.programs[5:])
        self._rows = float(model.screen_height_px)
        self._sides = [side for side in (0, 1) if eyes_in_use(model.eyes)[side]]
        self._inputs = floats(layout.INPUTS)
        self.eyes = floats(2 * geometry.SIZE)
        self.misfit = 0.0

    def map(self, observation: Observation, head: "array[float]", reading: Reading) -> None:
        person, eyes = self._person, self.eyes
        geometry.place_sockets(1, head, person, eyes)
        eyes[geometry.TRUST] = eyes[geometry.SIZE + geometry.TRUST] = 0.0
        for side in self._sides:
            if observation.has_eye(side):
                at = side * geometry.SIZE
                self._seekers.measure(self._programs[side], observation.pictures[side], eyes, at)
                eyes[at + geometry.TRUST] = 1.0
        reading.state, self.misfit, likeness = appraise(observation.numbers, head, person, eyes, self._rows)
        if reading.state == TRACKING:
            gather_inputs(1, head, eyes, person, self._inputs)
            reading.raw_x, reading.raw_y = self._network.gaze(self._inputs)
            reading.confidence *= likeness

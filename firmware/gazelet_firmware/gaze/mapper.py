"""From an observation and a head's pose to a point on the screen, or to a reason why there is none."""

import math

from .. import head as pose
from .. import observation as seen
from .. import person as layout
from ..buffers import floats
from ..model import Model
from ..observation import Observation
from ..reading import BLINK, EYES_LOST, TRACKING, Reading
from ..strip.classic import classic_inputs
from . import geometry
from .geometry import GAZE, IRIS, SHIFT, SOCKET, TRUST
from .inputs import gather_inputs
from .network import GazeNetwork
from .seekers import EyeSeekers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

_FARTHEST_SOCKET_MM, _FARTHEST_SHIFT_MM, _FARTHEST_IRIS_MM = 16.0, 7.0, 3.0
_LEAST_LIKENESS = 0.55  # of the usual
_LID_DROP_MM, _PUPIL_MM = 1.3, 0.5  # A falling lid would otherwise pass for a glance down.
_RIGHT = geometry.SIZE  # where the right eye's record starts
_WIDEST_DISAGREEMENT = 0.2  # between the eyes, in radians
# Each of these alone makes a frame's misfit 1.
_SLIP_MM, _UNLIKENESS, _DISAGREEMENT = 1.5, 0.25, 0.08


class ClassicMapper:
    misfit = 0.0  # The published method cannot tell.

    def __init__(self, model: Model) -> None:
        self._network = GazeNetwork(model)
        self._inputs = floats(layout.INPUTS)

    def map(self, observation: Observation, head: "array[float]", reading: Reading) -> None:
        classic_inputs(observation.numbers, self._inputs)
        reading.raw_x, reading.raw_y = self._network.gaze(self._inputs)
        reading.state = TRACKING


class Mapper:
    """After `map`, `misfit` says how badly the frame fits the calibration: above 1 is too badly."""

    def __init__(self, model: Model) -> None:
        self._person = model.person
        self._network = GazeNetwork(model)
        self._seekers = [EyeSeekers(*model.programs[first : first + 3]) for first in (1, 4)]
        self._screen_height_px = model.screen_height_px
        self._sides = (0, 1) if model.eyes == "auto" else (0,) if model.eyes == "left" else (1,)
        self._inputs = floats(layout.INPUTS)
        self._looks = floats(8)
        self.eyes = floats(2 * geometry.SIZE)
        self.misfit = 0.0

    def map(self, observation: Observation, head: "array[float]", reading: Reading) -> None:
        person, eyes = self._person, self.eyes
        geometry.place_sockets(1, head, person, eyes)
        eyes[TRUST] = eyes[_RIGHT + TRUST] = 0.0
        for side in self._sides:
            if observation.has_eye(side):
                eyes[side * _RIGHT + TRUST] = self._measure(side, observation.pictures[side])
        reading.state, self.misfit = EYES_LOST, 2.0
        if not (eyes[TRUST] or eyes[_RIGHT + TRUST]):
            return
        geometry.aim_eyes(1, head, person, eyes)
        if self._lids_are_falling(observation.numbers):
            reading.state, self.misfit = BLINK, 0.0
            return

        left, right = eyes[TRUST], eyes[_RIGHT + TRUST]
        disagreement = 0.0
        if left and right:
            x, y = eyes[GAZE] - eyes[_RIGHT + GAZE], eyes[GAZE + 1] - eyes[_RIGHT + GAZE + 1]
            disagreement = math.sqrt(x * x + y * y) / max(
                person[layout.PX_PER_MM] * head[pose.ORIGIN + 2], 1.0
            )
            if not disagreement < _WIDEST_DISAGREEMENT:
                return
        x = left * eyes[SHIFT] + right * eyes[_RIGHT + SHIFT]
        y = left * eyes[SHIFT + 1] + right * eyes[_RIGHT + SHIFT + 1]
        slip_mm, likeness = math.sqrt(x * x + y * y) / (left + right), max(left, right)
        self.misfit = min(
            max(slip_mm / _SLIP_MM, (1 - likeness) / _UNLIKENESS, disagreement / _DISAGREEMENT), 2.0
        )

        gather_inputs(1, head, eyes, self._looks, person, self._inputs)
        reading.raw_x, reading.raw_y = self._network.gaze(self._inputs)
        reading.confidence *= min(likeness, 1.0)
        reading.state = TRACKING

    def _lids_are_falling(self, numbers: "array[float]") -> bool:
        """They reach the pupils, and are lower than this person's are for such a gaze."""
        px = math.sqrt(numbers[seen.STEP_X] ** 2 + numbers[seen.STEP_Y] ** 2)
        excess_mm = 0.0
        for side in self._sides:
            if self.eyes[side * _RIGHT + TRUST]:
                habits = layout.EYE_HABITS + side * layout.HABITS_SIZE
                gaze_px = min(max(self.eyes[side * _RIGHT + GAZE + 1], 0.0), self._screen_height_px)
                usual_mm = (
                    self._person[habits + layout.LID] + self._person[habits + layout.LID_SLOPE] * gaze_px
                )
                lid_mm = numbers[seen.EYES + side * seen.EYE_SIZE + seen.UPPER] / px
                excess_mm += lid_mm - min(usual_mm - _LID_DROP_MM, _PUPIL_MM)
        return excess_mm < 0

    def _measure(self, side: int, picture: bytearray) -> float:
        """The eye's likeness to the calibrated one, as a share of the usual, or 0 if it is not to be trusted."""
        eyes, at, seekers = self.eyes, side * geometry.SIZE, self._seekers[side]
        if not abs(eyes[at + SOCKET]) + abs(eyes[at + SOCKET + 1]) < _FARTHEST_SOCKET_MM:
            return 0.0
        iris, socket = seekers.measure(picture, eyes, at)
        habits = layout.EYE_HABITS + side * layout.HABITS_SIZE
        iris /= max(self._person[habits + layout.IRIS_LIKENESS], 0.1)
        socket /= max(self._person[habits + layout.SOCKET_LIKENESS], 0.1)
        if (
            min(iris, socket) < _LEAST_LIKENESS
            or max(abs(eyes[at + SHIFT]), abs(eyes[at + SHIFT + 1])) > _FARTHEST_SHIFT_MM
            or max(abs(eyes[at + IRIS]), abs(eyes[at + IRIS + 1])) > _FARTHEST_IRIS_MM
        ):
            return 0.0
        for index in range(4):
            self._looks[4 * side + index] = seekers.look(index)
        return (iris + socket) / 2

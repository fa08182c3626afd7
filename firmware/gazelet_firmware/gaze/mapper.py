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
from .geometry import GAZE, IRIS, SHIFT, SOCKET, TURN
from .inputs import gather_inputs
from .network import GazeNetwork
from .seekers import EyeSeekers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

_FARTHEST_SOCKET_MM, _FARTHEST_SHIFT_MM, _FARTHEST_IRIS_MM = 16.0, 7.0, 3.0
_LEAST_LIKENESS = 0.55  # of the usual
_LEAST_OPENING = 0.62  # of the usual for that gaze: a falling lid looks like a glance down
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
        self._sides = (0, 1) if model.eyes == "auto" else (0,) if model.eyes == "left" else (1,)
        self._inputs = floats(layout.INPUTS)
        self._looks = floats(8)
        self.eyes = floats(2 * geometry.SIZE)
        self.usable = floats(2)
        self.misfit = 0.0

    def map(self, observation: Observation, head: "array[float]", reading: Reading) -> None:
        person, eyes, usable, numbers = self._person, self.eyes, self.usable, observation.numbers
        geometry.place_sockets(1, head, person, eyes)
        usable[0] = usable[1] = 0.0
        for side in self._sides:
            if observation.has_eye(side):
                usable[side] = self._measure(side, observation.pictures[side])
        reading.state = EYES_LOST
        self.misfit = 2.0
        if not (usable[0] or usable[1]):
            return
        geometry.aim_eyes(1, head, person, eyes)
        px = math.sqrt(numbers[seen.STEP_X] ** 2 + numbers[seen.STEP_Y] ** 2)
        for side in self._sides:
            at, habits = seen.EYES + side * seen.EYE_SIZE, layout.EYE_HABITS + side * layout.HABITS_SIZE
            down = min(max(eyes[side * geometry.SIZE + TURN + 1], -0.5), 0.6)
            usual = person[habits + layout.OPENING] + person[habits + layout.OPENING_SLOPE] * down
            if (
                usable[side]
                and numbers[at + seen.UPPER] + numbers[at + seen.LOWER] < _LEAST_OPENING * usual * px
            ):
                usable[side], reading.state = 0.0, BLINK
        if not (usable[0] or usable[1]):
            self.misfit = 0.0
            return

        slip_x = slip_y = disagreement = 0.0
        if usable[0] and usable[1]:
            apart_x = eyes[GAZE] - eyes[geometry.SIZE + GAZE]
            apart_y = eyes[GAZE + 1] - eyes[geometry.SIZE + GAZE + 1]
            radian_px = person[layout.PX_PER_MM] * head[pose.ORIGIN + 2]
            disagreement = math.sqrt(apart_x * apart_x + apart_y * apart_y) / max(radian_px, 1.0)
            if not disagreement < _WIDEST_DISAGREEMENT:
                reading.state = EYES_LOST
                return
        count = (usable[0] > 0) + (usable[1] > 0)
        for side in self._sides:
            if usable[side]:
                slip_x += eyes[side * geometry.SIZE + SHIFT] / count
                slip_y += eyes[side * geometry.SIZE + SHIFT + 1] / count
        likeness = (usable[0] + usable[1]) / count
        slip = math.sqrt(slip_x * slip_x + slip_y * slip_y)
        self.misfit = min(
            max(slip / _SLIP_MM, (1 - likeness) / _UNLIKENESS, disagreement / _DISAGREEMENT), 2.0
        )

        gather_inputs(1, head, eyes, self._looks, usable, person, self._inputs)
        reading.raw_x, reading.raw_y = self._network.gaze(self._inputs)
        reading.confidence *= min(likeness, 1.0)
        reading.state = TRACKING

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

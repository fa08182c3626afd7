"""One frame in, one reading out. docs/internals/frame.md follows a frame through it."""

import math

from ..formats import head_pose as pose
from ..formats import observation as seen
from ..formats.model import Model
from ..formats.parameters import NOISE_PX, usual_person
from ..formats.reading import BLINK, NAN, OTHER_CAMERA, TRACKING, UNCALIBRATED, Reading
from ..imaging.frame import Frame
from ..kernels.buffers import floats
from .gaze.fixation_filter import Steadier
from .methods import make_mapper, make_observer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .stages import GazeMapper

# One lid can lead the other by this much. After it, one shut eye is a wink or a droop.
_BLINK_LAG_NS = 250_000_000
_DRIFT_MEMORY_S = 3.0


class Tracker:
    def __init__(self, method: str, model: "Model | None" = None) -> None:
        if model and model.method != method:
            raise ValueError(f"the model is for {model.method}, not {method}")
        self.method = method
        self.model = model
        self.eyes = "auto"
        self._observer = make_observer(method)
        self._mapper = make_mapper(model) if model else None
        if self._mapper:
            self._observer.misfit_of = self._misfit_of
        self._steadier = Steadier(model.person[NOISE_PX] if model else 1.0)
        self._head = floats(pose.SIZE)
        self._size = (0, 0)
        self._observed = self._drifted = False
        self._misfit, self._time_ns = 0.0, 0
        self._both_open_ns: int | None = None

    def reset(self) -> None:
        """The next frame has nothing to do with the last."""
        self._observer.reset()
        self._steadier.reset()
        self._both_open_ns = None

    def observation(self) -> bytes:
        """The last frame's, for training; empty if it showed no eye."""
        return self._observer.observation.to_bytes() if self._observed else b""

    def process(self, frame: Frame) -> Reading:
        reading = Reading(frame.captured_ns)
        if (frame.width, frame.height) != self._size:
            self._adopt_camera(frame)
        self._observer.observe(frame, self.eyes, reading)
        self._observed = reading.state == UNCALIBRATED
        if self._observed:
            self._describe(frame, reading)
        if self.model and not self._fits_camera:
            reading.state = OTHER_CAMERA
        elif self._observed and self._mapper:
            self._find_gaze(self._mapper, reading)
        if self._observed:  # A mapper may have refined the head.
            head = self._head
            x, y, z = head[pose.ORIGIN : pose.ORIGIN + 3]
            reading.distance_mm = math.sqrt(x * x + y * y + z * z)
            reading.yaw_deg, reading.pitch_deg = math.degrees(head[pose.YAW]), math.degrees(head[pose.PITCH])
            reading.roll_deg = math.degrees(math.atan2(head[3], head[0]))
        reading.drifted = self._drifted
        return reading

    def _adopt_camera(self, frame: Frame) -> None:
        self._size = size = (frame.width, frame.height)
        model = self.model
        self._fits_camera = False
        self._person = usual_person(frame.width, frame.height)
        if model and size == (model.frame_width, model.frame_height):
            self._fits_camera, self._person = True, model.person
        self.reset()

    def _describe(self, frame: Frame, reading: Reading) -> None:
        numbers, head = self._observer.observation.numbers, self._head
        numbers[seen.WIDTH], numbers[seen.HEIGHT] = frame.width, frame.height
        optics = frame.optics
        numbers[seen.FOCAL] = optics.focal_px if optics else 0.0
        numbers[seen.CENTRE_X] = optics.centre_x if optics else (frame.width - 1) / 2
        numbers[seen.CENTRE_Y] = optics.centre_y if optics else (frame.height - 1) / 2
        self._observer.place_head(numbers, self._person, head)
        x, y, upper, lower, left_sure = numbers[seen.EYES : seen.EYES + seen.EYE_SIZE]
        if left_sure:
            reading.left_x, reading.left_y, reading.left_upper, reading.left_lower = x, y, upper, lower
        x, y, upper, lower, right_sure = numbers[seen.EYES + seen.EYE_SIZE : seen.HEAD]
        if right_sure:
            reading.right_x, reading.right_y, reading.right_upper, reading.right_lower = x, y, upper, lower
        reading.confidence = (left_sure + right_sure) / ((left_sure > 0) + (right_sure > 0))

    def _misfit_of(self, frame: Frame) -> float:
        if not (self._mapper and self._fits_camera):
            return 0.0
        reading = Reading(frame.captured_ns)
        self._describe(frame, reading)
        self._mapper.map(self._observer.observation, self._head, reading)
        return self._mapper.misfit

    def _find_gaze(self, mapper: "GazeMapper", reading: Reading) -> None:
        time_ns = reading.captured_ns  # A board's single-precision floats could not hold a day in seconds.
        observation = self._observer.observation
        mapper.map(observation, self._head, reading)
        if not any(self._observer.shut):
            if observation.has_eye(0) and observation.has_eye(1):
                self._both_open_ns = time_ns
        elif self._both_open_ns is not None and 0 < time_ns - self._both_open_ns < _BLINK_LAG_NS:
            reading.state, reading.raw_x, reading.raw_y = BLINK, NAN, NAN
        if reading.state == TRACKING:
            reading.x, reading.y = self._steadier.steady(reading.raw_x, reading.raw_y, time_ns)
        else:
            reading.confidence = 0.0
        elapsed_s, self._time_ns = min(max((time_ns - self._time_ns) / 1e9, 0.0), 0.25), time_ns
        self._misfit += (mapper.misfit - self._misfit) * elapsed_s / _DRIFT_MEMORY_S
        self._drifted = self._misfit > (0.8 if self._drifted else 1.0)

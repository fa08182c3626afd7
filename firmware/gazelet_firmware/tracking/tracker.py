"""One frame in, one reading out. docs/internals/frame.md follows a frame through it."""

import math
from array import array

from ..formats.head_pose import ORIGIN_X, ORIGIN_Y, ORIGIN_Z, PITCH, XX, YAW, YX
from ..formats.model import Model
from ..formats.observation import CENTRE_X, CENTRE_Y, EYE_SIZE, EYES, FOCAL, HEAD, HEIGHT, WIDTH, Observation
from ..formats.parameters import NOISE_PX, default_parameters
from ..formats.reading import BLINK, OTHER_CAMERA, TRACKING, UNCALIBRATED, Reading
from ..imaging.frame import Frame
from ..kernels.viper import Floats, compiled
from .correction import Correction
from .gaze.fixation_filter import FixationFilter
from .methods import make_mapper, make_observer
from .stages import Gaze

# One lid can lead the other by this much. After it, one shut eye is a wink or a droop.
_BLINK_LAG_NS = 250_000_000
_DROOP_NS = 1_000_000_000  # So is an eye that shuts again within this.
_DRIFT_MEMORY_S = 3.0


class Tracker:
    def __init__(self, method: str, model: "Model | None" = None) -> None:
        if model and model.method != method:
            raise ValueError(f"the model is for {model.method}, not {method}")
        self.method = method
        self.model = model
        self.eyes = "auto"
        self.correction = Correction(model.screen_width_px, model.screen_height_px) if model else None
        self._observer = make_observer(method, model)
        self._mapper = make_mapper(model) if model else None
        self._filter = FixationFilter(model.params[NOISE_PX] if model else 1.0)
        self._size = (0, 0)
        self._observation: Observation | None = None
        self._drifted = False
        self._drift_score, self._time_ns = 0.0, 0
        self._both_open_ns: int | None = None
        self._shut_ns = -2 * _DROOP_NS

    def reset(self) -> None:
        """The next frame has nothing to do with the last."""
        self._observer.reset()
        self._filter.reset()
        if self._mapper:
            self._mapper.reset()
        if self.correction:
            self.correction.forget_gaze()
        self._both_open_ns = None

    def observation(self) -> bytes:
        """The last frame's, for training; empty if it showed no eye."""
        return self._observation.to_bytes() if self._observation else b""

    def process(self, frame: Frame) -> Reading:
        if (frame.width, frame.height) != self._size:
            self._adopt_camera(frame)
        detection = self._observer.observe(frame, self.eyes)
        while detection.candidates:
            scores = [self._candidate_score(frame, candidate) for candidate in detection.candidates]
            detection = self._observer.choose(frame, self.eyes, scores.index(min(scores)), min(scores))
        reading = Reading(frame.captured_ns)
        reading.outline, reading.windows = detection.outline, detection.windows
        reading.brightness = detection.brightness
        self._observation = observation = detection.observation
        if observation is None:
            reading.state = detection.reason
        else:
            head = self._head_pose(frame, observation)
            _report_eyes(observation.numbers, reading)
            if self._mapper and self._fits_camera:
                gaze = self._mapper.map(observation, head, frame.captured_ns)
                self._report_gaze(gaze, reading)
                head = gaze.head
                if gaze.state == TRACKING:
                    self._observer.note_pose(head)
            else:
                reading.state = UNCALIBRATED
            reading.distance_mm, reading.yaw_deg, reading.pitch_deg, reading.roll_deg = _describe_head(head)
        if self.model and not self._fits_camera and reading.state != BLINK:  # shut eyes can ask for help
            reading.state = OTHER_CAMERA
        reading.drifted = self._drifted
        return reading

    def _adopt_camera(self, frame: Frame) -> None:
        self._size = size = (frame.width, frame.height)
        model = self.model
        self._fits_camera = False
        self._params = default_parameters(frame.width, frame.height)
        if model and size == (model.frame_width, model.frame_height):
            self._fits_camera, self._params = True, model.params
        self.reset()

    def _head_pose(self, frame: Frame, observation: Observation) -> "array[float]":
        """Also notes the camera in the observation, so that training can find the same pose."""
        numbers, optics = observation.numbers, frame.optics
        numbers[WIDTH], numbers[HEIGHT] = self._size
        numbers[FOCAL] = optics.focal_px if optics else 0.0
        numbers[CENTRE_X] = optics.centre_x if optics else (frame.width - 1) / 2
        numbers[CENTRE_Y] = optics.centre_y if optics else (frame.height - 1) / 2
        return self._observer.head_pose(numbers, self._params)

    def _candidate_score(self, frame: Frame, candidate: "Observation | None") -> float:
        if candidate and self._mapper and self._fits_camera:
            return self._mapper.mismatch(candidate, self._head_pose(frame, candidate))
        return 0.0 if candidate else float("inf")

    def _report_gaze(self, gaze: Gaze, reading: Reading) -> None:
        time_ns = reading.captured_ns  # A board's single-precision floats could not hold a day in seconds.
        correction = self.correction
        assert correction
        reading.state = gaze.state
        if any(self._observer.shut):
            self._shut_ns = time_ns
            if self._both_open_ns is not None and 0 < time_ns - self._both_open_ns < _BLINK_LAG_NS:
                reading.state = BLINK
        elif abs(time_ns - self._shut_ns) > _DROOP_NS and not math.isnan(reading.left_x + reading.right_x):
            self._both_open_ns = time_ns
        if reading.state == TRACKING:
            reading.raw_x, reading.raw_y = x, y = correction.apply(
                gaze.x, gaze.y, time_ns, self._drift_score, gaze.error_px
            )
            reading.x, reading.y = self._filter.update(x, y, time_ns)
            reading.confidence *= gaze.confidence
        else:
            reading.confidence = 0.0
        elapsed_s, self._time_ns = (time_ns - self._time_ns) / 1e9, time_ns
        elapsed_s = 0.0 if elapsed_s < 0 else 0.25 if elapsed_s > 0.25 else elapsed_s
        self._drift_score += (gaze.drift_score - self._drift_score) * elapsed_s / _DRIFT_MEMORY_S
        self._drifted = self._drift_score > correction.drift_limit - 0.2 * self._drifted


def _report_eyes(numbers: "array[float]", reading: Reading) -> None:
    x, y, upper, lower, left = numbers[EYES : EYES + EYE_SIZE]
    if left:
        reading.left_x, reading.left_y, reading.left_upper, reading.left_lower = x, y, upper, lower
    x, y, upper, lower, right = numbers[EYES + EYE_SIZE : HEAD]
    if right:
        reading.right_x, reading.right_y, reading.right_upper, reading.right_lower = x, y, upper, lower
    reading.confidence = (left + right) / 2 if left and right else left + right


@compiled
def _describe_head(head: Floats) -> "tuple[float, float, float, float]":
    """Its distance, then its yaw, pitch and roll in degrees."""
    x, y, z, roll = head[ORIGIN_X], head[ORIGIN_Y], head[ORIGIN_Z], math.atan2(head[YX], head[XX])
    return (
        math.sqrt(x * x + y * y + z * z),
        math.degrees(head[YAW]),
        math.degrees(head[PITCH]),
        math.degrees(roll),
    )

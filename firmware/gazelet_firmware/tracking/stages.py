"""The tracker's stages and what each returns: frame -> observation -> head pose -> eye features -> gaze.

Observations, head poses and eye features are buffers that the stage reuses, so they last until its next call.
"""

from array import array

from ..formats.observation import Observation
from ..formats.reading import EYES_LOST, NAN, NO_HEAD
from ..imaging.frame import Frame


class Detection:
    """An `observation` or the `reason` why there is none, with a Reading's outline, windows and brightness.

    An observer that cannot tell who the user is gives `candidates` instead, and the tracker chooses.
    """

    observation: "Observation | None" = None
    reason = NO_HEAD
    candidates: "list[Observation | None] | None" = None  # None in the list: a face without usable eyes

    def __init__(
        self, outline: "tuple[float, ...]" = (), windows: "tuple[float, ...]" = (), brightness: float = NAN
    ) -> None:
        self.outline, self.windows, self.brightness = outline, windows, brightness


class Gaze:
    """Unfiltered screen pixels if `state` is TRACKING; any other state is the reason why there are none."""

    error_px = 0.0  # The expected error is 0 where a mapper cannot tell.

    def __init__(
        self,
        head: "array[float]",
        state: int = EYES_LOST,
        x: float = NAN,
        y: float = NAN,
        drift_score: float = 0.0,
        confidence: float = 1.0,
    ) -> None:
        self.head = head  # the pose that was used, which a mapper may have refined
        self.state, self.x, self.y = state, x, y
        self.confidence = confidence
        self.drift_score = drift_score  # how badly the frame fits the calibration: above 1 is too badly


class Observer:
    """Measures a frame, knowing nothing of the person in it. `shut` is the last frame's, by eye."""

    shut: "list[bool]"

    def reset(self) -> None:
        raise NotImplementedError

    def observe(self, frame: Frame, eyes: str) -> Detection:
        raise NotImplementedError

    def choose(self, frame: Frame, eyes: str, index: int, mismatch: float) -> Detection:
        """Go on with this one of the candidates that were just offered."""
        raise NotImplementedError

    def note_pose(self, head: "array[float]") -> None:
        """The mapper's better pose for the last frame, which gave gaze."""

    def head_pose(self, numbers: "array[float]", params: "array[float]") -> "array[float]":
        raise NotImplementedError


class GazeMapper:
    """Turns an observation and a head pose into one calibrated person's gaze."""

    def reset(self) -> None:
        """Forget what earlier frames left, if anything."""

    def mismatch(self, observation: Observation, head: "array[float]") -> float:
        """How unlike the calibrated person this one looks, for choosing among candidates."""
        return self.map(observation, head).drift_score

    def map(self, observation: Observation, head: "array[float]", time_ns: "int | None" = None) -> Gaze:
        """Without a time, the frame stands alone: it neither uses nor changes what earlier ones left."""
        raise NotImplementedError

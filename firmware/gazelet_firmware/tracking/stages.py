"""The two parts that a method gives the tracker. Imported by type checkers only."""

from array import array
from collections.abc import Callable
from typing import Protocol

from ..formats.observation import Observation
from ..formats.reading import Reading
from ..imaging.frame import Frame


class Observer(Protocol):
    """Measures a frame, knowing nothing of the person in it."""

    observation: Observation
    shut: list[bool]  # by eye
    misfit_of: Callable[[Frame], float] | None  # of `observation`, for telling the user from bystanders

    def reset(self) -> None: ...

    def observe(self, frame: Frame, eyes: str, reading: Reading) -> None:
        """Set the reading's outline, windows, brightness and state.

        The state is UNCALIBRATED when `observation` holds this frame's eyes, step and head.
        """

    def place_head(self, numbers: "array[float]", person: "array[float]", head: "array[float]") -> None: ...


class GazeMapper(Protocol):
    """Turns an observation into one calibrated person's gaze."""

    misfit: float  # of the last observation to the calibration; above 1 is too much

    def map(self, observation: Observation, head: "array[float]", reading: Reading) -> None:
        """Set the reading's state and, if that is TRACKING, its raw gaze. It may refine the head."""

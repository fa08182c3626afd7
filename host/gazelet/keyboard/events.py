"""What the keyboard asks of its surroundings."""

from dataclasses import dataclass

from gazelet.keyboard.editor import Stroke


@dataclass(frozen=True)
class Say:
    text: str  # empty to stop


@dataclass(frozen=True)
class Call:
    pass


@dataclass(frozen=True)
class ConfirmedLook:
    """The person was looking at this point up to this time, on the samples' clock."""

    x_px: float
    y_px: float
    time_s: float
    duration_s: float


Event = Stroke | Say | Call | ConfirmedLook

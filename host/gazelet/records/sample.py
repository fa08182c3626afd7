"""One frame's result, as programs receive it."""

from dataclasses import MISSING, dataclass, fields
from math import isnan, nan
from operator import attrgetter

from gazelet_firmware.formats.reading import NO_HEAD, STATE_NAMES, Reading

DISCONNECTED = "disconnected"  # the host's own state: nothing is arriving
STATES = (*STATE_NAMES, DISCONNECTED)


@dataclass(slots=True)
class Sample:
    """NaN stands for all that was not measured. Left and right are the camera picture's."""

    time_s: float  # of capture: on the clock of time.perf_counter(), or a file's own
    sequence: int  # counts frames, so a gap is a dropped sample
    state: str  # tracking, blink, eyes_lost, no_head, uncalibrated, other_camera or disconnected
    confidence: float = 0.0  # 0 to 1
    drifted: bool = False  # the calibration has stopped fitting: recenter
    # Gaze in screen pixels from the top left, filtered and raw. It may lie off the screen.
    x_px: float = nan
    y_px: float = nan
    raw_x_px: float = nan
    raw_y_px: float = nan
    # Pupils in the camera's picture.
    left_x_px: float = nan
    left_y_px: float = nan
    right_x_px: float = nan
    right_y_px: float = nan
    # The head, as the camera sees it.
    distance_mm: float = nan
    yaw_deg: float = nan
    pitch_deg: float = nan
    roll_deg: float = nan

    @property
    def valid(self) -> bool:
        """Whether the sample carries gaze."""
        return self.state == "tracking"

    @property
    def eyes_seen(self) -> bool:
        """Whether a pupil was found, even if no gaze came of it."""
        return self.state in ("tracking", "uncalibrated") or not (
            isnan(self.left_x_px) and isnan(self.right_x_px)
        )

    @classmethod
    def from_reading(cls, reading: Reading, time_s: float, sequence: int) -> "Sample":
        return cls(time_s, sequence, STATE_NAMES[reading.state], *_MEASURED(reading))


# Sample's optional fields, in order, as a Reading names them.
_MEASURED = attrgetter(
    *(each.name.removesuffix("_px") for each in fields(Sample) if each.default is not MISSING)
)


def reading_of(sample: Sample) -> Reading:
    """A Reading with only the fields that the firmware's pointer uses."""
    reading = Reading(round(sample.time_s * 1e9))
    reading.state = STATE_NAMES.index(sample.state) if sample.state in STATE_NAMES else NO_HEAD
    reading.x, reading.y, reading.drifted = sample.x_px, sample.y_px, sample.drifted
    return reading

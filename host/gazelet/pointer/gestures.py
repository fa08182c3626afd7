"""What pointing takes from a sample."""

from gazelet.records.sample import Sample
from gazelet_firmware.formats.reading import NO_HEAD, STATE_NAMES, Reading

SHUT_S = (2.6, 10.0)  # "three seconds", as people count them. Longer is a rest
OPEN_S = 0.3


def reading_of(sample: Sample) -> Reading:
    """As much of one as the firmware's pointer reads."""
    reading = Reading(round(sample.time_s * 1e9))
    reading.state = STATE_NAMES.index(sample.state) if sample.state in STATE_NAMES else NO_HEAD
    reading.x, reading.y = sample.x_px, sample.y_px
    return reading


class ShutEyes:
    """A gesture that needs no calibration: shut the eyes for three seconds, and open them."""

    def __init__(self) -> None:
        self._shut_s = self._open_s = 0.0
        self._last_s: float | None = None

    @property
    def under_way(self) -> bool:
        return self._shut_s > OPEN_S

    def completed(self, sample: Sample) -> bool:
        step_s = 0.0 if self._last_s is None else min(max(sample.time_s - self._last_s, 0.0), OPEN_S)
        self._last_s = sample.time_s
        if sample.state == "blink":
            self._shut_s, self._open_s = self._shut_s + step_s, 0.0
            return False
        self._open_s += step_s
        if self._open_s < OPEN_S:
            return False
        shut_s, self._shut_s = self._shut_s, 0.0
        return SHUT_S[0] <= shut_s <= SHUT_S[1] and sample.state != "no_head"

"""A gesture that needs no calibration."""

from gazelet.records.sample import Sample

MIN_SHUT_S, MAX_SHUT_S = 2.6, 10.0  # "three seconds", as people count them. Longer is a rest
OPEN_S = 0.3


class ShutEyes:
    """Detects both eyes shutting for about three seconds, and opening again."""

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
        return MIN_SHUT_S <= shut_s <= MAX_SHUT_S and sample.state != "no_head"

"""Calling for help with no calibration at all: four slow blinks in a row."""

from gazelet.records.sample import Sample

BLINKS = 4
# Longer than a natural blink, and shorter than the closure that asks to recenter.
LEAST_SHUT_S, MOST_SHUT_S = 0.6, 2.4
LEAST_OPEN_S, MOST_OPEN_S = 0.2, 1.5  # anything shorter is a misread frame


class SlowBlinks:
    def __init__(self) -> None:
        self._count = 0
        self._shut_s = self._open_s = 0.0
        self._blinked = False
        self._last_s: float | None = None

    def completed(self, sample: Sample) -> bool:
        step_s = 0.0 if self._last_s is None else abs(sample.time_s - self._last_s)
        self._last_s = sample.time_s
        # Shut eyes are not always known for shut, but eyes that are only ever lost have not blinked.
        if sample.state in ("blink", "eyes_lost") and not sample.eyes_seen:
            self._shut_s, self._open_s = self._shut_s + step_s, 0.0
            self._blinked |= sample.state == "blink"
            return False
        self._open_s += step_s
        if self._open_s > MOST_OPEN_S or sample.state in ("no_head", "disconnected"):
            self._count, self._shut_s, self._blinked = 0, 0.0, False
        if self._open_s < LEAST_OPEN_S or not self._shut_s:
            return False
        slow = self._blinked and LEAST_SHUT_S <= self._shut_s <= MOST_SHUT_S
        self._count, self._shut_s, self._blinked = self._count + 1 if slow else 0, 0.0, False
        return self._count == BLINKS

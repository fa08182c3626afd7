"""A gesture that needs no calibration."""

from gazelet.records.sample import Sample

MIN_SHUT_S, MAX_SHUT_S = 2.6, 10.0  # "three seconds", as people count them. Longer is a rest
OPEN_S = 0.3
LEAST_BLINK_SHARE = 1 / 3  # the rest may be lost frames: shut eyes are not always known for shut


class ShutEyes:
    """Detects both eyes shutting for about three seconds, and opening again.

    A blink in which a pupil is seen may be a shut eye misread, or an open one under a tired lid. Either
    reading of such frames can complete the gesture.
    """

    def __init__(self) -> None:
        self._spells = _Spell(), _Spell()
        self._last_s: float | None = None

    @property
    def under_way(self) -> bool:
        return any(OPEN_S < spell.shut_s <= MAX_SHUT_S for spell in self._spells)

    def completed(self, sample: Sample) -> bool:
        step_s = 0.0 if self._last_s is None else min(max(sample.time_s - self._last_s, 0.0), OPEN_S)
        self._last_s = sample.time_s
        blink, hidden = sample.state == "blink", sample.state == "eyes_lost" and not sample.eyes_seen
        loose, strict = self._spells
        ended = loose.ended(blink, hidden, step_s) | strict.ended(
            blink and not sample.eyes_seen, hidden, step_s
        )
        if ended:
            self._spells = _Spell(), _Spell()
        return ended and sample.state != "no_head"


class _Spell:
    def __init__(self) -> None:
        self.shut_s = self._hidden_s = self._open_s = 0.0

    def ended(self, shut: bool, hidden: bool, step_s: float) -> bool:
        """Whether the eyes have just opened, after the right time."""
        if shut or hidden:
            self.shut_s, self._hidden_s = self.shut_s + step_s * shut, self._hidden_s + step_s * hidden
            self._open_s *= hidden  # a lost frame must not put off the end
            return False
        self._open_s += step_s
        if self._open_s < OPEN_S:
            return False
        shut_s, whole_s = self.shut_s, self.shut_s + self._hidden_s
        self.shut_s = self._hidden_s = 0.0
        return MIN_SHUT_S <= whole_s <= MAX_SHUT_S and shut_s >= LEAST_BLINK_SHARE * whole_s

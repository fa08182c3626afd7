"""Drift checks that a server's clients, or a log's markers, ask for."""

from collections import deque
from typing import Protocol

from gazelet.errors import GazeletError
from gazelet.outputs.event_loop import MAX_CLIENTS
from gazelet.records.drift_checks import REQUEST, DriftCheck
from gazelet.records.events import Marker


class Checker(Protocol):
    def mark(self, text: str, time_s: float | None) -> Marker: ...

    def check_drift(self, x_px: float, y_px: float, time_s: float | None, *, correct: bool) -> DriftCheck: ...


class DriftRequests:
    """A marker is all that Open Gaze lets a client send, so a marker can ask for a check too."""

    def __init__(self, source: Checker, may_correct: bool) -> None:
        self._source, self._may_correct = source, may_correct
        self._waiting: deque[tuple[float, float, float, bool]] = deque(maxlen=MAX_CLIENTS)

    def check(self, x_px: float, y_px: float, time_s: float | None, correct: bool) -> DriftCheck:
        """It may wait for the device."""
        if correct and not self._may_correct:
            raise GazeletError("This server does not correct drift. Start it with --learn.")
        return self._source.check_drift(x_px, y_px, time_s, correct=correct)

    def mark(self, text: str, time_s: float | None = None) -> None:
        """It never waits: `answer` does the check."""
        marker = self._source.mark(text, time_s)
        if asked := REQUEST.fullmatch(marker.text):
            verb, x, y = asked.groups()
            self._waiting.append((float(x), float(y), marker.time_s, verb.lower() == "correct"))

    def answer(self) -> None:
        """Such a client hears no errors. Where it may not correct, its result says that it did not."""
        while self._waiting:
            x_px, y_px, time_s, correct = self._waiting.popleft()
            self.check(x_px, y_px, time_s, correct and self._may_correct)

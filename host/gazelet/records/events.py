"""Fixations, saccades, blinks and markers, as programs receive them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet_firmware.tracking.event_detection import KIND_NAMES, EventDetector
from gazelet_firmware.tracking.event_detection import Event as DetectedEvent

MAX_MARKER_LENGTH = 1000
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\xa0\u202f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Event:
    """Times are on the samples' clock. NaN stands for what does not apply."""

    kind: str  # fixation, saccade or blink
    start_s: float
    end_s: float
    x_px: float  # a fixation's mean, or where a saccade ends
    y_px: float
    start_x_px: float  # where a saccade starts
    start_y_px: float
    finished: bool = True  # False for a fixation that goes on

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


@dataclass(frozen=True, slots=True)
class Marker:
    time_s: float
    text: str


def marker_text(text: str) -> str:
    """One line, which every output can carry."""
    line = UNPRINTABLE.sub(" ", text).strip()
    if not 0 < len(line) <= MAX_MARKER_LENGTH:
        raise GazeletError(f"A marker has {len(line)} characters. Give from 1 to {MAX_MARKER_LENGTH}.")
    return line


def detect_events(rows: Iterable[tuple[float, int, float, float]], screen: Screen) -> list[Event]:
    """The device's own detector, on rows of time, state number and raw gaze."""
    detector = EventDetector(*screen.size_px)
    found = [event for row in rows for event in detector.update(*row)] + detector.finish()
    return list(map(event_of, found))


def event_of(found: DetectedEvent, *, finished: bool = True) -> Event:
    places = found.x, found.y, found.start_x, found.start_y
    return Event(KIND_NAMES[found.kind], found.start_s, found.end_s, *places, finished)

"""Plays stored gaze at its own pace, with the part of a Client that `serve` needs."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from gazelet.link.feed import Publisher
from gazelet.records.drift_checks import DriftCheck, RecentGaze
from gazelet.records.events import Marker, event_of, marker_text
from gazelet.records.looks import Look
from gazelet.records.sample import STATES, Sample
from gazelet.screen import Screen
from gazelet.storage.log_writer import LogWriter
from gazelet_firmware.tracking.event_detection import EventDetector

FIRST_STEP_S = 1 / 30
MAX_LATE_S = 0.25  # past this the rest is played later, and not in a rush


class Player(Publisher):
    """The samples are stamped as if they were live, even where their times begin again. None is corrected."""

    def __init__(self, name: str, screen: Screen, samples: Iterable[Sample]) -> None:
        super().__init__()
        self.name, self.screen, self._samples = name, screen, samples
        self._recent_gaze = RecentGaze()
        self.listen(self._recent_gaze.note, True)

    def play(self, seconds: float | None = None) -> Iterator[Sample]:
        detector = EventDetector(*self.screen.size_px)
        due_s, last_s, step_s, end_s = -math.inf, math.inf, FIRST_STEP_S, math.inf
        for sequence, stored in enumerate(self._samples):
            now_s = time.perf_counter()
            end_s = min(end_s, now_s + (seconds or math.inf))
            step_s, last_s = stored.time_s - last_s if stored.time_s > last_s else step_s, stored.time_s
            due_s = due_s + step_s if due_s + step_s > now_s - MAX_LATE_S else now_s
            time.sleep(max(min(due_s, end_s) - now_s, 0))
            if due_s >= end_s:
                return
            sample = replace(stored, time_s=due_s, sequence=sequence)
            for event in detector.update(due_s, STATES.index(sample.state), sample.raw_x_px, sample.raw_y_px):
                self.publish(event_of(event))
            if detector.fixation and detector.fixation.end_s == due_s:
                self.publish(event_of(detector.fixation, finished=False))
            self.publish(sample)
            yield sample

    @contextmanager
    def log(self, path: Path, screen: Screen, distance_mm: float | None) -> Iterator[LogWriter]:
        writer = LogWriter(
            path, screen, None, distance_mm, live=True, provenance={"camera": f"{self.name} (played)"}
        )
        with closing(writer), self.listening(writer.send):
            yield writer

    def mark(self, text: str, time_s: float | None = None) -> Marker:
        self.publish(marker := Marker(time.perf_counter() if time_s is None else time_s, marker_text(text)))
        return marker

    def confirm(self, x_px: float, y_px: float, time_s: float | None = None) -> bool:
        return False

    def check_drift(
        self, x_px: float, y_px: float, time_s: float | None = None, *, correct: bool = False
    ) -> DriftCheck:
        look = Look(x_px, y_px, time.perf_counter() if time_s is None else time_s).checked()
        check = self._recent_gaze.check(look)
        self.mark(check.text, check.time_s)
        return check

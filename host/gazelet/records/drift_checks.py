"""Drift checks: how far the gaze is from one known point, and the marker that logs it."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from math import hypot, isnan, nan
from statistics import median

from gazelet.records.events import Marker
from gazelet.records.looks import Look
from gazelet.records.sample import Sample

NUMBER = r"(-?\d{1,9}(?:\.\d+)?)"
RESULT = re.compile(rf"drift at {NUMBER} {NUMBER}: (?:no gaze|{NUMBER} {NUMBER} px( corrected)?)")
REQUEST = re.compile(rf"drift[ _](check|correct) {NUMBER} {NUMBER}", re.IGNORECASE)
RECENT_COUNT = 1500  # 12 s at 120 Hz, which is as far back as a look can be confirmed
FEWEST_TRACKED_SHARE = 1 / 3
ROUNDING_S = 1e-6


@dataclass(frozen=True)
class DriftCheck:
    time_s: float
    x_px: float  # the point
    y_px: float
    dx_px: float = nan  # the median raw gaze minus the point, before any correction by this check
    dy_px: float = nan
    corrected: bool = False

    @property
    def valid(self) -> bool:
        """Whether there was gaze to measure."""
        return not isnan(self.dx_px)

    @property
    def error_px(self) -> float:
        return hypot(self.dx_px, self.dy_px)

    @property
    def text(self) -> str:
        result = f"{self.dx_px:.1f} {self.dy_px:.1f} px" if self.valid else "no gaze"
        return f"drift at {self.x_px:.1f} {self.y_px:.1f}: {result}" + " corrected" * self.corrected


def drift_checks(markers: Iterable[Marker]) -> list[DriftCheck]:
    checks = []
    for marker in markers:
        if found := RESULT.fullmatch(marker.text):
            *numbers, corrected = found.groups()
            x, y, dx, dy = (float(number or nan) for number in numbers)
            checks.append(DriftCheck(marker.time_s, x, y, dx, dy, bool(corrected)))
    return checks


class RecentGaze:
    def __init__(self) -> None:
        self._samples: deque[Sample] = deque(maxlen=RECENT_COUNT)

    def note(self, item: object) -> None:
        if isinstance(item, Sample):
            self._samples.append(item)

    def check(self, look: Look) -> DriftCheck:
        start_s, end_s = look.time_s - look.duration_s - ROUNDING_S, look.time_s + ROUNDING_S
        # A copy, since another thread adds to them.
        samples = [each for each in self._samples.copy() if start_s <= each.time_s <= end_s]
        tracked = [each for each in samples if each.valid]
        if len(tracked) <= FEWEST_TRACKED_SHARE * len(samples):
            return DriftCheck(look.time_s, look.x_px, look.y_px)
        x, y = median(each.raw_x_px for each in tracked), median(each.raw_y_px for each in tracked)
        return DriftCheck(look.time_s, look.x_px, look.y_px, x - look.x_px, y - look.y_px)

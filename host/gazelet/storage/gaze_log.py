"""A gaze log in memory."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import starmap
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gazelet.errors import GazeletError
from gazelet.files.sample_writer import COLUMNS
from gazelet.records.events import Event, Marker, detect_events
from gazelet.records.sample import STATES, Sample
from gazelet.screen import Screen
from gazelet_firmware.formats.reading import TRACKING

Numbers = NDArray[np.float64]
MAX_RESAMPLED_ROWS = 50_000_000
GAP = 1.5  # An interval this many times the local one has frames missing from it.
LOCAL_INTERVALS = 5  # in the running median that follows a camera whose rate changes with the light
LONGEST_LOCAL_S = 0.25  # no camera slows down further, and a blink could hide in it
BATCH_ROWS = 4096
CALIBRATED = re.compile(r"calibrated (\d{1,6}(?:\.\d+)?) px")


@dataclass(frozen=True)
class GazeLog:
    """`columns` are named as in the file. Times rise, and gaze is NaN wherever it was not tracked."""

    name: str
    screen: Screen
    columns: dict[str, Numbers]
    states: NDArray[np.intp]  # indices into STATES
    markers: tuple[Marker, ...]
    distance_mm: float | None = None
    accuracy_px: float | None = None  # of the calibration in use
    started: str = ""
    lens_known: bool = False  # whether the column distance_mm is measured, and no guess
    provenance: dict[str, str] = field(default_factory=dict)  # profile, method, camera and software

    @property
    def times_s(self) -> Numbers:
        return self.columns["time_s"]

    @property
    def valid(self) -> NDArray[np.bool_]:
        return np.equal(self.states, TRACKING)

    @cached_property
    def interval_s(self) -> float:
        return float(np.median(np.diff(self.times_s)))

    @property
    def length_s(self) -> float:
        return float(self.times_s[-1] - self.times_s[0]) + self.interval_s

    @cached_property
    def local_intervals_s(self) -> Numbers:
        """For each sample, the camera's interval at that time."""
        steps_s = np.pad(np.diff(self.times_s), (LOCAL_INTERVALS // 2, LOCAL_INTERVALS // 2 + 1), "reflect")
        medians_s = np.median(sliding_window_view(steps_s, LOCAL_INTERVALS), axis=1)
        return np.asarray(np.minimum(medians_s, max(LONGEST_LOCAL_S, self.interval_s)))

    @cached_property
    def gaps(self) -> NDArray[np.bool_]:
        """For each sample but the last, whether frames are missing after it."""
        return np.diff(self.times_s) > GAP * self.local_intervals_s[:-1]

    @cached_property
    def drifted(self) -> NDArray[np.bool_]:
        """Gaze from a calibration that had stopped fitting."""
        return (self.columns["drifted"] > 0) & self.valid

    def drifted_during(self, event: Event) -> bool:
        return bool(self.drifted[slice(*np.searchsorted(self.times_s, [event.start_s, event.end_s]))].any())

    @cached_property
    def events(self) -> list[Event]:
        columns = (self.times_s, self.states, self.columns["raw_x"], self.columns["raw_y"])
        return detect_events(_rows_of(columns), self.screen)

    def events_of(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]

    def list_markers(self) -> str:
        """The first few, for a message."""
        texts = list(dict.fromkeys(marker.text for marker in self.markers))[:10]
        return ", ".join(map(repr, texts)) or "it has none"

    def samples(self, rows: slice = slice(None)) -> Iterator[Sample]:
        """Missing columns take Sample's defaults."""
        numbers = np.arange(*rows.indices(len(self.states)))
        blank = np.full(len(numbers), np.nan)
        known: dict[str, Any] = {
            name: self.columns[name][rows] if name in self.columns else blank for name in COLUMNS
        }
        known["sequence"] = np.where(np.isnan(known["sequence"]), numbers, known["sequence"]).astype(int)
        known["state"], known["drifted"] = np.array(STATES, object)[self.states[rows]], known["drifted"] > 0
        return starmap(Sample, _rows_of(list(known.values())))

    def between(self, start: str | None, end: str | None) -> "GazeLog":
        """Each is a marker's text, `TEXT#2` for its second occurrence, or seconds since the first sample."""
        start_s = self._time_of(start, -math.inf) if start else -math.inf
        end_s = self._time_of(end, start_s) if end else math.inf
        if not (part := self.during(start_s, end_s)):
            span_s = self.times_s[-1] - self.times_s[0]
            raise GazeletError(f"{self.name} lasts {span_s:.1f} s, and has no samples from --start to --end.")
        return replace(part, accuracy_px=self.accuracy_before(end_s))

    def accuracy_before(self, time_s: float) -> float | None:
        """Of the calibration that was in use up to then."""
        earlier = [accuracy_px for at_s, accuracy_px in self._calibrations if at_s < time_s]
        return earlier[-1] if earlier else self.accuracy_px

    def during(self, start_s: float, end_s: float) -> "GazeLog | None":
        """None if that time has fewer than two samples."""
        rows = slice(*np.searchsorted(self.times_s, [start_s, end_s]))
        if len(self.times_s[rows]) < 2:
            return None
        first, end = (bisect_left(self.markers, at_s, key=attrgetter("time_s")) for at_s in (start_s, end_s))
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(self, columns=columns, states=self.states[rows], markers=self.markers[first:end])

    def resampled(self, step_s: float) -> tuple[Numbers, Numbers, NDArray[np.intp]]:
        """Raw x, y and drifted at even steps from the first sample: linear, and never across a gap."""
        times_s = self.times_s - self.times_s[0]
        count = int(times_s[-1] / step_s + 0.01) + 1
        if count > MAX_RESAMPLED_ROWS:
            raise GazeletError(f"{self.name} would need {count} rows. Choose a part with --start and --end.")
        grid_s = np.arange(count) * step_s
        places = np.interp(grid_s, times_s, np.arange(len(times_s)))
        before, nearest = np.minimum(places.astype(int), len(times_s) - 2), np.rint(places).astype(int)
        joined = self.valid[:-1] & self.valid[1:] & ~self.gaps
        close = np.abs(times_s[nearest] - grid_s) <= self.local_intervals_s[nearest] / 2
        x, y = (
            np.where(joined[before], np.interp(grid_s, times_s, raw), np.where(close, raw[nearest], np.nan))
            for raw in (self.columns["raw_x"], self.columns["raw_y"])
        )
        return x, y, (self.drifted[nearest] & ~np.isnan(x)).astype(np.intp)

    def eye_distance_mm(self) -> float | None:
        """The one that was given, or else the tracker's median if it knew the camera's focal length."""
        seen = self.columns["distance_mm"] * self.lens_known
        return self.distance_mm or (float(np.median(seen[seen > 0])) if (seen > 0).any() else None)

    @cached_property
    def _calibrations(self) -> list[tuple[float, float]]:
        return [
            (each.time_s, float(found[1]))
            for each in self.markers
            if (found := CALIBRATED.fullmatch(each.text))
        ]

    def _time_of(self, text: str, after_s: float) -> float:
        """An end is the first such marker after the start, if there is one."""
        if times_s := [each.time_s for each in self.markers if each.text == text and each.time_s > after_s]:
            if len(times_s) > 1 and after_s == -math.inf:
                raise GazeletError(
                    f"{self.name} has {len(times_s)} markers {text!r}. Choose one, like {text + '#1'!r}."
                )
            return times_s[0]
        if numbered := re.fullmatch(r"(.+)#([1-9]\d{0,8})", text):
            times_s = [each.time_s for each in self.markers if each.text == numbered[1]]
            if int(numbered[2]) <= len(times_s):
                return times_s[int(numbered[2]) - 1]
        with suppress(ValueError):
            if math.isfinite(seconds := float(text)):
                return float(self.times_s[0]) + seconds
        raise GazeletError(
            f"{self.name} has no marker {text!r} there. Give seconds, or a marker: {self.list_markers()}."
        )


def _rows_of(columns: Sequence[NDArray[Any]]) -> Iterator[Any]:
    """As Python's numbers, which take four times the memory, so a few at a time."""
    for start in range(0, len(columns[0]), BATCH_ROWS):
        yield from zip(*(column[start : start + BATCH_ROWS].tolist() for column in columns), strict=True)

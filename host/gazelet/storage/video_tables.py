"""The tables that go with a video: the dots that were shown, and markers."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

from gazelet.errors import GazeletError
from gazelet.files.csv_table import read_table
from gazelet.files.sample_writer import unguard_text
from gazelet.records.events import Marker, marker_text
from gazelet.screen import Screen
from gazelet.storage.recording import MAX_TIME_S, Target, read_targets

DOT_COLUMNS = ("time_s", "target_x", "target_y")
MAX_BYTES = 2**23


@dataclass(frozen=True)
class DotVideo:
    """Each target lasts from its time to the next one's, on the table's clock. The last is None."""

    path: Path
    table: Path
    screen: Screen
    times_s: tuple[float, ...]
    targets: tuple[Target, ...]
    distance_mm: float | None = None
    offset_s: float | None = None  # the video's time minus the table's, if the user gave it
    method = ""  # as for a recording of pictures, which suit every method

    @property
    def files(self) -> list[Path]:
        return [self.path, self.table]

    def target_at(self, time_s: float) -> Target:
        return self.targets[bisect_right(self.times_s, time_s) - 1]


def read_dot_video(
    path: Path, dots: Path, screen: Screen, distance_mm: float | None = None, offset_s: float | None = None
) -> DotVideo:
    """Unless a row without a target ends it, the last dot lasts as long as the others usually do."""
    table = read_table(dots, DOT_COLUMNS, max_bytes=MAX_BYTES)
    rows = list(read_targets(table, screen, "--screen"))
    places = [target for _, target in rows if target]
    if len(set(places)) < 2:
        raise GazeletError(
            f"{dots} lists {len(set(places))} different dots. Give a row for each that was shown."
        )
    if max(map(max, places)) <= 1:
        raise GazeletError(f"No dot in {dots} is past 1, 1. Give pixels, not shares of the screen.")
    for row, ((time_s, dot), (next_s, next_dot)) in enumerate(pairwise(rows), 1):
        if time_s == next_s and dot and next_dot and dot != next_dot:
            raise table.error(row, "two dots have one time. Save time_s with all its decimals.")
    last_s, last_dot = rows[-1]
    if last_dot:
        usual_s = median(next_s - time_s for (time_s, dot), (next_s, _) in pairwise(rows) if dot)
        rows.append((last_s + usual_s, None))
    times_s, targets = zip(*rows, strict=True)
    return DotVideo(path, dots, screen, times_s, targets, distance_mm, offset_s)


def read_markers(path: Path, offset_s: float = 0.0) -> list[Marker]:
    """A CSV file with time_s and marker. They come back in order of time."""
    table = read_table(path, ("time_s", "marker"), max_bytes=MAX_BYTES)
    markers = []
    for row, (time_s, text) in enumerate(zip(table.numbers("time_s"), table.texts("marker"), strict=True)):
        if not abs(time_s) < MAX_TIME_S:
            raise table.error(row, "time_s is missing or too large. Give the time in seconds.")
        try:
            markers.append(Marker(time_s + offset_s, marker_text(unguard_text(text))))
        except GazeletError as error:
            raise table.error(row, str(error)) from error
    if not markers:
        raise GazeletError(f"{path} lists no markers. Give a row for each.")
    return sorted(markers, key=lambda marker: marker.time_s)

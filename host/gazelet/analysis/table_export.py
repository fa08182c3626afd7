"""A log as plain tables. Each function writes one file, whole or not at all."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import count
from math import isnan
from pathlib import Path

import numpy as np

from gazelet.analysis.regions import Attention, Region
from gazelet.files.sample_writer import COLUMNS, Cell, as_json, cells_of, opened, rounded, write_rows
from gazelet.records.events import Event, Marker
from gazelet.records.sample import Sample
from gazelet.storage.gaze_log import GazeLog
from gazelet.storage.log_writer import MARKER

EVENT_COLUMNS = ("kind", "start_s", "end_s", "duration_s", "x", "y", "start_x", "start_y", "text", "drifted")
TALLY_COLUMNS = ("dwell_s", "first_look_s", "visit_count", "fixation_count", "drifted_s")


def write_csv(log: GazeLog, out: Path | None) -> None:
    """One row a sample. A marker goes on the first sample after it."""
    texts: dict[int, list[str]] = {}
    for marker in log.markers:
        row = min(int(np.searchsorted(log.times_s, marker.time_s)), len(log.times_s) - 1)
        texts.setdefault(row, []).append(marker.text)
    rows = (
        cells_of(sample) | {MARKER: " | ".join(texts.get(row, ()))}
        for row, sample in enumerate(log.samples())
    )
    write_rows(rows, (*COLUMNS, MARKER), out, "csv", live=False)


def write_json_lines(log: GazeLog, out: Path | None) -> None:
    """Samples, events and markers in order of time, as the WebSocket sends them."""
    streams: list[Iterable[Sample | Event | Marker]] = [log.markers, log.events, log.samples()]
    with opened(out, live=False) as file:
        file.writelines(as_json(item) + "\n" for item in heapq.merge(*streams, key=_time_s))


def write_events(log: GazeLog, out: Path | None) -> None:
    def rows() -> Iterator[dict[str, Cell]]:
        streams: list[Iterable[Event | Marker]] = [log.markers, log.events]
        for item in heapq.merge(*streams, key=_time_s):
            blank = dict.fromkeys(EVENT_COLUMNS)
            if isinstance(item, Event):
                duration_s, drifted = rounded("duration_s", item.duration_s), int(log.drifted_during(item))
                yield blank | cells_of(item) | {"duration_s": duration_s, "drifted": drifted}
            else:
                yield blank | {"kind": MARKER, "start_s": item.time_s, "text": item.text}

    write_rows(rows(), EVENT_COLUMNS, out, "csv", live=False)


def write_regions(log: GazeLog, out: Path | None, regions: Sequence[Region]) -> None:
    """A first look counts from the first sample."""
    rows = region_rows(log, regions, float(log.times_s[0]))
    write_rows(rows, ("name", *TALLY_COLUMNS), out, "csv", live=False)


def region_rows(log: GazeLog | None, regions: Sequence[Region], zero_s: float) -> Iterator[dict[str, Cell]]:
    drifted = Attention(regions, filter(log.drifted_during, log.events) if log else ()).tallies
    for name, tally in Attention(regions, log.events if log else ()).tallies.items():
        figures = asdict(tally) | {"first_look_s": tally.first_look_s - zero_s}
        figures["drifted_s"] = drifted[name].dwell_s
        yield {"name": name} | {column: rounded(column, value) for column, value in figures.items()}


def write_resampled(log: GazeLog, out: Path | None, step_ms: int | None) -> None:
    """Whole and constant steps in milliseconds, which pymovements' I-DT needs."""
    step_ms = step_ms or max(1, round(log.interval_s * 1000))
    x, y, drifted = (np.round(axis, 3).tolist() for axis in log.resampled(step_ms / 1000))
    with opened(out, live=False) as file:
        file.write("time,x,y,drifted\n")
        for time_ms, x_px, y_px, flag in zip(count(0, step_ms), x, y, drifted):
            file.write(f"{time_ms},,,0\n" if isnan(x_px) else f"{time_ms},{x_px},{y_px},{flag}\n")


def _time_s(item: Sample | Event | Marker) -> float:
    return item.start_s if isinstance(item, Event) else item.time_s

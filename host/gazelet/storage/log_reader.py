"""Reads a gaze log, the output of `gazelet track`, or any table with time_s, x and y."""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gazelet.errors import GazeletError
from gazelet.files.csv_table import Table, plain_name, read_batches
from gazelet.files.json_document import Document
from gazelet.files.sample_writer import COLUMNS, unguard_text
from gazelet.records.events import UNPRINTABLE, Marker
from gazelet.records.sample import STATES
from gazelet.screen import Screen
from gazelet.storage.gaze_log import GazeLog, Numbers
from gazelet.storage.log_writer import LOG_VERSION, MARKER, PROVENANCE
from gazelet_firmware.formats.reading import EYES_LOST, TRACKING

REQUIRED = ("time_s", "x", "y")
GAZE_COLUMNS = ("x", "y", "raw_x", "raw_y")
NUMBERS = tuple(name for name in COLUMNS if name != "state")
ESSENTIAL = ("time_s", "raw_x", "raw_y", "distance_mm", "drifted")
FACT = re.compile(r'\W*#\s*(\w+):\s*([^\s,;|"][^\t,;|"]*)')
MARKED, UNSTATED = -1, -2
MAX_NUMBER = 1e12
BATCH_ROWS = 4096  # A cell takes eight times the memory as text that it does as a number.


def read_log(
    path: Path, resolve_screen: Callable[[Screen | None], Screen], numbers: Sequence[str] = ESSENTIAL
) -> GazeLog:
    """`resolve_screen` is given the screen that the log states, if any. Only these `numbers` are read."""
    batches = read_batches(path, REQUIRED, (*numbers, "state", MARKER), BATCH_ROWS, growing=True)
    first = next(batches)
    texts = {plain_name(fact[1]): fact[2].strip() for line in first.title if (fact := FACT.match(line))}
    facts = {name: text.split()[0] for name, text in texts.items()}
    title = Document(facts | {"version": facts.get("gazelet_log"), "screen": facts}, f"{path}, the # lines")
    title.require_version(LOG_VERSION)
    screen = resolve_screen(title.screen() if "width_px" in facts else None)
    parts: dict[str, list[Numbers]] = {name: [] for name in numbers}
    state_parts, line_parts, markers = [], [], []
    for table in chain([first], batches):
        columns, states = _columns(table, numbers)
        for name, column in columns.items():
            parts[name].append(column)
        state_parts.append(states)
        line_parts.append(np.array(table.lines, np.intp))
        markers += [
            Marker(float(columns["time_s"][row]), UNPRINTABLE.sub(" ", unguard_text(text)).strip())
            for row, text in enumerate(table.texts(MARKER))
            if text
        ]
    states = np.concatenate(state_parts)
    rows = _sample_rows(path, np.concatenate(line_parts), np.concatenate(parts["time_s"]), states)
    return GazeLog(
        path.name,
        screen,
        {name: np.concatenate(parts.pop(name))[rows] for name in numbers},
        states[rows],
        tuple(sorted(markers, key=lambda marker: marker.time_s)),
        title.positive("distance_mm"),
        title.positive("accuracy_px"),
        facts.get("started", ""),
        facts.get("lens_known") == "1",
        {name: texts[name] for name in PROVENANCE if name in texts},
    )


def _columns(table: Table, numbers: Sequence[str]) -> tuple[dict[str, Numbers], NDArray[np.intp]]:
    fallbacks = {} if {"raw_x", "raw_y"} & set(table.names) else {"raw_x": "x", "raw_y": "y"}
    columns = {name: _numbers(table, fallbacks.get(name, name)) for name in numbers}
    gaze = [name for name in GAZE_COLUMNS if name in columns]
    _require(table, ~np.isnan(columns["time_s"]), "time_s is empty. Give the time in seconds.")
    states = _states(table, ~np.isnan(sum(columns[name] for name in gaze)))
    return columns | {name: np.where(states == TRACKING, columns[name], np.nan) for name in gaze}, states


def _numbers(table: Table, name: str) -> Numbers:
    if name == "drifted":  # pandas and spreadsheets write truth values as words
        return np.array([text.lower() in ("1", "1.0", "1,0", "true") for text in table.texts(name)], float)
    numbers = np.array(table.numbers(name), float)
    _require(table, ~(np.abs(numbers) > MAX_NUMBER), f"{name} is too large. Correct it.")
    return numbers


def _states(table: Table, has_gaze: NDArray[np.bool_]) -> NDArray[np.intp]:
    texts = table.texts("state")
    known = {name: number for number, name in enumerate(STATES)} | {MARKER: MARKED, "": UNSTATED}
    numbers = {}
    for text in dict.fromkeys(texts):
        if plain_name(text) not in known:
            raise table.error(
                texts.index(text), f"state is {text!r}. Choose from {', '.join(STATES)}, {MARKER}."
            )
        numbers[text] = known[plain_name(text)]
    states = np.array([numbers[text] for text in texts], np.intp)
    return np.where(np.isin(states, (TRACKING, UNSTATED)), np.where(has_gaze, TRACKING, EYES_LOST), states)


def _sample_rows(
    path: Path, lines: NDArray[np.intp], times_s: Numbers, states: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Of several samples with one time, the first counts."""
    rows = np.flatnonzero(states != MARKED)
    steps_s = np.diff(times_s[rows], prepend=-np.inf)
    if (steps_s < 0).any():
        line = lines[rows[np.argmax(steps_s < 0)]]
        raise GazeletError(f"{path}, line {line}: time_s goes back. Sort the rows by time.")
    if (count := np.count_nonzero(steps_s)) < 2:
        raise GazeletError(f"{path} has {count} samples, and needs at least 2. Record for longer.")
    if count < len(rows) / 2:
        raise GazeletError(f"Most times in {path} are repeats. Save time_s with all its decimals.")
    return rows[steps_s > 0]


def _require(table: Table, fine: NDArray[np.bool_], problem: str) -> None:
    if not fine.all():
        raise table.error(int(np.argmin(fine)), problem)

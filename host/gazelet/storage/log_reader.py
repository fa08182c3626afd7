"""Reads a gaze log, the output of `gazelet track`, or any table with time_s, x and y."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gazelet.errors import GazeletError
from gazelet.files.csv_table import Table, plain_name, read_table
from gazelet.files.json_document import Document
from gazelet.files.sample_writer import COLUMNS, unguard_text
from gazelet.records.events import UNPRINTABLE, Marker
from gazelet.records.sample import STATES
from gazelet.screen import Screen
from gazelet.storage.gaze_log import GazeLog, Numbers
from gazelet.storage.log_writer import LOG_VERSION, MARKER
from gazelet_firmware.formats.reading import EYES_LOST, TRACKING

REQUIRED = ("time_s", "x", "y")
GAZE_COLUMNS = ("x", "y", "raw_x", "raw_y")
NUMBERS = tuple(name for name in COLUMNS if name != "state")
ESSENTIAL = ("time_s", "raw_x", "raw_y", "distance_mm", "drifted")
FACT = re.compile(r'\W*#\s*(\w+):\s*([^\s,;|"]+)')
MARKED, UNSTATED = -1, -2
MAX_NUMBER = 1e12


def read_log(
    path: Path, resolve_screen: Callable[[Screen | None], Screen], numbers: Sequence[str] = ESSENTIAL
) -> GazeLog:
    """`resolve_screen` is given the screen that the log states, if any. Only these `numbers` are read."""
    table = read_table(path, REQUIRED, (*numbers, "state", MARKER), growing=True)
    facts = {plain_name(fact[1]): fact[2] for line in table.title if (fact := FACT.match(line))}
    title = Document(facts | {"version": facts.get("gazelet_log"), "screen": facts}, f"{path}, the # lines")
    title.require_version(LOG_VERSION)
    screen = resolve_screen(title.screen() if "width_px" in facts else None)
    fallbacks = {} if {"raw_x", "raw_y"} & set(table.names) else {"raw_x": "x", "raw_y": "y"}
    columns = {name: _numbers(table, fallbacks.get(name, name)) for name in numbers}
    gaze = [name for name in GAZE_COLUMNS if name in columns]
    _require(table, ~np.isnan(columns["time_s"]), "time_s is empty. Give the time in seconds.")
    states = _states(table, ~np.isnan(sum(columns[name] for name in gaze)))
    columns |= {name: np.where(states == TRACKING, columns[name], np.nan) for name in gaze}
    markers = [
        Marker(float(columns["time_s"][row]), UNPRINTABLE.sub(" ", unguard_text(text)).strip())
        for row, text in enumerate(table.texts(MARKER))
        if text
    ]
    rows = _sample_rows(table, columns["time_s"], states)
    return GazeLog(
        path.name,
        screen,
        {name: column[rows] for name, column in columns.items()},
        states[rows],
        tuple(sorted(markers, key=lambda marker: marker.time_s)),
        title.positive("distance_mm"),
        title.positive("accuracy_px"),
        facts.get("started", ""),
        facts.get("lens_known") == "1",
    )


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


def _sample_rows(table: Table, times_s: Numbers, states: NDArray[np.intp]) -> NDArray[np.intp]:
    """Of several samples with one time, the first counts."""
    rows = np.flatnonzero(states != MARKED)
    steps_s = np.diff(times_s[rows], prepend=-np.inf)
    if (steps_s < 0).any():
        raise table.error(int(rows[np.argmax(steps_s < 0)]), "time_s goes back. Sort the rows by time.")
    if (count := np.count_nonzero(steps_s)) < 2:
        raise GazeletError(f"{table.path} has {count} samples, and needs at least 2. Record for longer.")
    if count < len(rows) / 2:
        raise GazeletError(f"Most times in {table.path} are repeats. Save time_s with all its decimals.")
    return rows[steps_s > 0]


def _require(table: Table, fine: NDArray[np.bool_], problem: str) -> None:
    if not fine.all():
        raise table.error(int(np.argmin(fine)), problem)

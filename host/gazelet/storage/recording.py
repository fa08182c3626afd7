"""Recordings: frames, or what was measured in them, with the targets that were shown."""

import errno
import json
import math
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from gazelet.errors import GazeletError
from gazelet.files.atomic import open_private, write_atomically, write_errors
from gazelet.files.csv_table import Table, read_table
from gazelet.files.json_document import Document
from gazelet.screen import Screen
from gazelet_firmware.formats.method_table import METHODS

RECORDING_VERSION = 1
DESCRIPTION_NAME = "recording.json"
INDEX_NAME = "frames.csv"
# The file comes last, so that a row which was cut short names none.
COLUMNS = ("time_s", "target_x", "target_y", "file")
MEASURED, PICTURE = ".bin", ".jpg"
MAX_TIME_S = 9e9  # nanoseconds must fit 64 bits

Target = tuple[float, float] | None


class Row(NamedTuple):
    file: Path
    time_s: float
    target: Target


@dataclass(frozen=True)
class Recording:
    folder: Path
    screen: Screen
    rows: tuple[Row, ...]
    focal_px: float | None
    distance_mm: float | None
    method: str  # empty where the files are pictures; else the method whose observations they are

    @property
    def path(self) -> Path:
        return self.folder

    @property
    def files(self) -> list[Path]:
        return [self.folder / INDEX_NAME, self.folder / DESCRIPTION_NAME, *(row.file for row in self.rows)]


def is_recording(path: Path) -> bool:
    return any(path.name == name or (path / name).exists() for name in (INDEX_NAME, DESCRIPTION_NAME))


def read_recording(folder: Path) -> Recording:
    """Either of its two files names a recording too."""
    if folder.name in (DESCRIPTION_NAME, INDEX_NAME):
        folder = folder.parent
    if not (folder / DESCRIPTION_NAME).is_file():
        raise GazeletError(
            f"{folder} is not a recording: it has no {DESCRIPTION_NAME}. Make one with `gazelet record`."
        )
    description = Document.read(folder / DESCRIPTION_NAME)
    description.require_version(RECORDING_VERSION)
    screen = description.screen()
    return Recording(
        folder,
        screen,
        _read_rows(folder, read_table(folder / INDEX_NAME, COLUMNS), screen),
        description.section("camera").positive("focal_px"),
        description.positive("distance_mm"),
        description.choice("observations", METHODS, default=""),
    )


def _read_rows(folder: Path, table: Table, screen: Screen) -> tuple[Row, ...]:
    if table.may_be_cut("file") and _is_cut(table.texts("file")[-1], len(table) - 1):
        table.drop_last()
    if not len(table):
        raise GazeletError(f"{table.path} lists no frames. Record again.")
    rows: list[Row] = []
    columns = zip(
        table.texts("file"), read_targets(table, screen, f"the screen in {DESCRIPTION_NAME}"), strict=True
    )
    for index, (name, (time_s, target)) in enumerate(columns):
        file = PureWindowsPath(name)  # reads both kinds of slash
        if not file.parts or file.anchor or ".." in file.parts or "\0" in name:
            raise table.error(index, f"the file is {name!r}. Give its path inside the recording.")
        rows.append(Row(folder.joinpath(*file.parts), time_s, target))
    return tuple(rows)


def read_targets(table: Table, screen: Screen, screen_origin: str) -> Iterator[tuple[float, Target]]:
    """Each row's time and target."""
    last_s = -math.inf
    for index, (time_s, x, y) in enumerate(zip(*map(table.numbers, COLUMNS[:-1]), strict=True)):
        if not abs(time_s) < MAX_TIME_S:
            raise table.error(index, "time_s is missing or too large. Give the time in seconds.")
        if time_s < last_s:
            raise table.error(index, f"time_s goes back from {last_s} to {time_s}. Sort by time.")
        if math.isnan(x) != math.isnan(y):
            raise table.error(index, "the target has one coordinate. Give both or neither.")
        if x < 0 or y < 0 or x > screen.width_px or y > screen.height_px:
            raise table.error(
                index,
                f"the target {x:g}, {y:g} is off the {screen.width_px} x {screen.height_px} screen. "
                f"Correct it, or {screen_origin}.",
            )
        last_s = time_s
        yield time_s, None if math.isnan(x) else (x, y)


def _file_name(index: int, suffix: str) -> str:
    return f"frames/{index:06}{suffix}"


def _is_cut(name: str, index: int) -> bool:
    return any(_file_name(index, suffix)[:-1].startswith(name) for suffix in (MEASURED, PICTURE))


class RecordingWriter:
    """A frame's file is written before its row, so a recording that is cut short is still whole."""

    def __init__(self, folder: Path, screen: Screen, distance_mm: float | None, method: str = "") -> None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise GazeletError(f"{folder} exists already. Name a new folder for the recording.")
        self.folder = folder
        self.count = 0
        self._suffix = MEASURED if method else PICTURE
        self._description = {
            "version": RECORDING_VERSION,
            "screen": asdict(screen),
            "distance_mm": distance_mm,
            "observations": method or None,
        }

    def add(
        self, content: bytes, time_s: float, target: tuple[float, float] | None, focal_px: float | None = None
    ) -> None:
        if not self.count:
            with write_errors(self.folder):
                for folder in (self.folder, self.folder / "frames"):
                    folder.mkdir(0o700, parents=True, exist_ok=True)
            description = self._description | {"camera": {"focal_px": focal_px}}
            write_atomically(self.folder / INDEX_NAME, ",".join(COLUMNS) + "\n", private=True)
            write_atomically(
                self.folder / DESCRIPTION_NAME, json.dumps(description, indent=2) + "\n", private=True
            )
        name = _file_name(self.count, self._suffix)
        place = f"{target[0]:.2f},{target[1]:.2f}" if target else ","
        try:
            with open(self.folder / name, "wb", opener=open_private) as file:
                file.write(content)
            self._append(f"{time_s:.6f},{place},{name}\n".encode())
        except OSError as error:
            raise GazeletError(
                f"Cannot write to {self.folder}: {error.strerror}. Its first {self.count} frames are whole. "
                "Make room, and record to a new folder."
            ) from error
        self.count += 1

    def _append(self, line: bytes) -> None:
        with (self.folder / INDEX_NAME).open("ab", buffering=0) as index:
            end = index.tell()
            if index.write(line) != len(line):
                index.truncate(end)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

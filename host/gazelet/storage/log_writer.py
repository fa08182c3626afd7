"""Writes a gaze log from a background thread, so that the tracker never waits for the disk."""

import math
import os
import re
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from gazelet.errors import GazeletError
from gazelet.files.atomic import write_errors
from gazelet.files.sample_writer import COLUMNS, cells_of, guard_text
from gazelet.records.events import UNPRINTABLE, Event, Marker
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet.storage.profile import Profile
from gazelet_firmware import __version__

LOG_VERSION = 1
FLUSH_S = 0.25
MARKER = "marker"  # the last column, and the state of a row that has one
PROVENANCE = ("profile", "method", "camera", "software", "firmware")
MAX_FACT_LENGTH = 200


class LogWriter:
    def __init__(
        self,
        path: Path,
        screen: Screen,
        profile: Profile | None,
        distance_mm: float | None,
        *,
        live: bool,
        lens_known: bool = False,
        correction: str = "",
        provenance: dict[str, str] | None = None,
    ) -> None:
        self.path = path
        self.sample_count = self.drifted_count = 0
        self._waiting: deque[Sample | Marker] = deque()
        self._closing = threading.Event()
        self._failure: GazeletError | None = None
        facts = {
            "gazelet_log": LOG_VERSION,
            "started": datetime.now().astimezone().isoformat(timespec="milliseconds"),
            "started_s": f"{time.perf_counter():.6f}" if live else None,
            "software": f"gazelet {__version__}",
            **{name: _one_cell(text) for name, text in (provenance or {}).items() if text},
            **asdict(screen),
            "distance_mm": distance_mm or (profile and profile.distance_mm),
            "lens_known": 1 if lens_known else None,
            "accuracy_px": profile and _accuracy_px(profile),
            "correction": correction or None,
        }
        title = "".join(f"# {name}: {value}\n" for name, value in facts.items() if value is not None)
        if path.exists():
            raise GazeletError(f"{path} exists already. Name a new file for the log.")
        with write_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("xb", buffering=0)
        self._write(title + ",".join((*COLUMNS, MARKER)) + "\n")
        self._thread = threading.Thread(target=self._run, name="gazelet log", daemon=True)
        self._thread.start()

    def send(self, item: Sample | Event | Marker) -> None:
        """Raises GazeletError once the log has stopped, since a session must not go on unrecorded."""
        if self._failure:
            raise self._failure
        if not isinstance(item, Event):  # readers detect events from the samples
            self._waiting.append(item)
            self.sample_count += isinstance(item, Sample)
            self.drifted_count += isinstance(item, Sample) and item.valid and item.drifted

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._file.close()
        if self._failure:
            raise self._failure

    def _run(self) -> None:
        last = False
        while not last and not self._failure:
            last = self._closing.wait(FLUSH_S)
            if lines := [_line(self._waiting.popleft()) for _ in range(len(self._waiting))]:
                self._write("".join(lines))

    def _write(self, text: str) -> None:
        content, end = text.encode(), self._file.tell()
        try:
            while content:
                content = content[self._file.write(content) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(end)
            self._failure = GazeletError(
                f"Cannot write to {self.path}: {error.strerror}. It is whole up to here. Make room."
            )


def _one_cell(text: str) -> str:
    """A spreadsheet would split the line at a separator."""
    return " ".join(re.sub('[,;|"]', " ", UNPRINTABLE.sub(" ", text)).split())[:MAX_FACT_LENGTH]


def _accuracy_px(profile: Profile) -> float | None:
    with suppress(KeyError, TypeError, ValueError, OverflowError):  # it was never validated
        if math.isfinite(accuracy_px := float(profile.notes["validation"]["mean"]["px"])):
            return max(round(accuracy_px, 2), 0.01)
    return None


def _line(item: Sample | Marker) -> str:
    if isinstance(item, Sample):
        return ",".join(["" if cell is None else str(cell) for cell in cells_of(item).values()]) + ",\n"
    cells = {"time_s": f"{item.time_s:.6f}", "state": MARKER}
    # Always quoted, so that text which a power cut has shortened cannot pass for whole.
    text = guard_text(item.text).replace('"', '""')
    return ",".join(cells.get(column, "") for column in COLUMNS) + f',"{text}"\n'

"""A log as one eye-tracking recording of a BIDS 1.11 data set."""

import csv
import gzip
import io
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gazelet.analysis.report.quality import degrees_per_px
from gazelet.errors import GazeletError
from gazelet.files.atomic import write_atomically
from gazelet.files.sample_writer import guard_text
from gazelet.records.events import Event
from gazelet.storage.gaze_log import GazeLog
from gazelet_firmware import __version__

BIDS_VERSION = "1.11.0"
ABSENT = "n/a"
PLACE = "A fixation's mean or a saccade's end"
README = """Gaze recorded with gazelet, a camera-based tracker.

Each physio file holds unfiltered gaze in screen pixels from the top left, resampled to the camera's
usual rate. The physioevents file beside it lists the fixations, saccades and blinks that gazelet found,
and the events file lists the experiment's markers.
"""


def write_bids(
    log: GazeLog, root: Path, *, subject: str, task: str, session: str | None, run: int | None
) -> Path:
    """Adds to the data set at `root`, and never replaces a file of it. Returns the recording's file."""
    labels = {"sub": subject, "ses": session, "task": task, "run": run}
    parts = {key: f"{key}-{label}" for key, label in labels.items() if label is not None}
    for part in parts.values():
        if not re.fullmatch(r"[a-z]+-[A-Za-z0-9]+", part):
            raise GazeletError(f"BIDS does not allow {part!r}. Use only letters and digits in a label.")
    folder = root.joinpath(*(parts[key] for key in ("sub", "ses") if key in parts), "beh")
    stem = "_".join(parts.values())
    files = {folder / f"{stem}_{ending}": content for ending, content in _recording(log, task).items()}
    *_, physio = files
    # The same content is what an interrupted export has left.
    if taken := [path for path, content in files.items() if path.exists() and path.read_bytes() != content]:
        raise GazeletError(f"{taken[0]} exists already. Give another --subject, --session, --task or --run.")
    description = {
        "Name": root.resolve().name,
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "gazelet", "Version": __version__}],
    }
    if not (root / "dataset_description.json").exists():
        write_atomically(root / "dataset_description.json", _json(description))
    if not any(root.glob("README*")):
        write_atomically(root / "README", README)
    for path, content in files.items():
        write_atomically(path, content)
    return physio


def _recording(log: GazeLog, task: str) -> dict[str, bytes]:
    rate_hz, zero_s = round(1 / log.interval_s, 2) or 0.01, log.times_s[0]
    x, y, drifted = log.resampled(1 / rate_hz)
    times_s = np.arange(len(x)) / rate_hz
    columns = np.round(times_s, 6), np.round(x, 3), np.round(y, 3), drifted
    gaze = zip(*(column.tolist() for column in columns), strict=True)
    markers = [(f"{marker.time_s - zero_s:.6f}", 0, guard_text(marker.text)) for marker in log.markers]
    events = [_event_row(event, zero_s) for event in log.events]
    return {
        "events.tsv": _tsv([("onset", "duration", "trial_type"), *markers]),
        "events.json": _json({"TaskName": task, "StimulusPresentation": _presentation(log)}),
        "recording-eye1_physioevents.tsv.gz": _zipped(events),
        "recording-eye1_physioevents.json": _json(
            {
                "TaskName": task,
                "Columns": ["onset", "duration", "trial_type", "x_coordinate", "y_coordinate"],
                "OnsetSource": "timestamp",
                "Description": "Found by gazelet in the gaze before it was resampled.",
                "x_coordinate": {"Description": f"{PLACE}, from the screen's left edge.", "Units": "pixel"},
                "y_coordinate": {"Description": f"{PLACE}, from the screen's top edge.", "Units": "pixel"},
            }
        ),
        "recording-eye1_physio.json": _json(_sidecar(log, task, rate_hz)),
        "recording-eye1_physio.tsv.gz": _zipped(gaze),
    }


def _event_row(event: Event, zero_s: float) -> Sequence[object]:
    onset, duration = f"{event.start_s - zero_s:.6f}", f"{event.duration_s:.6f}"
    return onset, duration, event.kind, round(event.x_px, 3), round(event.y_px, 3)


def _sidecar(log: GazeLog, task: str, rate_hz: float) -> dict[str, Any]:
    error_deg = (log.accuracy_px or 0) * (degrees_per_px(log) or 0)
    known = {
        "SoftwareVersions": log.provenance.get("software"),
        "EyeTrackingMethod": log.provenance.get("method"),
        "AverageCalibrationError": round(error_deg, 3),
    }
    return {
        "TaskName": task,
        "PhysioType": "eyetrack",
        "Manufacturer": "gazelet",
        **{name: value for name, value in known.items() if value},
        "SamplingFrequency": rate_hz,
        "StartTime": 0,
        "Columns": ["timestamp", "x_coordinate", "y_coordinate", "drifted"],
        "RecordedEye": "cyclopean",
        "SampleCoordinateSystem": "gaze-on-screen",
        "timestamp": {"Description": "Time since the first sample.", "Units": "s"},
        "x_coordinate": {"Description": "Gaze from the screen's left edge.", "Units": "pixel"},
        "y_coordinate": {"Description": "Gaze from the screen's top edge.", "Units": "pixel"},
        "drifted": {"Description": "1 where the calibration had stopped fitting, so gaze is unreliable."},
    }


def _presentation(log: GazeLog) -> dict[str, Any]:
    screen, distance_mm = log.screen, log.eye_distance_mm()
    if not (screen.width_mm and screen.height_mm and distance_mm):
        raise GazeletError(
            f"BIDS needs the screen's size and measured distance, and {log.name} lacks one. "
            "Give them like --screen-mm 531x299 --distance-mm 600."
        )
    return {
        "ScreenDistance": round(distance_mm / 1000, 3),
        "ScreenOrigin": ["top", "left"],
        "ScreenResolution": [screen.width_px, screen.height_px],
        "ScreenSize": [round(screen.width_mm / 1000, 4), round(screen.height_mm / 1000, 4)],
    }


def _tsv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text, delimiter="\t", lineterminator="\n")
    table.writerows([cell if cell == cell else ABSENT for cell in row] for row in rows)
    return text.getvalue().encode()


def _zipped(rows: Iterable[Sequence[object]]) -> bytes:
    return gzip.compress(_tsv(rows), 6, mtime=0)


def _json(values: dict[str, Any]) -> bytes:
    return (json.dumps(values, indent=2) + "\n").encode()

"""Record a gaze log, or frames and targets to train on."""

from collections import deque
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from gazelet.analysis.evaluation import require_calibrated
from gazelet.calibration.display import CalibrationDisplay, CancelledError
from gazelet.calibration.plans import PLAN_NAMES, Plan, calibration_plan, validation_plan
from gazelet.cli import options
from gazelet.cli.gaze_screen import gaze_screen
from gazelet.cli.open_display import open_display
from gazelet.cli.results import describe_drift, warn
from gazelet.cli.stamped_lines import StampedLines, stamped_input
from gazelet.cli.streaming import learning_from_targets, stream_captures, stream_samples
from gazelet.client.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.link.feed import Capture
from gazelet.outputs.drift_requests import DriftRequests
from gazelet.records.events import Marker
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet.storage.recording import RecordingWriter
from gazelet.storage.video_tables import read_markers
from gazelet_firmware.formats.method_table import METHODS, follows_head

PLANS = (*PLAN_NAMES, "validation", "none")
Shot = tuple[Capture, tuple[float, float] | None]


def command(
    path: Annotated[Path, typer.Argument(help="A new .csv file for a gaze log, or a new folder for frames.")],
    source: options.SourceOption = None,
    profile: options.ProfileOption = None,
    markers: Annotated[
        bool, typer.Option("--markers", help="Log each line of standard input as a marker.")
    ] = False,
    marker_file: Annotated[
        Path | None, typer.Option(help="For a video's log: a CSV file with time_s and marker.")
    ] = None,
    offset_s: options.OffsetOption = None,
    learn: Annotated[
        bool,
        typer.Option("--learn", help="Learn from `drift correct X Y` markers, or a recording's targets."),
    ] = False,
    plan: Annotated[
        str | None,
        typer.Option(callback=options.one_of(PLANS), help=f"{', '.join(PLANS)}. Left out: standard."),
    ] = None,
    pictures: Annotated[
        bool, typer.Option("--pictures", help="Store whole pictures, which suit every method.")
    ] = False,
    method: options.MethodOption = None,
    monitor: options.MonitorOption = None,
    screen: options.ScreenOption = None,
    screen_mm: options.ScreenMmOption = None,
    distance_mm: options.DistanceOption = None,
    still_head: options.StillHeadOption = False,
    seconds: options.SecondsOption = None,
) -> None:
    """Record a gaze log to report on or export, or frames and targets to train or evaluate on.

    Without --pictures a folder holds only what the method measures: small crops of the eyes and, for
    face, one from brows to lips. Ctrl-C keeps what there is.
    """
    if offset_s is not None and not marker_file:
        raise GazeletError("--offset shifts the times of --marker-file. Give both or neither.")
    if path.suffix.lower() == ".csv":
        if pictures or plan not in (None, "none"):
            raise GazeletError("A gaze log holds no pictures or targets. For those, name a folder.")
        attached = read_markers(marker_file, offset_s or 0.0) if marker_file else []
        with connect(source, profile=profile) as client:
            if attached and not client.info.plays_file:
                raise GazeletError(
                    "--marker-file is for a video or a recording. For live gaze, use --markers."
                )
            client.require_gaze(method)
            samples = stream_samples(client, seconds, show_progress=not markers)
            if learn and not (markers or attached):
                if not client.info.plays_file:
                    raise GazeletError("--learn needs `drift correct X Y` markers. Add --markers.")
                samples = learning_from_targets(client, source, samples)
            with client.log(path, gaze_screen(client, screen, screen_mm), distance_mm) as log:
                late = _log(client, samples, DriftRequests(client, learn), markers, attached)
        print(f"Logged {log.sample_count} samples in {path}")
        if late:
            print(f"{late} of the {len(attached)} markers come after the last frame. Check their clock.")
        if log.drifted_count:
            print(describe_drift(log.drifted_count, log.sample_count))
        return
    if markers or marker_file or profile or learn:
        raise GazeletError("Markers, --learn and --profile are for a gaze log. Name a .csv file.")
    plan = plan or "standard"
    if seconds and plan != "none":
        raise GazeletError("A plan sets its own length. Use --seconds with --plan none.")
    with (
        connect(source, method=method or METHODS[0], lockstep=plan != "none" or bool(seconds)) as client,
        nullcontext() if plan == "none" else open_display(client, monitor) as display,
    ):
        known = display.screen if display else client.info.simulated_screen or client.info.screen
        chosen = options.choose_screen(screen, screen_mm, known)
        writer = RecordingWriter(path, chosen, distance_mm, "" if pictures else client.method)
        tap = None
        if pictures:
            from gazelet.sources.picture_tap import PictureTap  # loads OpenCV

            tap = PictureTap.on(client.connection.transport)
        still_head |= not follows_head(client.method, plan)
        shots = _planned(display, _plan(plan, still_head), chosen) if display else _free(client, seconds)
        start_s = None
        with suppress(KeyboardInterrupt, CancelledError), closing(shots):
            for (sample, observation), target in shots:
                content = tap.take(sample.sequence) if tap else observation
                if content is not None:
                    start_s = sample.time_s if start_s is None else start_s
                    writer.add(content, sample.time_s - start_s, target, tap.focal_px if tap else None)
    print(f"Recorded {writer.count} frames in {path}")


def _log(
    client: Client, samples: Iterable[Sample], drift: DriftRequests, markers: bool, attached: Sequence[Marker]
) -> int:
    """Returns how many `attached` markers came after the last frame."""
    waiting = deque(attached)
    lines = stamped_input() if markers else StampedLines()
    with suppress(KeyboardInterrupt):
        for sample in samples:
            require_calibrated(sample)
            while waiting and waiting[0].time_s <= sample.time_s:
                drift.mark(waiting[0].text, waiting.popleft().time_s)
                drift.answer()
            _mark(drift, lines, client.info.live)
    _mark(drift, lines, client.info.live)
    for marker in waiting:
        client.mark(marker.text, marker.time_s)
    return len(waiting)


def _mark(drift: DriftRequests, lines: StampedLines, live: bool) -> None:
    while lines:
        time_s, line = lines.popleft()
        try:
            drift.mark(line.decode("utf-8-sig"), time_s if live else None)
            drift.answer()
        except UnicodeDecodeError:
            warn(f"The marker {line[:40]!r} is not UTF-8, and is left out. Send UTF-8.")
        except GazeletError as error:
            warn(error)


def _plan(name: str, still_head: bool) -> Plan:
    if name != "validation":
        return calibration_plan(name, head_movement=not still_head)
    return validation_plan(step.place for other in PLAN_NAMES for step in calibration_plan(other).steps)


def _planned(display: CalibrationDisplay, plan: Plan, screen: Screen) -> Generator[Shot, None, None]:
    for each in display.perform(plan, screen):
        yield Capture(each.sample, each.observation), (each.target_x_px, each.target_y_px)


def _free(client: Client, seconds: float | None) -> Generator[Shot, None, None]:
    client.stream(observations=True)
    for capture in stream_captures(client, seconds, show_progress=True):
        yield capture, None

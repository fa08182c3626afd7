"""Fills page.html, the report on one log."""

from collections.abc import Iterable, Sequence
from functools import partial
from math import hypot, isnan
from pathlib import Path
from statistics import median

import numpy as np

from gazelet.analysis.regions import Attention, Region
from gazelet.analysis.report import drawings, quality
from gazelet.analysis.report.markup import NONE, angle, drift_table, fill, mean_error, page, table
from gazelet.records.events import Event
from gazelet.storage.gaze_log import GazeLog
from gazelet_firmware.tracking.event_detection import KIND_NAMES

MAX_LISTED_MARKERS = 500
LOSS_NAMES = {
    "blink": "Eyes shut",
    "eyes_lost": "Eyes not found",
    "no_head": "Nobody in view",
    quality.MISSING: "Frames missing",
    "disconnected": "Device unplugged",
    "uncalibrated": "Not calibrated",
    "other_camera": "Another camera",
}


def render_report(
    log: GazeLog,
    whole: GazeLog,
    regions: Sequence[Region] = (),
    screenshot: Path | None = None,
    part: str = "",
) -> str:
    """`log` may be a part of `whole`, whose targets serve where the part has none. `part` names it."""
    backdrop = f"url({drawings.backdrop(screenshot, log.screen)})" if screenshot else "none"
    fixations = log.events_of("fixation")
    shown, shares = fixations[: drawings.MAX_PATH_FIXATIONS], quality.time_shares(log)
    which = f"The first {len(shown)} of" if len(shown) < len(fixations) else "All"
    path_note = f"{which} {len(fixations):,} fixations, in order. Larger is longer."
    legend, checks = drawings.legend(regions), drift_table(log)
    body = fill(
        "page.html",
        tiles=_drift(log) + _accuracy(log, whole) + _precision(log) + _loss(shares) + _sampling(log),
        heat_map=drawings.heat_map(log.screen, drawings.places_of(fixations), regions) + legend,
        scan_path=drawings.scan_path(log.screen, shown, regions, float(log.times_s[0])) + legend,
        path_note=path_note if shown else "There are no fixations.",
        regions=_regions(log, regions),
        drift_checks=checks and f"<section><h2>Drift checks</h2>{checks}</section>",
        timeline=drawings.timeline(log),
        losses=table(("Cause", "Of the time"), _loss_rows(shares)),
        events=table(("Kind", "Count", "Per minute", "Median"), map(partial(_event_row, log), KIND_NAMES)),
        histogram=drawings.interval_histogram(log),
        markers=_markers(log),
    )
    title = f"Gaze report: {log.name}" + (part and f", {part}")
    return page(title, _facts(log), f"body {{ --backdrop: {backdrop}; }}", body)


def _facts(log: GazeLog) -> list[str]:
    screen, distance_mm = log.screen, log.eye_distance_mm()
    return [
        log.started[:16].replace("T", " "),
        drawings.clock(log.length_s),
        f"{len(log.times_s):,} samples",
        f"{screen.width_px} \N{MULTIPLICATION SIGN} {screen.height_px} px",
        f"{distance_mm / 10:.0f} cm away" if distance_mm else "no degrees without --distance-mm",
        *(text if name == "software" else f"{name} {text}" for name, text in log.provenance.items()),
    ]


def _accuracy(log: GazeLog, whole: GazeLog) -> str:
    if found := quality.accuracy(log) or quality.accuracy(whole):
        note = f"Mean error on this log's {len(found.targets)} targets: {found.mean.px:.1f} px"
        note += "." if found.mean.mm is None else f", or {found.mean.mm:.1f} mm."
        note += f" 95% of samples are within {found.p95.px:.0f} px."
        return _tile("Accuracy", mean_error(found), note)
    note = "Not measured in this log. Send the marker “target X Y” whenever you show a target."
    if log.accuracy_px and not log.drifted.any():
        note += f" The profile missed by {log.accuracy_px:.1f} px when it was calibrated."
    return _tile("Accuracy", NONE, note)


def _drift(log: GazeLog) -> str:
    if not log.drifted.any():
        return ""
    first_s = log.times_s[log.drifted][0] - log.times_s[0]
    note = f"The calibration had drifted for this share of the gaze, first at {drawings.clock(first_s)}."
    return _tile("Drifted", f"{quality.drifted_share(log):.1%}", f"{note} That gaze is unreliable.")


def _precision(log: GazeLog) -> str:
    if not (found := quality.precision(log)):
        return _tile("Precision", NONE, "Not measured, since there are no fixations.")
    note = f"RMS step within fixations: {found.step_px:.1f} px. RMS scatter: {found.scatter_px:.1f} px."
    return _tile("Precision", angle(log, found.step_px), note)


def _loss(shares: dict[str, float]) -> str:
    lost = max(1 - shares["tracking"], 0)
    note = f"Time without gaze. Blinks apart, it is {max(lost - shares['blink'], 0):.1%}."
    return _tile("Data loss", f"{lost:.1%}", note)


def _sampling(log: GazeLog) -> str:
    steps_ms = 1000 * np.diff(log.times_s)
    note = (
        f"Intervals have an SD of {steps_ms.std():,.1f} ms. "
        f"99% are within {np.percentile(steps_ms, 99):,.1f} ms, and the longest is {steps_ms.max():,.0f} ms."
    )
    return _tile("Sampling", f"{1 / log.interval_s:.1f} Hz", note)


def _loss_rows(shares: dict[str, float]) -> Iterable[Sequence[str]]:
    for place, (state, name) in enumerate(LOSS_NAMES.items()):
        if place < 4 or shares[state]:  # the others are rare
            yield name, f"{shares[state]:.2%}"


def _event_row(log: GazeLog, kind: str) -> Sequence[str]:
    events = log.events_of(kind)
    usual = f"{1000 * median(event.duration_s for event in events):.0f} ms" if events else NONE
    if events and kind == "saccade":
        usual = angle(log, median(map(_amplitude_px, events)), 1)
    return f"{kind.capitalize()}s", f"{len(events):,}", f"{60 * len(events) / log.length_s:.0f}", usual


def _regions(log: GazeLog, regions: Sequence[Region]) -> str:
    rows = [
        (
            name,
            f"{tally.dwell_s:.2f} s",
            f"{tally.dwell_s / log.length_s:.1%}",
            NONE if isnan(tally.first_look_s) else f"{tally.first_look_s - log.times_s[0]:.2f} s",
            f"{tally.visit_count:,}",
            f"{tally.fixation_count:,}",
        )
        for name, tally in Attention(regions, log.events).tallies.items()
    ]
    listing = table(("Region", "Dwell time", "Of the time", "First look", "Visits", "Fixations"), rows)
    return f"<section><h2>Attention by region</h2>{listing}</section>" if rows else ""


def _markers(log: GazeLog) -> str:
    count = len(log.markers)
    rows = [(each.text, f"{each.time_s - log.times_s[0]:.3f} s") for each in log.markers[:MAX_LISTED_MARKERS]]
    title = f"Markers ({count})" if count == len(rows) else f"Markers (the first {len(rows)} of {count:,})"
    return f"<details><summary>{title}</summary>{table(('Text', 'Time'), rows)}</details>" if rows else ""


def _amplitude_px(saccade: Event) -> float:
    return hypot(saccade.x_px - saccade.start_x_px, saccade.y_px - saccade.start_y_px)


def _tile(title: str, figure: str, note: str) -> str:
    return f"<section><h2>{title}</h2><strong>{figure}</strong><p>{note}</p></section>"

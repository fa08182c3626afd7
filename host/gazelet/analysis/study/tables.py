"""A study's four tables, written as each log is read."""

import csv
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from math import inf, nan
from pathlib import Path

from gazelet.analysis.report import quality
from gazelet.analysis.study.stimuli import Stimulus
from gazelet.analysis.study.trials import Trial
from gazelet.analysis.table_export import TALLY_COLUMNS, region_rows
from gazelet.files.sample_writer import Cell, guard_text, opened, rounded
from gazelet.records.drift_checks import DriftCheck, drift_checks
from gazelet.records.events import Event
from gazelet.storage.gaze_log import GazeLog

KEYS = ("participant", "trial", "order", "stimulus")
TABLES = {
    "trials.csv": (
        *("start_s", "duration_s", "ended"),
        *("fixation_count", "mean_fixation_s", "saccade_count", "blink_count"),
    ),
    "fixations.csv": ("fixation", "start_s", "duration_s", "x", "y", "regions", "drifted"),
    "regions.csv": ("region", *TALLY_COLUMNS),
    "quality.csv": (
        *("accuracy_px", "accuracy_deg", "calibration_px", "precision_px", "precision_deg"),
        *("data_loss", "drifted_share", "drift_px", "drift_deg", "drift_corrected"),
    ),
}
Row = dict[str, Cell]


@dataclass(frozen=True)
class Viewing:
    """One person's trial."""

    trial: Trial
    stimulus: Stimulus
    log: GazeLog | None  # None if it has no samples

    @cached_property
    def fixations(self) -> list[Event]:
        return self.log.events_of("fixation") if self.log else []

    @cached_property
    def precision_px(self) -> float:
        return found.step_px if self.log and (found := quality.precision(self.log)) else nan

    @cached_property
    def tracked_s(self) -> float:
        tracked_s = float(quality.spans_s(self.log)[self.log.valid].sum()) if self.log else 0.0
        return min(tracked_s, self.trial.duration_s)

    @cached_property
    def drifted_share(self) -> float:
        return quality.drifted_share(self.log) if self.log else 0.0


class Participant:
    def __init__(self, name: str, log: GazeLog, viewings: list[Viewing]) -> None:
        self.name, self.log, self.viewings = name, log, viewings
        self.accuracy = quality.accuracy(log)
        self.checks = drift_checks(log.markers)
        self.degrees_per_px = quality.degrees_per_px(log) or nan

    def check_before(self, trial: Trial) -> DriftCheck | None:
        """The last one since the trial before began."""
        count = bisect_right(self.checks, trial.start_s, key=lambda check: check.time_s)
        since_s = self.viewings[trial.order - 2].trial.start_s if trial.order > 1 else -inf
        return self.checks[count - 1] if count and self.checks[count - 1].time_s > since_s else None


class StudyTables:
    """The files take their places when `stack` closes without an exception."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._writers = {}
        for name, columns in TABLES.items():
            file = stack.enter_context(opened(folder / name, live=False))
            self._writers[name] = csv.DictWriter(file, (*KEYS, *columns), lineterminator="\n")
            self._writers[name].writeheader()

    def add(self, person: Participant) -> None:
        for viewing in person.viewings:
            trial, stimulus = viewing.trial, viewing.stimulus
            keys: Row = dict(zip(KEYS, (person.name, trial.name, trial.order, stimulus.name), strict=True))
            regions = region_rows(viewing.log, stimulus.regions, trial.start_s)
            self._write("trials.csv", keys, [_trial_row(person, viewing)])
            self._write("fixations.csv", keys, _fixation_rows(viewing))
            self._write("regions.csv", keys, ({"region": row.pop("name")} | row for row in regions))
            self._write("quality.csv", keys, [_quality_row(person, viewing)])

    def _write(self, name: str, keys: Row, rows: Iterable[Row]) -> None:
        self._writers[name].writerows(
            {
                column: guard_text(cell) if isinstance(cell, str) else rounded(column, cell)
                for column, cell in (keys | row).items()
            }
            for row in rows
        )


def _trial_row(person: Participant, viewing: Viewing) -> Row:
    trial, fixations = viewing.trial, viewing.fixations
    kinds = [each.kind for each in viewing.log.events] if viewing.log else []
    return {
        "start_s": trial.start_s - float(person.log.times_s[0]),
        "duration_s": trial.duration_s,
        "ended": trial.ended,
        "fixation_count": len(fixations),
        "mean_fixation_s": sum(each.duration_s for each in fixations) / (len(fixations) or nan),
        "saccade_count": kinds.count("saccade"),
        "blink_count": kinds.count("blink"),
    }


def _fixation_rows(viewing: Viewing) -> Iterable[Row]:
    for number, each in enumerate(viewing.fixations, 1):
        inside = (region.name for region in viewing.stimulus.regions if region.contains(each.x_px, each.y_px))
        yield {
            "fixation": number,
            "start_s": each.start_s - viewing.trial.start_s,
            "duration_s": each.duration_s,
            "x": each.x_px,
            "y": each.y_px,
            "regions": " | ".join(dict.fromkeys(inside)),
            "drifted": bool(viewing.log and viewing.log.drifted_during(each)),
        }


def _quality_row(person: Participant, viewing: Viewing) -> Row:
    accuracy = (viewing.log and quality.accuracy(viewing.log)) or person.accuracy
    check = person.check_before(viewing.trial)
    return {
        "accuracy_px": accuracy.mean.px if accuracy else None,
        "accuracy_deg": accuracy.mean.deg if accuracy else None,
        "calibration_px": person.log.accuracy_before(viewing.trial.start_s),
        "precision_px": viewing.precision_px,
        "precision_deg": viewing.precision_px * person.degrees_per_px,
        "data_loss": 1 - viewing.tracked_s / (viewing.trial.duration_s or nan),
        "drifted_share": viewing.drifted_share,
        "drift_px": check.error_px if check else None,
        "drift_deg": check.error_px * person.degrees_per_px if check else None,
        "drift_corrected": check.corrected if check else None,
    }

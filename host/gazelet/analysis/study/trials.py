"""A log's trials, from its markers."""

import re
from dataclasses import dataclass

from gazelet.errors import GazeletError
from gazelet.storage.gaze_log import GazeLog


@dataclass(frozen=True)
class Trial:
    name: str
    order: int  # from 1
    start_s: float
    end_s: float
    ended: bool  # False where the next trial or the log's end came before its end marker

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


def find_trials(log: GazeLog, start: str, end: str) -> list[Trial]:
    """A marker counts if it begins with those words. What follows `start` names the trial."""
    starts, ends = (
        re.compile(rf"{re.escape(text)}(?:$|[\s:=_-]+|(?<=\W)|(?<=\D)(?=\d))(.*)", re.IGNORECASE)
        for text in (start, end)
    )
    trials: list[Trial] = []
    running: tuple[str, float] | None = None

    def close(end_s: float, ended: bool) -> None:
        if running:
            (name, start_s), order = running, len(trials) + 1
            trials.append(Trial(name or str(order), order, start_s, max(start_s, end_s), ended))

    for marker in log.markers:
        begun, over = starts.fullmatch(marker.text), ends.fullmatch(marker.text)
        if begun and over and len(start) != len(end):  # as with "trial" and "trial end": the longer is meant
            begun, over = (begun, None) if len(start) > len(end) else (None, over)
        if begun or over:
            close(marker.time_s, bool(over))
            running = (begun[1], marker.time_s) if begun else None
    close(float(log.times_s[-1]) + log.interval_s, start.lower() == end.lower())
    if not trials:
        raise GazeletError(
            f"{log.name} has no marker that begins with {start!r}. "
            f"Leave it out, or give --trials two of its markers: {log.list_markers()}."
        )
    if len(trials) > 1 and not any(trial.ended for trial in trials):
        raise GazeletError(
            f"{log.name} has no marker that begins with {end!r}. Correct --trials, or give {start!r} twice "
            "if each trial lasts until the next."
        )
    return trials

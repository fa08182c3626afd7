"""Cut many gaze logs into trials: tidy tables, and one HTML page."""

import glob
import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from os.path import commonpath
from pathlib import Path
from typing import Annotated

import typer

from gazelet.analysis.study.page import StudyPage
from gazelet.analysis.study.stimuli import Stimuli, Stimulus
from gazelet.analysis.study.tables import TABLES, Participant, StudyTables, Viewing
from gazelet.analysis.study.trials import find_trials
from gazelet.cli.log_options import open_log
from gazelet.cli.options import DistanceOption, ScreenMmOption, ScreenOption
from gazelet.cli.overwrite import ForceOption, require_replaceable
from gazelet.cli.progress import counted
from gazelet.cli.results import warn
from gazelet.errors import GazeletError
from gazelet.files.atomic import write_atomically
from gazelet.storage.gaze_log import GazeLog

PAGE_NAME = "study.html"
MAX_NAMED = 5


def command(
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOG...", help="A log for each person, or their folder.")
    ],
    trials: Annotated[
        tuple[str, str], typer.Option(metavar="START END", help="The words that begin those two markers.")
    ],
    out: Annotated[Path, typer.Option(help="The folder to write in.")],
    stimuli: Annotated[
        Path | None, typer.Option(help="A CSV file with trial, stimulus (a picture) and regions (a file).")
    ] = None,
    screen: ScreenOption = None,
    screen_mm: ScreenMmOption = None,
    distance_mm: DistanceOption = None,
    force: ForceOption = False,
) -> None:
    """Cut many gaze logs into trials: tidy tables, and one HTML page.

    The words after START name a trial, as in "show cat". Without any, trials are numbered.
    """
    start, end = (text.strip() for text in trials)
    if not (start and end):
        raise GazeletError("--trials needs the words of two markers, like --trials show hide.")
    if out.exists() and not out.is_dir():
        raise GazeletError(f"{out} is a file. Give --out a folder.")
    logs = [log for path in logs for log in _expanded(path)]
    names, shown = _participants(logs), Stimuli(stimuli)
    if strangers := shown.participants_besides(names):
        warn(f"{stimuli}: participant {_some(strangers)} has no log. The logs are of {_some(names)}.")
    for name in (*TABLES, PAGE_NAME):
        require_replaceable(out / name, "a part of a study", force, (*logs, stimuli, *shown.files))
    page, size = None, ""
    with ExitStack() as stack:
        tables = StudyTables(out, stack)
        for path, name in counted(zip(logs, names, strict=True), "Reading the logs", len(logs)):
            log = open_log(path, screen, screen_mm, distance_mm)
            page, size = page or StudyPage(out.resolve().name, log.screen, len(logs)), size or _size(log)
            if _size(log) != size:
                raise GazeletError(
                    f"{path} is of a {_size(log)} screen and {logs[0]} of {size}, so their gaze cannot share "
                    "a map. Make a study for each size."
                )
            found = find_trials(log, start, end)
            unended = (each.name for each in found if not each.ended)
            _warn_of(path, unended, f"no marker {end!r}, so it runs on to the next or the log's end")
            if stimuli:
                unlisted = (each.name for each in found if not shown.of(name, each.name))
                _warn_of(path, unlisted, f"no row in {stimuli}")
            viewings = [
                Viewing(each, shown.of(name, each.name) or Stimulus(), log.during(each.start_s, each.end_s))
                for each in found
            ]
            person = Participant(name, log, viewings)
            tables.add(person)
            page.add(person)
        assert page
        write_atomically(out / PAGE_NAME, page.render().encode(errors="backslashreplace"))
    print(f"Wrote {out / PAGE_NAME}, and beside it {', '.join(TABLES)}: {page.trial_count} trials in all.")


def _expanded(path: Path) -> list[Path]:
    """A folder's CSV files, or what a pattern matches: the shells of Windows leave that to the program."""
    pattern = os.path.join(glob.escape(str(path)), "*.csv") if path.is_dir() else str(path)
    return [path] if path.is_file() else sorted(map(Path, glob.glob(pattern))) or [path]


def _participants(logs: Sequence[Path]) -> list[str]:
    """Each is named after the file or, where files share a name, after the part of the path that differs."""
    if len({path.resolve() for path in logs}) < len(logs):
        raise GazeletError("A log is given twice, so its trials would count twice. Give each once.")
    if len({path.stem for path in logs}) == len(logs):
        return [path.stem for path in logs]
    paths = [Path(os.path.abspath(path)) for path in logs]
    if len({path.name for path in paths}) == 1:
        paths = [path.parent for path in paths]
    shared = commonpath([path.parent for path in paths])
    return [path.relative_to(shared).as_posix() for path in paths]


def _size(log: GazeLog) -> str:
    return f"{log.screen.width_px} x {log.screen.height_px}"


def _warn_of(path: Path, trials: Iterable[str], lack: str) -> None:
    if names := list(trials):
        warn(f"{path}: trial {_some(names)} has {lack}.")


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:MAX_NAMED]) + f" and {len(names) - MAX_NAMED} more" * (len(names) > MAX_NAMED)

"""What the commands that read a gaze log share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gazelet.cli.options import choose_screen
from gazelet.storage.gaze_log import GazeLog
from gazelet.storage.log_reader import ESSENTIAL, read_log

LogArgument = Annotated[Path, typer.Argument(help="A gaze log, or any CSV file with time_s, x and y.")]
StartOption = Annotated[str | None, typer.Option("--start", help="From this marker, or so many seconds in.")]
EndOption = Annotated[str | None, typer.Option("--end", help="Up to this marker, or so many seconds in.")]
RegionsOption = Annotated[
    Path | None, typer.Option("--regions", help="A CSV file with name, left, top, width and height.")
]


def open_log(
    path: Path,
    screen: str | None,
    screen_mm: str | None,
    distance_mm: float | None,
    numbers: Sequence[str] = ESSENTIAL,
) -> GazeLog:
    log = read_log(path, partial(choose_screen, screen, screen_mm), numbers)
    return replace(log, distance_mm=distance_mm or log.distance_mm)

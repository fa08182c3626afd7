"""Make an HTML page of a gaze log: data quality, heat map and scan path."""

from pathlib import Path
from typing import Annotated

import typer

from gazelet.analysis.regions import read_regions
from gazelet.analysis.report.page import render_report
from gazelet.cli.log_options import EndOption, LogArgument, RegionsOption, StartOption, open_log
from gazelet.cli.options import DistanceOption, ScreenMmOption, ScreenOption
from gazelet.cli.overwrite import ForceOption, require_replaceable
from gazelet.cli.progress import progress
from gazelet.files.atomic import write_atomically


def command(
    log: LogArgument,
    out: Annotated[Path | None, typer.Option(help="The page. Left out: beside the log.")] = None,
    screenshot: Annotated[
        Path | None, typer.Option(help="A picture of the whole screen, to draw on.")
    ] = None,
    regions: RegionsOption = None,
    start: StartOption = None,
    end: EndOption = None,
    screen: ScreenOption = None,
    screen_mm: ScreenMmOption = None,
    distance_mm: DistanceOption = None,
    force: ForceOption = False,
) -> None:
    named = read_regions(regions) if regions else ()
    with progress("Reading the log"):
        gaze = open_log(log, screen, screen_mm, distance_mm)
        out = out or log.with_suffix(".html")
        require_replaceable(out, "a report", force, (log, regions, screenshot))
        part = " ".join(f"{word} {text}" for word, text in (("from", start), ("to", end)) if text)
        write_atomically(out, render_report(gaze.between(start, end), gaze, named, screenshot, part))
    print(f"Wrote {out}")

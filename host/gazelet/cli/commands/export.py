"""Convert a gaze log: CSV, JSON lines, events, regions, pymovements or BIDS."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from gazelet.analysis import table_export
from gazelet.analysis.bids import write_bids
from gazelet.analysis.regions import read_regions
from gazelet.cli.log_options import EndOption, LogArgument, RegionsOption, StartOption, open_log
from gazelet.cli.options import DistanceOption, ScreenMmOption, ScreenOption, one_of
from gazelet.cli.overwrite import ForceOption, require_replaceable
from gazelet.cli.progress import progress
from gazelet.cli.results import describe_drift, warn
from gazelet.errors import GazeletError
from gazelet.files.sample_writer import FORMATS, format_of
from gazelet.storage.log_reader import ESSENTIAL, NUMBERS

EXPORTS = (*FORMATS, "events", "regions", "pymovements", "bids")


def command(
    log: LogArgument,
    out: Annotated[
        Path | None, typer.Option(help="The file, or BIDS folder. Left out: standard output.")
    ] = None,
    form: Annotated[
        str | None,
        typer.Option("--format", callback=one_of(EXPORTS), help=f"{', '.join(EXPORTS)}. Left out: by --out."),
    ] = None,
    regions: RegionsOption = None,
    start: StartOption = None,
    end: EndOption = None,
    step_ms: Annotated[
        int | None, typer.Option(min=1, help="For pymovements. Left out: the nearest to the camera's.")
    ] = None,
    subject: Annotated[str, typer.Option(help="For BIDS.")] = "01",
    session: Annotated[str | None, typer.Option(help="For BIDS.")] = None,
    task: Annotated[str, typer.Option(help="For BIDS.")] = "gaze",
    run: Annotated[int | None, typer.Option(min=0, help="For BIDS.")] = None,
    screen: ScreenOption = None,
    screen_mm: ScreenMmOption = None,
    distance_mm: DistanceOption = None,
    force: ForceOption = False,
) -> None:
    form = form or ("regions" if regions else format_of(out))
    if (form == "regions") != bool(regions):
        raise GazeletError("--format regions and --regions FILE go together. Give both or neither.")
    require_replaceable(out, "an export", force, (log, regions))
    named = read_regions(regions) if regions else ()
    with progress("Exporting") if out else nullcontext():
        numbers = NUMBERS if form in FORMATS else ESSENTIAL
        gaze = open_log(log, screen, screen_mm, distance_mm, numbers).between(start, end)
        if form == "bids":
            if not out:
                raise GazeletError("BIDS is a folder of files. Name it with --out.")
            out = write_bids(gaze, out, subject=subject, task=task, session=session, run=run)
        elif form == "regions":
            table_export.write_regions(gaze, out, named)
        elif form == "pymovements":
            table_export.write_resampled(gaze, out, step_ms)
        elif form == "events":
            table_export.write_events(gaze, out)
        else:
            (table_export.write_csv if form == "csv" else table_export.write_json_lines)(gaze, out)
    if gaze.drifted.any():
        warn(describe_drift(int(gaze.drifted.sum()), len(gaze.drifted)))
    if out:
        print(f"Wrote {out}", file=sys.stderr)

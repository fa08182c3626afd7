"""Find the pupils and the head in each frame, with no calibration."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from gazelet.cli.input_files import picture_files, source_files
from gazelet.cli.options import SOURCES, MethodOption, SecondsOption
from gazelet.cli.overwrite import ForceOption, require_replaceable
from gazelet.cli.streaming import stream_samples
from gazelet.client.client import Client, connect
from gazelet.files.sample_writer import COLUMNS, Cell, cells_of, write_rows
from gazelet_firmware.formats.method_table import METHODS

GAZE_COLUMNS = ("drifted", "x", "y", "raw_x", "raw_y")


def command(
    source: Annotated[str, typer.Argument(help=SOURCES)],
    method: MethodOption = None,
    out: Annotated[Path | None, typer.Option(help="The CSV file. Left out: standard output.")] = None,
    stills: Annotated[bool, typer.Option("--stills", help="The pictures are unrelated.")] = False,
    seconds: SecondsOption = None,
    force: ForceOption = False,
) -> None:
    with connect(source, method=method or METHODS[0], stills=stills) as client:
        require_replaceable(out, "a table of features", force, source_files(client))
        columns = ["file", *(column for column in COLUMNS if column not in GAZE_COLUMNS)]
        write_rows(_rows(client, seconds, out), columns, out, "csv", live=client.info.live)


def _rows(client: Client, seconds: float | None, out: Path | None) -> Iterator[dict[str, Cell]]:
    files = picture_files(client)
    for sample in stream_samples(client, seconds, show_progress=out is not None):
        cells = cells_of(sample)
        cells["file"] = files[sample.sequence].name if files else None
        if sample.state == "uncalibrated":
            cells["state"] = "found"
        yield cells

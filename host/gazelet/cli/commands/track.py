"""Stream gaze as CSV or JSON lines."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from gazelet.analysis.evaluation import require_calibrated
from gazelet.cli.input_files import source_files
from gazelet.cli.options import MethodOption, ProfileOption, SecondsOption, SourceOption, one_of
from gazelet.cli.overwrite import ForceOption, require_replaceable
from gazelet.cli.results import warn
from gazelet.cli.streaming import learning_from_targets, stream_samples
from gazelet.client.client import connect
from gazelet.files.sample_writer import COLUMNS, FORMATS, Cell, cells_of, format_of, write_rows
from gazelet.link.feed import Item
from gazelet.records.events import Marker
from gazelet.records.sample import Sample


def command(
    source: SourceOption = None,
    profile: ProfileOption = None,
    method: MethodOption = None,
    out: Annotated[Path | None, typer.Option(help="The file. Left out: standard output.")] = None,
    form: Annotated[
        str | None,
        typer.Option("--format", callback=one_of(FORMATS), help="csv or jsonl. Left out: by --out."),
    ] = None,
    seconds: SecondsOption = None,
    stills: Annotated[bool, typer.Option("--stills", help="The pictures are unrelated.")] = False,
    lockstep: Annotated[bool, typer.Option("--lockstep", help="Run the simulator at full speed.")] = False,
    learn: Annotated[
        bool, typer.Option("--learn", help="Take a recording's targets as confirmed looks.")
    ] = False,
    force: ForceOption = False,
) -> None:
    """Stream gaze as CSV or JSON lines, one row a frame, until the source ends or Ctrl-C.

    A device uses the profile that it stores, unless --profile lends it another for this run.
    """
    form = form or format_of(out)
    with connect(source, profile=profile, stills=stills, lockstep=lockstep) as client:
        client.require_gaze(method)
        require_replaceable(
            out, "a track", force, chain([client.profile_path(profile)], source_files(client))
        )
        client.stream(events=False)
        if correction := client.describe_correction():
            warn(f"The gaze has a learned correction: {correction}")
        samples = stream_samples(client, seconds, show_progress=out is not None)
        if learn:
            samples = learning_from_targets(client, source, samples)
        rows = _rows(samples)
        with client.listening(_print_correction):
            first = list(islice(rows, 1))  # a wrong camera shows here, before `out` is touched
            write_rows(chain(first, rows), COLUMNS, out, form, live=not client.info.plays_file)


def _print_correction(item: Item) -> None:
    if isinstance(item, Marker):
        warn(f"At {item.time_s:.3f} s: {item.text}")


def _rows(samples: Iterable[Sample]) -> Iterator[dict[str, Cell]]:
    for sample in samples:
        require_calibrated(sample)
        yield cells_of(sample)

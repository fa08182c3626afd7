"""A command replaces only its own kind of output, unless forced, and never its input."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from gazelet.errors import GazeletError

HEAD_BYTES = 16384
# How each kind of output begins.
SIGNATURES = {
    "a track": rb'time_s,sequence,state,[\w,]+(?<!marker)\n|\{"time_s": [^,]+, "sequence"',
    "a table of features": rb"file,time_s,sequence,state,",
    "an export": rb'time_s,sequence,state,[\w,]+,marker\n|\{"type": "(sample|event|marker)"'
    rb"|kind,start_s,end_s,duration_s,|name,dwell_s,first_look_s,|time,x,y(,drifted)?\n0,",
    "a report": rb"<!doctype html>.{0,500}<title>Gaze report: ",
    "a part of a study": rb"<!doctype html>.{0,500}<title>Gaze study: "
    rb"|participant,trial,order,stimulus,(start_s,[\w,]+,blink_count|fixation,[\w,]+,drifted"
    rb"|region,[\w,]+,drifted_s|accuracy_px,[\w,]+,drift_corrected)\n",
    "a map of errors": rb"\x89PNG.{0,100}Software\x00gazelet",
    "a strip": rb"%PDF.*/Title \(gazelet strip\)",
    "a file of weights": rb'(\{"|PK.{28})gazelet_weights_version|/\* gazelet weights, ',
    "a profile": rb"PK.{28}profile\.json",
}

ForceOption = Annotated[bool, typer.Option("--force", help="Replace the output file, whatever it holds.")]


def require_replaceable(out: Path | None, kind: str, force: bool, inputs: Iterable[Path | None] = ()) -> None:
    if not (out and out.is_file()):
        return
    if any(path and path.exists() and out.samefile(path) for path in inputs):
        raise GazeletError(f"{out} is also the input. Write to another file.")
    if not force and out.stat().st_size:
        with out.open("rb") as file:
            if not re.match(SIGNATURES[kind], file.read(HEAD_BYTES), re.DOTALL):
                raise GazeletError(
                    f"{out} exists, and is not {kind} that gazelet wrote. "
                    "Choose another file, or replace it with --force."
                )

"""Samples, events and markers as CSV or JSON lines, in a file or on standard output."""

import csv
import io
import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TextIO

from gazelet.files.atomic import replacing, write_errors
from gazelet.records.events import Event, Marker
from gazelet.records.sample import Sample

Cell = str | int | float | None

FORMATS = ("csv", "jsonl")
FIELDS = {
    kind: {field.name.removesuffix("_px"): field.name for field in fields(kind)}
    for kind in (Sample, Event, Marker)
}
COLUMNS = tuple(FIELDS[Sample])
# A spreadsheet would run text that looks like a formula, so that gets an apostrophe first.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


def format_of(out: Path | None) -> str:
    return "jsonl" if out and out.suffix.lower() in (".jsonl", ".ndjson") else "csv"


def cells_of(item: Sample | Event | Marker) -> dict[str, Cell]:
    return {column: rounded(column, getattr(item, name)) for column, name in FIELDS[type(item)].items()}


def rounded(column: str, value: Cell) -> Cell:
    if isinstance(value, float):
        return round(value, 6 if column.endswith("_s") else 3) if math.isfinite(value) else None
    return int(value) if isinstance(value, bool) else value


def as_json(item: Sample | Event | Marker) -> str:
    return json.dumps({"type": type(item).__name__.lower()} | cells_of(item))


def guard_text(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def unguard_text(text: str) -> str:
    return text.removeprefix("'") if FORMULA.match(text) else text


def write_rows(
    rows: Iterable[dict[str, Cell]], columns: Sequence[str], out: Path | None, form: str, *, live: bool
) -> None:
    """Live rows cannot be had again, so each is written as it comes. Others replace `out` when complete."""
    with opened(out, live=live) as file:
        table = csv.writer(file, lineterminator="\n")
        if form == "csv":
            table.writerow(columns)
        for row in rows:
            if form == "csv":
                cells = (row[column] for column in columns)
                table.writerow([guard_text(cell) if isinstance(cell, str) else cell for cell in cells])
            else:
                file.write(json.dumps({column: row[column] for column in columns}) + "\n")
            if live:
                file.flush()


@contextmanager
def opened(out: Path | None, *, live: bool) -> Iterator[TextIO]:
    if out is None or str(out) == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
    elif live:
        with write_errors(out):
            out.parent.mkdir(parents=True, exist_ok=True)
            with out.open("w", encoding="utf-8", newline="") as file:
                yield file
    else:
        with replacing(out) as binary:
            text = io.TextIOWrapper(binary, "utf-8", "backslashreplace", newline="")
            try:
                yield text
            finally:
                text.detach()

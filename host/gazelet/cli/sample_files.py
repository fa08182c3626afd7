"""Samples as CSV or JSON lines, in a file or on standard output."""

import csv
import io
import json
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TextIO

from gazelet.atomic import replacing
from gazelet.sample import Sample

Cell = str | int | float | None

FORMATS = ("csv", "jsonl")
FIELDS = tuple(field.name for field in fields(Sample))
COLUMNS = tuple(name.removesuffix("_px") for name in FIELDS)


def cells_of(sample: Sample) -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    for column, name in zip(COLUMNS, FIELDS, strict=True):
        value = getattr(sample, name)
        if isinstance(value, float):
            value = round(value, 6 if name == "time_s" else 3) if math.isfinite(value) else None
        cells[column] = int(value) if isinstance(value, bool) else value
    return cells


def write_rows(
    rows: Iterable[dict[str, Cell]], columns: Sequence[str], out: Path | None, form: str, *, live: bool
) -> None:
    """Live rows cannot be had again, so each is written as it comes. Others replace `out` when complete."""
    with _opened(out, live) as file:
        table = csv.writer(file, lineterminator="\n")
        if form == "csv":
            table.writerow(columns)
        for row in rows:
            if form == "csv":
                table.writerow([_as_text(row[column]) for column in columns])
            else:
                file.write(json.dumps({column: row[column] for column in columns}) + "\n")
            if live:
                file.flush()


def _as_text(cell: Cell) -> Cell:
    """A spreadsheet would run a file's name that looks like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


@contextmanager
def _opened(out: Path | None, live: bool) -> Iterator[TextIO]:
    if out is None or str(out) == "-":
        yield sys.stdout
    elif live:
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

"""CSV tables as people and spreadsheets save them."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import TextIO

from gazelet.errors import GazeletError

MAX_TABLE_BYTES = 2**30
MAX_TITLE_LINES = 50
MAX_LINE_LENGTH = 2**17  # the most that `csv` takes for a cell
SEPARATORS = ",;\t|"
BLANKS = frozenset(("", "nan", "na", "n/a", "#n/a", "null", "none"))
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")


class Table:
    """Columns by name. `lines` holds each row's line in the file, and `title` the lines above the header."""

    def __init__(self, path: Path, names: list[str], separator: str, title: list[str]) -> None:
        self.path = path
        self.names = names
        self.title = title
        self.lines: list[int] = []
        self._kept: list[str] = []
        self._rows: list[tuple[str, ...]] = []
        self._separator = separator
        self._decimal_marks: dict[str, str] = {}
        self._ends_mid_line = False

    def __len__(self) -> int:
        return len(self._rows)

    def texts(self, name: str) -> list[str]:
        """A column that the file lacks reads as empty cells."""
        return [cell.strip() for cell in self._cells(name)]

    def numbers(self, name: str) -> list[float]:
        """NaN for an empty cell."""
        cells = self._cells(name)
        if "," in self._note_decimal_marks(name, cells):
            cells = [cell.replace(",", ".") for cell in cells]
        try:
            numbers = [float(cell) if cell else math.nan for cell in cells]
            if math.inf not in numbers and -math.inf not in numbers:
                return numbers
        except ValueError:
            pass
        return [self._number(name, row, cell.strip()) for row, cell in enumerate(cells)]

    def may_be_cut(self, name: str) -> bool:
        """Whether the file ends in mid-row, and this is the last column."""
        return self._ends_mid_line and bool(self._rows) and self.names[-1] == name

    def drop_last(self) -> None:
        del self._rows[-1], self.lines[-1]

    def error(self, row: int, problem: str) -> GazeletError:
        return GazeletError(f"{self.path}, line {self.lines[row]}: {problem}")

    def _cells(self, name: str) -> list[str]:
        if name not in self._kept:
            return [""] * len(self)
        if self.names.count(name) > 1:
            raise GazeletError(f"{self.path} has two columns named {name}. Remove one.")
        return list(map(itemgetter(self._kept.index(name)), self._rows))

    def _number(self, name: str, row: int, cell: str) -> float:
        if cell.lower() in BLANKS:
            return math.nan
        try:
            number = float(cell.replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.error(row, f"{name} is {self.texts(name)[row]!r}. Write a plain number, like 1234.5.")
        return number

    def _note_decimal_marks(self, name: str, cells: list[str]) -> str:
        """The marks in this column. Each file has one, and its first use must not look like thousands."""
        joined = "".join(cells)
        marks = "".join(mark for mark in ",." if mark in joined)
        for mark in marks:
            if mark in self._decimal_marks:
                continue
            row = next(row for row, cell in enumerate(cells) if mark in cell)
            self._decimal_marks[mark] = f"{cells[row]!r} on line {self.lines[row]}"
            if len(self._decimal_marks) > 1:
                seen = " and ".join(self._decimal_marks.values())
                raise self.error(row, f"numbers mix commas and points ({seen}). Write them like 1234.5.")
            # Semicolons come with decimal commas, but some programs write them with times like 12.033.
            ambiguous = self._separator != ";" if mark == "," else self._separator == ";" and name != "time_s"
            if ambiguous and all(MAYBE_THOUSANDS.fullmatch(cell.strip()) for cell in cells if mark in cell):
                kind = "comma" if mark == "," else "point"
                raise self.error(
                    row, f"the {kind} in {name} {cells[row]!r} is ambiguous. Write it like 1234.5."
                )
        return marks

    def _whole_lines(self, lines: Iterable[str], growing: bool) -> Iterator[str]:
        """A `growing` file's last line is left out if it was cut short."""
        try:
            for line in lines:
                if line[-1] not in "\r\n":
                    line = line.rstrip("\0")
                    if growing and (line.count('"') % 2 or line.count(self._separator) < len(self.names) - 1):
                        return
                    self._ends_mid_line = bool(line.replace(self._separator, "").strip())
                yield line
        except UnicodeDecodeError as error:
            if not growing or error.reason != "unexpected end of data":
                raise

    def _fill(self, lines: Iterable[str], wanted: Sequence[str], batch_rows: int | None) -> Iterator["Table"]:
        width = len(self.names)
        self._kept = [name for name in wanted if name in self.names]
        pick = itemgetter(*map(self.names.index, self._kept), 0)  # the extra one makes it always a tuple
        above = len(self.title) + 1
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if not (row and row[0].strip()) and not "".join(row).strip():
                    continue
                if len(self._rows) == batch_rows:
                    yield self
                    self._rows, self.lines = [], []
                self.lines.append(above + reader.line_num)
                if len(row) != width:
                    if "".join(row[width:]).strip():
                        raise self.error(
                            -1, f"{len(row)} cells under {width} headings. Check the separators."
                        )
                    row += [""] * (width - len(row))
                self._rows.append(pick(row))
        except csv.Error as error:
            raise GazeletError(
                f"{self.path}, line {above + reader.line_num}: {error}. Check the quotation marks."
            ) from error
        yield self


def read_table(path: Path, required: Sequence[str], *, max_bytes: int = MAX_TABLE_BYTES) -> Table:
    """The header is the first line that names every required column, in any letter case."""
    (table,) = read_batches(path, required, None, None, max_bytes=max_bytes)
    return table


def read_batches(
    path: Path,
    required: Sequence[str],
    others: Sequence[str] | None,
    batch_rows: int | None,
    *,
    growing: bool = False,
    max_bytes: int = MAX_TABLE_BYTES,
) -> Iterator[Table]:
    """One table, at least once, which holds the next rows each time.

    Naming the `others` that will be read saves memory. A `growing` file may end in half a row.
    """
    try:
        if path.stat().st_size > max_bytes:
            raise GazeletError(f"{path} is larger than {max_bytes >> 20} MB. Split it.")
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = _bounded_lines(path, file)
            table = _find_header(path, lines, required)
            wanted = table.names if others is None else (*required, *others)
            yield from table._fill(table._whole_lines(lines, growing), wanted, batch_rows)
    except UnicodeDecodeError as error:
        raise GazeletError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except OSError as error:
        raise GazeletError(f"Cannot read {path}: {error.strerror}.") from error


def plain_name(heading: str) -> str:
    """`Target X` and `target-x` both mean target_x."""
    return re.sub(r"[\s_-]+", "_", heading.strip().lower())


def _bounded_lines(path: Path, file: TextIO) -> Iterator[str]:
    for line in iter(partial(file.readline, MAX_LINE_LENGTH), ""):
        if len(line) == MAX_LINE_LENGTH and line[-1] != "\0":  # a power cut can leave zero padding
            raise GazeletError(f"{path} has a line of {MAX_LINE_LENGTH} characters or more. Is it a table?")
        yield line


def _find_header(path: Path, lines: Iterator[str], required: Sequence[str]) -> Table:
    title: list[str] = []
    lacking = list(required)
    for line in islice(lines, MAX_TITLE_LINES):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            names = [plain_name(cell) for cell in cells]
            lacking = min(lacking, [name for name in required if name not in names], key=len)
            if not lacking:
                return Table(path, names, separator, title)
        title.append(line.rstrip("\r\n"))
    raise GazeletError(
        f"{path} has no column named {', '.join(lacking)}. Its header needs {','.join(required)}."
    )

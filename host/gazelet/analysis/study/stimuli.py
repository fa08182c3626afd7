"""The table that gives each trial its picture and regions."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from unicodedata import normalize

from gazelet.analysis.regions import Region, read_regions
from gazelet.errors import GazeletError
from gazelet.files.csv_table import read_table

MAX_STIMULI_BYTES = 2**25


@dataclass(frozen=True)
class Stimulus:
    name: str = ""  # the picture, as the table has it
    picture: Path | None = None
    regions_file: Path | None = None
    regions: tuple[Region, ...] = field(default=(), compare=False)


class Stimuli:
    """A row that names a participant goes before one that does not."""

    def __init__(self, path: Path | None = None) -> None:
        self._rows = _read(path) if path else {}

    @property
    def files(self) -> set[Path | None]:
        return {file for each in self._rows.values() for file in (each.picture, each.regions_file)}

    def participants_besides(self, names: Iterable[str]) -> list[str]:
        return sorted({participant for participant, _ in self._rows} - {"", *map(_plain, names)})

    def of(self, participant: str, trial: str) -> Stimulus | None:
        return self._rows.get(_key(participant, trial)) or self._rows.get(_key("", trial))


def _key(participant: str, trial: str) -> tuple[str, str]:
    return _plain(participant), _plain(trial)


def _plain(name: str) -> str:
    """A spreadsheet turns 07 into 7, and macOS spells a file's accents apart from their letters."""
    return (name.lstrip("0") or "0") if name.isdecimal() else normalize("NFKC", name).casefold()


def _read(path: Path) -> dict[tuple[str, str], Stimulus]:
    table = read_table(path, ("trial",), max_bytes=MAX_STIMULI_BYTES)
    if not (len(table) and {"stimulus", "regions"} & set(table.names)):
        raise GazeletError(f"{path} lists no stimuli. Give it rows under the header trial,stimulus,regions.")
    rows: dict[tuple[str, str], Stimulus] = {}
    regions_in = cache(lambda file: tuple(read_regions(file)) if file else ())
    cells = zip(*map(table.texts, ("participant", "trial", "stimulus", "regions")), strict=True)
    for row, (participant, trial, *names) in enumerate(cells):
        if not trial:
            raise table.error(row, "trial is empty. Give the trial's name or number.")
        picture, regions = (path.parent / name.replace("\\", "/") if name else None for name in names)
        for file in (picture, regions):
            if file and not file.is_file():
                raise table.error(row, f"there is no file {file}. Give its path from the table's folder.")
        stimulus = Stimulus(names[0], picture, regions, regions_in(regions))
        if rows.setdefault(_key(participant, trial), stimulus) != stimulus:
            raise table.error(row, f"trial {trial} has another row. Remove one, or add a column participant.")
    return rows

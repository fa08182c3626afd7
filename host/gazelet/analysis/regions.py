"""Attention to named parts of the screen.

Only fixations count, so a region that the eye merely flies over, or that one wild sample lands in,
gets none.
"""

import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from math import isclose, isnan, nan
from pathlib import Path

from gazelet.errors import GazeletError
from gazelet.files.csv_table import read_table
from gazelet.records.events import Event

COLUMNS = ("name", "left", "top", "width", "height")
MAX_REGIONS = 1000
MAX_REGIONS_BYTES = 2**23
MAX_ABSENCE_S = 1.0  # without any fixation: a blink is shorter, and does not end a visit


@dataclass(frozen=True)
class Region:
    """Rectangles that share a name are one region."""

    name: str
    left_px: float
    top_px: float
    width_px: float
    height_px: float

    def contains(self, x_px: float, y_px: float) -> bool:
        return 0 <= x_px - self.left_px < self.width_px and 0 <= y_px - self.top_px < self.height_px


@dataclass
class Tally:
    dwell_s: float = 0.0  # the sum of its fixations
    first_look_s: float = nan  # the start of its first fixation
    visit_count: int = 0
    fixation_count: int = 0


class Attention:
    """Give it events as they come, or all at once. Overlapping regions each get the whole fixation."""

    def __init__(self, regions: Iterable[Region], events: Iterable[Event] = ()) -> None:
        self.regions = tuple(regions)
        self.tallies = {region.name: Tally() for region in self.regions}
        self._inside: set[str] = set()
        self._end_s = 0.0
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        if event.kind != "fixation" or not event.finished:
            return
        before = self._inside if event.start_s - self._end_s <= MAX_ABSENCE_S else set()
        self._inside = {region.name for region in self.regions if region.contains(event.x_px, event.y_px)}
        self._end_s = event.end_s
        for name in self._inside:
            tally = self.tallies[name]
            if not tally.fixation_count:
                tally.first_look_s = event.start_s
            tally.dwell_s += event.duration_s
            tally.fixation_count += 1
            tally.visit_count += name not in before


def read_regions(path: str | Path) -> list[Region]:
    """A CSV file with the columns name, left, top, width and height, in screen pixels."""
    table = read_table(Path(path), COLUMNS, max_bytes=MAX_REGIONS_BYTES)
    if not 0 < len(table) <= MAX_REGIONS:
        raise GazeletError(f"{path} lists {len(table)} regions. Give from 1 to {MAX_REGIONS}.")
    regions = list(map(Region, table.texts("name"), *map(table.numbers, COLUMNS[1:])))
    if _is_total(regions[-1], regions[:-1]):
        regions.pop()
    for row, region in enumerate(regions):
        if not region.name or isnan(region.left_px + region.top_px + region.width_px + region.height_px):
            raise table.error(row, f"a cell is empty. Give each region its {', '.join(COLUMNS)}.")
        if min(region.width_px, region.height_px) <= 1:
            raise table.error(
                row,
                f"{region.name} measures {region.width_px:g} x {region.height_px:g}. "
                "Give its size in pixels, not as a share of the screen.",
            )
    return regions


def _is_total(last: Region, others: list[Region]) -> bool:
    """A spreadsheet's row of sums. A shop's region named Total has numbers of its own, and stays."""
    sums = map(sum, zip(*(astuple(region)[1:] for region in others), strict=True))
    cells = list(zip(astuple(last)[1:], sums, strict=False))
    if re.search(r"total|\bsum", last.name, re.IGNORECASE):
        return bool(cells) and all(isnan(cell) or isclose(cell, total) for cell, total in cells)
    return len(others) > 1 and all(isclose(cell, total) for cell, total in cells)

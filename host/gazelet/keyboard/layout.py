"""Where a page's keys lie, in the calibrated screen's pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from gazelet.screen import Screen
from gazelet_firmware.pointer.keys import Key

WIDTH, HEIGHT = 0.9, 0.55  # of the screen: under half of it, and clear of the pointer's tab
TALLEST = 0.42  # of its own width, for an upright screen
# Across, in letter keys.
SIDE, GUTTER, MIDDLE = 1.4, 0.2, 10
COLUMNS = 2 * (SIDE + GUTTER) + MIDDLE
# Down, as shares of the height. The line of text keeps the top row away from the letters.
TOP_ROW, TEXT_LINE = 0.2, 0.11
GAP = "__"
SUGGESTIONS = ("word1", "word2", "word3", "word4")
SUGGESTION_WIDTH = 1.45  # of the top row's other keys
_RANKS = {command: rank for rank, command in enumerate(("accept", *SUGGESTIONS))}


@dataclass(frozen=True)
class Page:
    """Each string lists keys, as layouts.toml describes."""

    top: str
    left: str
    right: str
    rows: Sequence[str]


class Layout:
    def __init__(self, page: Page, screen: Screen, at_top: bool) -> None:
        width = WIDTH * screen.width_px
        height = min(HEIGHT * screen.height_px, TALLEST * width)
        left, top = (screen.width_px - width) / 2, 0.0 if at_top else screen.height_px - height
        right, bottom = left + width, top + height
        self.pitch_px = pitch = width / COLUMNS
        self.frame = Key("", left, top, right, bottom)
        self.text_line = Key("", left, top + TOP_ROW * height, right, top + (TOP_ROW + TEXT_LINE) * height)
        below = self.text_line.bottom

        self.keys = [
            Key(name, x, top, to, self.text_line.top) for name, x, to in _spread(page.top, left, right)
        ]
        for column, x in ((page.left, left), (page.right, right - SIDE * pitch)):
            self.keys += [
                Key(name, x, y, x + SIDE * pitch, to) for name, y, to in _spread(column, below, bottom)
            ]
        self.middle: list[Key] = []
        longest, row_height = max(len(row.split()) for row in page.rows), (bottom - below) / len(page.rows)
        for number, row in enumerate(page.rows):
            half, y = MIDDLE * pitch * len(row.split()) / longest / 2, below + number * row_height
            spans = _spread(row, screen.width_px / 2 - half, screen.width_px / 2 + half)
            self.middle += [Key(name, x, y, to, y + row_height) for name, x, to in spans]
        self.keys += self.middle


def rank_of(command: str) -> int | None:
    """Which candidate the key types, if it is for one."""
    return _RANKS.get(command)


def centre_of(key: Key) -> complex:
    return complex(key.left + key.right, key.top + key.bottom) / 2


def distance_to(key: Key, point: complex) -> float:
    """Zero inside it."""
    x, y = point.real, point.imag
    return abs(complex(max(key.left - x, 0, x - key.right), max(key.top - y, 0, y - key.bottom)))


def _spread(names: str, start: float, end: float) -> Iterator[tuple[str, float, float]]:
    sizes = [
        (name, len(list(run)) * (SUGGESTION_WIDTH if name in SUGGESTIONS else 1))
        for name, run in groupby(names.split())
    ]
    step = (end - start) / sum(size for _, size in sizes)
    for name, size in sizes:
        if name != GAP:
            yield name, start, start + size * step
        start += size * step

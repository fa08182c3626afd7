"""The strip at any roll. The column search needs it nearly level, so a steep one is resampled until it is.

It is seeded along the frame's rows, and its direction is the structure tensor's (Bigun and Granlund 1987).
"""

import math

from ...formats.strip_dimensions import BAND_MM, WIDTH_MM
from ...imaging.frame import Frame
from ...imaging.patch import Patch
from ...kernels.viper import compiled, ptr8
from .search import Strip, StripSearch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_STEEP = 0.42  # a slope of 23 degrees
_COLUMNS, _ROWS, _SLICE = 288, 64, 8  # The view is cut in slices, to spare a microcontroller's memory.
_FINE_PX, _COARSE_PX = 224, 126  # the strip's width in the view, to measure it and to find it
_SEED_ROWS, _PHASES, _MOST_VIEWS = 8, 3, 3  # rows a frame; frames until they repeat; views a frame
_AROUND = 14  # a seed's patch, at eight samples a band
_LEAST_COHERENCE = 0.85


@compiled
def _direction(patch: ptr8) -> "tuple[float, float]":
    """The angle along which the patch is striped, and how purely, from 0 to 1."""
    xx = xy = yy = 0.0
    for row in range(_AROUND - 1):
        for at in range(row * _AROUND, (row + 1) * _AROUND - 1):
            falling, rising = patch[at + _AROUND + 1] - patch[at], patch[at + 1] - patch[at + _AROUND]
            x, y = float(falling + rising), float(falling - rising)
            xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
    return math.atan2(-2 * xy, yy - xx) / 2, math.sqrt((xx - yy) ** 2 + 4 * xy * xy) / (xx + yy + 1)


class AnyRollSearch:
    def __init__(self) -> None:
        self._search = StripSearch()
        self._seed, self._slice = Patch(_AROUND, _AROUND), Patch(_COLUMNS, _SLICE)
        self._pixels = bytearray(_COLUMNS * _ROWS)
        self._view = Frame(self._pixels, _COLUMNS, _ROWS, _COLUMNS, 0)
        self._phase = 0

    def near(self, frame: Frame, last: Strip) -> "Strip | None":
        """The same way up as the last."""
        if abs(last.span_y) < _STEEP * abs(last.span_x):
            strip = self._search.near(frame, last)
            return strip.turned_over() if strip and last.span_x < 0 else strip
        strip = self._levelled(frame, last, _FINE_PX)
        if strip is None:
            strip = self._levelled(frame, last, _COARSE_PX)
            return strip and self._levelled(frame, strip, _FINE_PX)
        return strip

    def anywhere(self, frame: Frame) -> "Iterator[Strip]":
        """Either way up."""
        yield from self._search.anywhere(frame)
        self._phase = (self._phase + 1) % (_PHASES * _SEED_ROWS)
        views = 0
        for index in range(_SEED_ROWS):
            # Each frame starts on another row, so that stripes in the room cannot use up every view.
            share = (index + self._phase) % _SEED_ROWS + (self._phase % _PHASES + 0.5) / _PHASES
            y = int(share * frame.height / _SEED_ROWS)
            for x, band_px in self._search.seeds_in_row(frame, y):
                self._seed.cut(frame, x, y, band_px / 8, 0.0)
                roll, coherence = _direction(self._seed.pixels)
                if coherence < _LEAST_COHERENCE or abs(math.tan(roll)) < _STEEP / 2:
                    continue
                step = max(band_px * abs(math.sin(roll)) * WIDTH_MM / BAND_MM / _COARSE_PX, 1.0)
                placing = self._cut(frame, x, y, step * math.cos(roll), step * math.sin(roll))
                rough = self._search.through(self._view, _COLUMNS // 2)
                strip = rough and self._levelled(frame, rough.placed(*placing), _FINE_PX)
                if strip and self._search.is_printed(frame, strip):
                    yield strip
                views += 1
                if views == _MOST_VIEWS:
                    return

    def _levelled(self, frame: Frame, guess: Strip, width_px: int) -> "Strip | None":
        width = min(width_px, guess.width_px)
        placing = self._cut(frame, guess.x, guess.y, guess.span_x / width, guess.span_y / width)
        left, right = (_COLUMNS - width) / 2, (_COLUMNS + width) / 2
        band = guess.band_px * width / guess.width_px
        top, bottom = _ROWS / 2 - band, _ROWS / 2 + band
        level = Strip((left, top, left, bottom, right, top, right, bottom), guess.variances)
        strip = self._search.near(self._view, level)
        if strip is None:
            return None
        strip = strip.placed(*placing)
        # The view repeats the frame's border, where bands that run out of the frame seem to end.
        outline = strip.outline()
        inside = all(
            0 <= outline[at] < frame.width and 0 <= outline[at + 1] < frame.height for at in (0, 2, 4, 6)
        )
        return strip if inside else None

    def _cut(self, frame: Frame, x: float, y: float, step_x: float, step_y: float) -> "tuple[float, ...]":
        """Fill the view. Returns where its first pixel is in the frame, and the step."""
        for row in range(0, _ROWS, _SLICE):
            down = row + (_SLICE - _ROWS) / 2
            self._slice.cut(frame, x - down * step_y, y + down * step_x, step_x, step_y)
            self._pixels[row * _COLUMNS : (row + _SLICE) * _COLUMNS] = self._slice.pixels
        return self._slice.in_frame(0, _SLICE - _ROWS) + (step_x, step_y)

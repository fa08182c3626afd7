"""The column-array search for the strip (Piratla and Jayasumana 2002, section 4.1)."""

import math
from array import array

from ...imaging.frame import HEIGHT, WIDTH, Frame
from ...imaging.luma import ensure_grey
from ...imaging.patch import Patch
from ...kernels.buffers import floats, halfwords, words
from ...kernels.strip_bands import (
    BOTTOM,
    LEFT,
    POINT_BAND,
    POINT_ROW,
    RIGHT,
    TOP,
    band_phases,
    dark_runs,
    follow_bands,
    match_bands,
)
from ...kernels.viper import Floats, compiled, ptr8, ptr16, ptr32
from . import ends, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ROOM = 160  # steps of half a band; the strip is 70 long
_SHORTEST, _LONGEST = 26, 48  # in bands: 35, less for a turned head and more for a nodding one
_PLAIN = 36  # A longer course that is also crooked has run on into blinds.
_NARROWEST_PX = 85
_VAGUEST_END = 0.008  # of the strip's width
_TRAVELS = (0.035, 0.2)  # how far the last strip is taken to have moved, in turn, as shares of its width
_MAX_SIDE = 8192
_SINE = array("H", [128 + round(127 * math.sin(step * math.pi / 128)) for step in range(324)])


@compiled
def _geometry(
    ax: float, ay: float, bx: float, by: float, cx: float, cy: float, dx: float, dy: float
) -> "tuple[float, float, float, float, float, float]":
    span_x, span_y = (cx + dx - ax - bx) / 2, (cy + dy - ay - by) / 2
    width = math.sqrt(span_x * span_x + span_y * span_y) + 1e-9
    across = (by + dy - ay - cy) * span_x - (bx + dx - ax - cx) * span_y
    return (ax + bx + cx + dx) / 4, (ay + by + cy + dy) / 4, span_x, span_y, width, across / width / 4


@compiled
def _outline(
    ax: float, ay: float, bx: float, by: float, cx: float, cy: float, dx: float, dy: float
) -> "tuple[float, ...]":
    lx, ly, rx, ry = 0.75 * (bx - ax), 0.75 * (by - ay), 0.75 * (dx - cx), 0.75 * (dy - cy)
    return ax - lx, ay - ly, cx - rx, cy - ry, dx + rx, dy + ry, bx + lx, by + ly


class Strip:
    """A strip in a frame.

    `corners` are x, y of the points where the two black bands' centre lines meet the ends: upper
    left, lower left, upper right, lower right. `variances` are the variances of the ends' slants.
    """

    def __init__(self, corners: "tuple[float, ...]", variances: "tuple[float, float]") -> None:
        self.corners = corners
        self.variances = variances
        self.x, self.y, self.span_x, self.span_y, self.width_px, self.band_px = _geometry(*corners)

    def turned_over(self) -> "Strip":
        """The bands look the same upside down."""
        ax, ay, bx, by, cx, cy, dx, dy = self.corners
        return Strip((dx, dy, cx, cy, bx, by, ax, ay), (self.variances[1], self.variances[0]))

    def placed(self, x: float, y: float, step_x: float, step_y: float) -> "Strip":
        """From a view into the frame, where the view starts at x, y and its rows run along a step."""
        corners: tuple[float, ...] = ()
        for at in range(0, 8, 2):
            column, row = self.corners[at : at + 2]
            corners += (x + column * step_x - row * step_y, y + column * step_y + row * step_x)
        area = step_x * step_x + step_y * step_y
        return Strip(corners, (self.variances[0] * area, self.variances[1] * area))

    def outline(self) -> "tuple[float, ...]":
        return _outline(*self.corners)


@compiled
def _box_around(
    pixels: ptr8,
    colours: ptr8,
    layout: ptr32,
    x: float,
    y: float,
    span_x: float,
    span_y: float,
    band: float,
    margin: float,
    box: ptr16,
) -> "tuple[int, int]":
    """Sets a box and makes it grey. Returns two columns to search, or zeros if it is too small."""
    half_x, half_y = abs(span_x) / 2 + band / 2 + margin, abs(span_y) / 2 + 2.2 * band + margin
    left, top = max(int(x - half_x), 0), max(int(y - half_y), 0)
    right, bottom = min(int(x + half_x), layout[WIDTH]), min(int(y + half_y), layout[HEIGHT])
    if right - left < 32 or bottom - top < 8:
        return 0, 0
    box[LEFT], box[TOP], box[RIGHT], box[BOTTOM] = left, top, right, bottom
    ensure_grey(pixels, colours, layout, left, top, right, bottom)
    return left + (right - left) // 3, right - (right - left) // 3


@compiled
def _find_seeds(pixels: ptr8, stride: int, x: int, box: ptr16, darkest: ptr16, seeds: ptr32) -> int:
    runs = dark_runs(pixels, stride, x, box[TOP], box[BOTTOM], darkest)
    return match_bands(pixels, stride, x, box[TOP], box[BOTTOM], darkest, runs, seeds)


@compiled
def _trace(
    pixels: ptr8,
    stride: int,
    height: int,
    seed: int,
    box: ptr16,
    seeds: ptr32,
    sine: ptr16,
    course: Floats,
    path: ptr32,
    points: Floats,
    plan: ptr32,
) -> bool:
    """Follow the bands from a seed and fit their course. Says whether they could be the strip's."""
    length, max_misses = 0.0, 1
    for _ in range(2):
        count = follow_bands(pixels, stride, box, seeds, seed, max_misses, path, _ROOM)
        length = 0.0 if count else 2.0 * _LONGEST  # None at all: they ran out of the box.
        if count >= 12:
            length = lines.course_from_path(path, count, points, course)
        if length > _LONGEST or (length > _PLAIN and not lines.is_straight(course, 0.06)):
            max_misses = 0
        elif 0 < length < _SHORTEST:
            max_misses = 12
        else:
            break
    if not (_SHORTEST <= length <= _LONGEST and lines.is_straight(course, 0.15)):
        return False
    columns, skip = lines.plan_segments(course, plan)
    band_phases(pixels, stride, height, plan, lines.SEGMENTS, columns, skip, sine)
    lines.course_from_phases(plan, (columns - 1) * skip / 2, points, course)
    return lines.is_straight(course, 0.025)


def _is_searchable(frame: Frame) -> bool:
    return 32 <= frame.width <= _MAX_SIDE and 8 <= frame.height <= _MAX_SIDE


class StripSearch:
    """Finds a strip that is rolled by up to 30 degrees, and takes it to be upright."""

    def __init__(self) -> None:
        self._box = halfwords(4)
        self._darkest = halfwords(_MAX_SIDE // 2)
        self._seeds = words(4 * 8)
        self._course = floats(lines.COURSE_SIZE)
        scratch = (words(4 * _ROOM + 9), floats(4 * _ROOM), words(8 * lines.SEGMENTS))
        self._tracing = (self._box, self._seeds, _SINE, self._course) + scratch
        self._end_parts = (self._course, floats(ends.SCRATCH_SIZE)) + Patch(ends.COLUMNS, ends.ROWS).parts
        self._overview = Patch(16, 9)  # a row a band

    def near(self, frame: Frame, last: Strip) -> "Strip | None":
        pixels, colours, layout, box = frame.pixels, frame.colours, frame.layout, self._box
        for travel in _TRAVELS:
            margin = travel * last.width_px
            columns = _box_around(
                pixels, colours, layout, last.x, last.y, last.span_x, last.span_y, last.band_px, margin, box
            )
            for strip in self._search(frame, columns) if columns[0] else ():
                return strip
        return None

    def anywhere(self, frame: Frame) -> "Iterator[Strip]":
        """Six spaced columns, then retries at offsets between them."""
        width, height = frame.width, frame.height
        if not _is_searchable(frame):
            return
        frame.ensure_grey(0, 0, width, height)
        spacing = min(width // 6, 240)
        columns = [x for part in (4, 0, 2, 6) for x in range(spacing * (part + 1) // 8, width - 2, spacing)]
        for strip in self._search_whole(frame, columns):
            if self.is_printed(frame, strip):
                yield strip

    def through(self, frame: Frame, column: int) -> "Strip | None":
        for strip in self._search_whole(frame, (column,)):
            return strip
        return None

    def seeds_in_row(self, frame: Frame, y: int) -> "list[tuple[float, float]]":
        """Where a row crosses five bands: the middle one's x, and a band's length along the row."""
        if not _is_searchable(frame):
            return []
        frame.ensure_grey(0, y, frame.width, y + 1)
        seeds, self._box[TOP], self._box[BOTTOM] = self._seeds, 0, frame.width - 1
        count = _find_seeds(frame.pixels, 1, y * frame.stride, self._box, self._darkest, seeds)  # as a column
        return [(seeds[at + POINT_ROW] / 256, seeds[at + POINT_BAND] / 256) for at in range(0, 4 * count, 4)]

    def is_printed(self, frame: Frame, strip: Strip) -> bool:
        """Averaged along their length, the bands are black on white and there are only five."""
        patch = self._overview
        steps = patch.columns + 2
        tall = strip.band_px * steps / strip.width_px
        patch.cut(frame, strip.x, strip.y, strip.span_x / steps, strip.span_y / steps, tall)
        rows = [
            sum(patch.pixels[at : at + patch.columns]) for at in range(0, len(patch.pixels), patch.columns)
        ]
        contrast = rows[4] - (rows[3] + rows[5]) / 2
        goes_on = min(rows[0], rows[8]) - max(rows[1], rows[7])
        return (
            contrast > 0.38 * rows[4]
            and goes_on < 0.55 * contrast
            and abs(rows[2] - rows[6]) < 0.5 * contrast
        )

    def _search_whole(self, frame: Frame, columns: "tuple[int, ...] | list[int]") -> "Iterator[Strip]":
        box = self._box
        box[LEFT], box[TOP], box[RIGHT], box[BOTTOM] = 0, 0, frame.width, frame.height
        return self._search(frame, columns)

    def _search(self, frame: Frame, columns: "tuple[int, ...] | list[int]") -> "Iterator[Strip]":
        """Inside `_box`."""
        pixels, stride, box = frame.pixels, frame.stride, self._box
        for x in columns:
            for seed in range(_find_seeds(pixels, stride, x, box, self._darkest, self._seeds)):
                if _trace(pixels, stride, frame.height, seed, *self._tracing):
                    strip = self._measure(frame)
                    if strip:
                        yield strip

    def _measure(self, frame: Frame) -> "Strip | None":
        corners, variances = ends.measure_ends(frame.pixels, frame.colours, frame.layout, *self._end_parts)
        strip = Strip(corners, variances)
        width, (left, right) = strip.width_px, variances
        most = (_VAGUEST_END * width) ** 2
        return strip if left <= most and right <= most and width >= _NARROWEST_PX else None

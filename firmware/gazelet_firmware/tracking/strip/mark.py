"""The raised mark, a black disc on a white flag, by its centroid: sum(darkness * x) / sum(darkness)."""

import math

from ...formats.strip_dimensions import BAND_MM, FLAG_MM, MARK_RADIUS_MM, WIDTH_MM
from ...imaging.frame import HEIGHT, WIDTH, Frame
from ...imaging.patch import LOG_LUT, Patch, cut_patch, grid_point
from ...kernels.blobs import mark_scores, take_peak
from ...kernels.buffers import halfwords
from ...kernels.viper import compiled, ptr8, ptr32
from .search import Strip

_ABOVE_MM, _COARSE_MM = 26.0, 1.4
_COLUMNS, _ROWS = 37, 35
_LEAST_SCORE = 28  # log intensities: the flag is at least 1.4 times as bright as the disc
_RETRY_FRAMES = 8  # frames
_FINE, _FINE_MM = 26, 0.55
_REACH = (MARK_RADIUS_MM + FLAG_MM / 2) / 2 / _FINE_MM  # half-way from the disc to the flag's edge
_AREA = math.pi * (MARK_RADIUS_MM / _FINE_MM) ** 2


@compiled
def _centroid(patch: ptr8) -> "tuple[float, float]":
    """The column and row of a dark disc of the mark's size near the middle, or zeros."""
    black, white = 255, 0
    for at in range(12 * _FINE, 14 * _FINE):
        if 2 <= at % _FINE < _FINE - 2:
            black, white = min(black, patch[at]), max(white, patch[at])
    gain = 2 / max(white - black, 1)
    x = y = middle = (_FINE - 1) / 2
    area = spread = 0.0
    for _ in range(2):
        area = sum_x = sum_y = spread = 0.0
        for row in range(_FINE):
            half = math.sqrt(max(_REACH * _REACH - (row - y) * (row - y), 0.0))
            for column in range(max(int(x - half + 1), 0), min(int(x + half + 1), _FINE)):
                dark = min(max(1.5 - gain * (patch[row * _FINE + column] - black), 0.0), 1.0)
                area, sum_x, sum_y = area + dark, sum_x + dark * column, sum_y + dark * row
                spread += dark * ((column - x) * (column - x) + (row - y) * (row - y))
        x, y = sum_x / max(area, 1.0), sum_y / max(area, 1.0)
    round_enough = spread < 1.2 * area * area / (2 * math.pi)  # No shape is more compact than a disc.
    near = abs(x - middle) + abs(y - middle) < 4
    return (
        (x, y)
        if round_enough and near and 0.55 * _AREA < area < 1.45 * _AREA and 7 * black < 5 * white
        else (0.0, 0.0)
    )


@compiled
def _centre(
    pixels: ptr8,
    colours: ptr8,
    layout: ptr32,
    x: float,
    y: float,
    step_x: float,
    step_y: float,
    tall: float,
    grid: ptr32,
    lut: ptr8,
    patch: ptr8,
    columns: int,
    rows: int,
    scratch: ptr32,
) -> "tuple[float, float, float]":
    """The mark near x, y, and 1 if it is there."""
    margin = 6 * max(abs(step_x), abs(step_y))
    if not (margin <= x < layout[WIDTH] - margin and margin <= y < layout[HEIGHT] - margin):
        return x, y, 0.0
    step_x, step_y = _FINE_MM * step_x, _FINE_MM * step_y
    cut_patch(pixels, colours, layout, x, y, step_x, step_y, tall, grid, lut, patch, columns, rows, scratch)
    column, row = _centroid(patch)
    x, y = grid_point(grid, column, row)
    return x, y, 1.0 if column > 0 else 0.0


class MarkSearch:
    """Looks where the mark last was, and searches only now and then on a strip that has shown none."""

    def __init__(self) -> None:
        self._coarse = Patch(_COLUMNS, _ROWS, LOG_LUT)
        self._scores = halfwords(_COLUMNS * _ROWS)
        self._fine = Patch(_FINE, _FINE)
        self.reset()

    def reset(self) -> None:
        self._last: tuple[float, float] | None = None  # from the strip's middle
        self._misses = 0

    def find(self, frame: Frame, strip: Strip) -> "tuple[float, float, float]":
        """The mark and 1, or else the strip's middle and 0."""
        step_x, step_y = strip.span_x / WIDTH_MM, strip.span_y / WIDTH_MM
        tall = strip.band_px / strip.width_px * WIDTH_MM / BAND_MM  # The flag leans as the strip does.
        pixels, colours, layout, fine = frame.pixels, frame.colours, frame.layout, self._fine.parts
        x = y = found = 0.0
        if self._last:
            x, y = strip.x + self._last[0], strip.y + self._last[1]
            x, y, found = _centre(pixels, colours, layout, x, y, step_x, step_y, tall, *fine)
        if not found and (self._misses < _RETRY_FRAMES or self._misses % _RETRY_FRAMES == 0):
            x, y = strip.x + _ABOVE_MM * step_y, strip.y - _ABOVE_MM * step_x
            self._coarse.cut(frame, x, y, _COARSE_MM * step_x, _COARSE_MM * step_y, tall)
            mark_scores(self._coarse.pixels, _COLUMNS, _ROWS, _LEAST_SCORE, self._scores)
            peak = take_peak(self._scores, _COLUMNS, 4, 4, _COLUMNS - 4, _ROWS - 4)
            if peak >= 0:
                x, y = self._coarse.in_frame(peak % _COLUMNS, peak // _COLUMNS)
                x, y, found = _centre(pixels, colours, layout, x, y, step_x, step_y, tall, *fine)
        if not found:
            self._last, self._misses = None, self._misses + 1
            return strip.x, strip.y, 0.0
        self._last, self._misses = (x - strip.x, y - strip.y), 0
        return x, y, found

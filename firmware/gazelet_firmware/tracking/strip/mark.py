"""The raised mark, a black disc on a white flag, by its centroid: sum(darkness * x) / sum(darkness)."""

import math

from ...formats.strip_dimensions import BAND_MM, FLAG_MM, MARK_RADIUS_MM, WIDTH_MM
from ...imaging.frame import Frame
from ...imaging.patch import LOG_LUT, Patch
from ...kernels.blobs import mark_scores, take_peak
from ...kernels.buffers import halfwords
from ...kernels.viper import compiled, ptr8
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

    def find(self, frame: Frame, strip: Strip) -> "tuple[float, float] | None":
        step_x, step_y = strip.span_x / WIDTH_MM, strip.span_y / WIDTH_MM
        tall = strip.band_px / strip.width_px * WIDTH_MM / BAND_MM  # The flag leans as the strip does.
        mark = None
        if self._last:
            mark = self._centre(frame, strip.x + self._last[0], strip.y + self._last[1], step_x, step_y, tall)
        if mark is None and (self._misses < _RETRY_FRAMES or self._misses % _RETRY_FRAMES == 0):
            x, y = strip.x + _ABOVE_MM * step_y, strip.y - _ABOVE_MM * step_x
            self._coarse.cut(frame, x, y, _COARSE_MM * step_x, _COARSE_MM * step_y, tall)
            mark_scores(self._coarse.pixels, _COLUMNS, _ROWS, _LEAST_SCORE, self._scores)
            peak = take_peak(self._scores, _COLUMNS, 4, 4, _COLUMNS - 4, _ROWS - 4)
            if peak >= 0:
                x, y = self._coarse.in_frame(peak % _COLUMNS, peak // _COLUMNS)
                mark = self._centre(frame, x, y, step_x, step_y, tall)
        self._last = (mark[0] - strip.x, mark[1] - strip.y) if mark else None
        self._misses = 0 if mark else self._misses + 1
        return mark

    def _centre(
        self, frame: Frame, x: float, y: float, step_x: float, step_y: float, tall: float
    ) -> "tuple[float, float] | None":
        margin = 6 * max(abs(step_x), abs(step_y))
        if not (margin <= x < frame.width - margin and margin <= y < frame.height - margin):
            return None
        self._fine.cut(frame, x, y, _FINE_MM * step_x, _FINE_MM * step_y, tall)
        column, row = _centroid(self._fine.pixels)
        return self._fine.in_frame(column, row) if column > 0 else None

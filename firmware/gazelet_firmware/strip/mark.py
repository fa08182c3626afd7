"""The raised mark: a black disc on a white flag, somewhere above the strip's middle."""

from ..buffers import halfwords
from ..frame import Frame
from ..kernels.spots import mark_scores, take_peak
from ..kernels.viper import compiled, ptr8
from ..patch import LOG_TONES, Patch
from .card import BAND_MM, FLAG_MM, MARK_RADIUS_MM, WIDTH_MM
from .search import Strip

_ABOVE_MM, _COARSE_MM = 26.0, 1.4
_COLUMNS, _ROWS = 37, 35
_LEAST_SCORE = 28  # log tones: the flag is at least 1.4 times as bright as the disc
_FINE, _FINE_MM = 26, 0.55
_REACH = (MARK_RADIUS_MM + FLAG_MM / 2) / 2 / _FINE_MM  # half-way from the disc to the flag's edge
_AREA = 3.1416 * (MARK_RADIUS_MM / _FINE_MM) ** 2


@compiled
def _centroid(patch: ptr8) -> "tuple[float, float, float]":
    """The dark disc's column, row and area."""
    black, white = 255, 0
    for at in range(6 * _FINE, 20 * _FINE):
        if 2 <= at % _FINE < _FINE - 2:
            black, white = min(black, patch[at]), max(white, patch[at])
    span = max(white - black, 1)
    x = y = (_FINE - 1) / 2
    area = 0.0
    for _ in range(2):
        area = sum_x = sum_y = 0.0
        for row in range(_FINE):
            for column in range(_FINE):
                if (column - x) * (column - x) + (row - y) * (row - y) < _REACH * _REACH:
                    dark = min(max(1.5 - 2 * (patch[row * _FINE + column] - black) / span, 0.0), 1.0)
                    area, sum_x, sum_y = area + dark, sum_x + dark * column, sum_y + dark * row
        x, y = sum_x / max(area, 1.0), sum_y / max(area, 1.0)
    return x, y, area


class MarkSearch:
    def __init__(self) -> None:
        self._coarse = Patch(_COLUMNS, _ROWS, LOG_TONES)
        self._scores = halfwords(_COLUMNS * _ROWS)
        self._fine = Patch(_FINE, _FINE)

    def find(self, frame: Frame, strip: Strip) -> "tuple[float, float] | None":
        step_x, step_y = strip.span_x / WIDTH_MM, strip.span_y / WIDTH_MM
        x, y = strip.x + _ABOVE_MM * step_y, strip.y - _ABOVE_MM * step_x
        tall = strip.band_px / strip.width_px * WIDTH_MM / BAND_MM  # The flag leans as the strip does.
        self._coarse.cut(frame, x, y, _COARSE_MM * step_x, _COARSE_MM * step_y, tall)
        mark_scores(self._coarse.pixels, _COLUMNS, _ROWS, _LEAST_SCORE, self._scores)
        peak = take_peak(self._scores, _COLUMNS, 4, 4, _COLUMNS - 4, _ROWS - 4)
        if peak < 0:
            return None
        x, y = self._coarse.in_frame(peak % _COLUMNS, peak // _COLUMNS)
        if not 7 * step_x < y < frame.height:
            return None
        self._fine.cut(frame, x, y, _FINE_MM * step_x, _FINE_MM * step_y, tall)
        column, row, area = _centroid(self._fine.pixels)
        return self._fine.in_frame(column, row) if 0.55 * _AREA < area < 1.45 * _AREA else None

"""From an eye window to a pupil and its lids (Piratla and Jayasumana 2002, sections 4.2 and 4.3).

docs/internals/baselines.md lists each departure from the paper. Lengths are the window's half millimetres.
"""

import math
from array import array

from ...formats.quantized_network import ZERO16
from ...imaging.frame import Frame
from ...imaging.patch import LOG_LUT, Patch
from ...kernels.buffers import ZERO32, halfwords, words
from ...kernels.paper_darkness import add_darkness, darkest_point, mass_centre, row_sums
from ...kernels.paper_pupil import median3, ranked_grey

STEP_MM = 0.5
WINDOW = (25.0, 30, 28)  # mm below the strip's middle, wide and high, in which a pupil may lie
# The picture has margins, for the stencils and the lids.
_COLUMNS, _ROWS = 100, 102
_LEFT, _TOP, _RIGHT, _BOTTOM = 20, 16, 78, 70
_BELOW_MM = 28.5
_STRIP_ROW = 17  # the first that is clear of the strip's blurred edge
_REACH_X, _REACH_Y = 4, 6  # of the small window
_IRIS_REACH = 6
_IRIS_AREA = (2 * _IRIS_REACH + 1) ** 2
_EDGE_LIMIT, _WHITE = 30, 255
_LASHES, _USUAL_UPPER_LID = 1.1, 7.0
_WHOLE_IRIS = 8  # Sclera may show below an iris that reaches this far down.


def _stencil(shapes: "list[list[tuple[float, float, float, float, int]]]") -> "array[int]":
    stencil = array("H", [len(shapes), len(shapes[0])])
    for shape in shapes:
        for outer_x, outer_y, inner_x, inner_y, weight in shape:
            for x, y in ((outer_x, outer_y), (inner_x, inner_y)):
                stencil.append(math.floor(y + 0.501) * _COLUMNS + math.floor(x + 0.501) + ZERO16)
            stencil.append(weight)
    return stencil


def _arcs(
    radius: float, gap: float, first_deg: int, last_deg: int, count: int, weight: int
) -> "list[tuple[float, float, float, float, int]]":
    """Pairs across both sides of a circle. Angles run down from the horizontal: a lid hides the top."""
    pairs = []
    for index in range(count):
        angle = math.radians(first_deg + (last_deg - first_deg) * index / (count - 1))
        for x, y in ((math.cos(angle), math.sin(angle)), (-math.cos(angle), math.sin(angle))):
            pairs.append(
                (x * (radius + gap), y * (radius + gap), x * (radius - gap), y * (radius - gap), weight)
            )
    return pairs


_ROUND = _stencil([_arcs(11.5, 2.5, -15, 65, 6, 10) + _arcs(4, 2.5, -30, 73, 4, 3)])
_FLANKED = _stencil([[(side, y, x, y, 2) for side in (-14, 14) for x in (-4, 0, 4) for y in (0, 3, 6)]])
_LIMBUS = _stencil([_arcs(radius, 1.5, -35, 55, 10, 6) for radius in range(9, 14)])
_PUPIL = _stencil([_arcs(4, 1.5, -30, 79, 6, 3)])


class EyeWindow:
    def __init__(self) -> None:
        self._patch = Patch(_COLUMNS, _ROWS, LOG_LUT)
        self._clean = bytearray(_COLUMNS * _ROWS)
        columns, rows = (_RIGHT - _LEFT) // 2 + 1, (_BOTTOM - _TOP) // 2 + 1
        self._wide = array("H", [_TOP * _COLUMNS + _LEFT, 2, 2 * _COLUMNS, columns, rows])
        self._small = array("H", [0, 1, _COLUMNS, 2 * _REACH_X + 1, 2 * _REACH_Y + 1])
        self._scores, self._counts, self._sums = words(columns * rows), halfwords(256), halfwords(_ROWS)

    def measure(self, frame: Frame, x: float, y: float, step_x: float, step_y: float) -> "tuple[float, ...]":
        """The pupil and its distances to the lids, under this point of the strip. A step is a millimetre."""
        x, y = x - _BELOW_MM * step_y, y + _BELOW_MM * step_x
        self._patch.cut(frame, x, y, STEP_MM * step_x, STEP_MM * step_y)
        median3(self._patch.pixels, self._clean, _COLUMNS, _ROWS)
        # Twice, since a small window that is off centre pulls the centre of mass with it.
        column, row = self._pupil_near(*self._pupil_near(*self._darkest_place()))
        px = STEP_MM * math.sqrt(step_x * step_x + step_y * step_y)
        lids = self._upper_lid(column, row) * px, self._lower_lid(column, row) * px
        return self._patch.in_frame(column, row) + lids

    def _darkest_place(self) -> "tuple[int, int]":
        """The row with the darkest stretch of an iris's width, and that stretch's middle."""
        wide = self._wide
        add_darkness(self._clean, wide, _ROUND, _EDGE_LIMIT, _WHITE, 0, self._scores)
        add_darkness(self._clean, wide, _FLANKED, _WHITE, _WHITE, 1, self._scores)
        row, column = divmod(darkest_point(self._scores, wide[3] * wide[4]), wide[3])
        return _LEFT + 2 * column, _TOP + 2 * row

    def _pupil_near(self, column: float, row: float) -> "tuple[float, float]":
        x, y = min(max(round(column), _LEFT), _RIGHT), min(max(round(row), _TOP), _BOTTOM)
        small, scores = self._small, self._scores
        small[0], count = (y - _REACH_Y) * _COLUMNS + x - _REACH_X, small[3] * small[4]
        iris = ranked_grey(self._clean, _COLUMNS, x, y, _IRIS_REACH, _IRIS_AREA // 2, self._counts)
        add_darkness(self._clean, small, _LIMBUS, _EDGE_LIMIT, _WHITE, 0, scores)
        add_darkness(self._clean, small, _PUPIL, _EDGE_LIMIT, iris, 1, scores)
        half = max(scores[darkest_point(scores, count)] - ZERO32, 0) // 2
        return (
            x - _REACH_X + mass_centre(scores, count, small[3], 1, half) / 256,
            y - _REACH_Y + mass_centre(scores, count, small[4], small[3], half) / 256,
        )

    def _upper_lid(self, column: float, row: float) -> float:
        """Beside the pupil, whose own edge and glint would pass for a lid."""
        row_sums(self._clean, _COLUMNS, _ROWS, round(column), 6, 7, 0, self._sums)
        first, last = max(round(row) - 13, _STRIP_ROW), round(row) - 2
        edge, rise = self._steepest(first, last, -1) if first <= last else (0.0, 0)
        hidden = first == _STRIP_ROW and rise < 32  # by the strip, from a camera above it
        return _USUAL_UPPER_LID if hidden else row - edge - _LASHES

    def _lower_lid(self, column: float, row: float) -> float:
        x, y = round(column), round(row)
        iris = ranked_grey(self._clean, _COLUMNS, x, y, _IRIS_REACH, 3 * _IRIS_AREA // 4, self._counts)
        row_sums(self._clean, _COLUMNS, _ROWS, x, 1, 3, iris, self._sums)
        edge, _ = self._steepest(y + 5, y + 13, 1)
        if edge - row > _WHOLE_IRIS:
            row_sums(self._clean, _COLUMNS, _ROWS, x, 1, 3, 0, self._sums)
            lid, fall = self._steepest(round(edge) + 1, round(edge) + 7, -1)
            edge = lid - 0.7 if fall > 24 else edge
        return edge - row

    def _steepest(self, first: int, last: int, sign: int) -> "tuple[float, int]":
        """Where the rows brighten (1) or darken (-1) fastest downward, by a parabola, and by how much."""
        slopes = [sign * (self._sums[row + 1] - self._sums[row - 1]) for row in range(first - 1, last + 2)]
        at = slopes.index(max(slopes[1:-1]), 1)
        before, peak, after = slopes[at - 1 : at + 2]
        shift = (after - before) / (2 * max(2 * peak - before - after, abs(after - before), 1))
        return first - 1 + at + shift, peak

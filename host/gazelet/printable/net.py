"""The strip's shapes on flat paper, in millimetres right of its middle and up from its top edge.

The tab folds into a closed box: ramp, flag, roof and back, with a wall on each side. The walls fix
the box's shape. The back runs on behind the bands, and its two ribs stop it hinging at their top edge.
"""

import math
from itertools import accumulate

from gazelet_firmware.formats.strip_dimensions import (
    FLAG_MM,
    HEIGHT_MM,
    MARK_RAISE_MM,
    RAMP_RISE_MM,
    WIDTH_MM,
)

Point = tuple[float, float]
Line = tuple[Point, Point]

HALF_TAB = FLAG_MM / 2
BOX_HEIGHT = RAMP_RISE_MM + FLAG_MM
TONGUE = 14.0  # It leaves the bottom of the strip's back free for the spectacles.
RIB = 4.0
FLAP = 6.0

RAMP = math.hypot(MARK_RAISE_MM, RAMP_RISE_MM)
RAMP_END, FLAG_END, ROOF_END, BACK_END, TONGUE_END = accumulate(
    (RAMP, FLAG_MM, MARK_RAISE_MM, BOX_HEIGHT, TONGUE)
)
MARK_Y = RAMP_END + FLAG_MM / 2
MARK = (0.0, MARK_Y)
WALL_FOOT = WALL_FRONT, WALL_BACK = ((HALF_TAB + FLAG_MM, FLAG_END), (HALF_TAB + BOX_HEIGHT, ROOF_END))


def mirrored(points: list[Point]) -> list[Point]:
    """A whole outline from its right half."""
    return points + [(-x, y) for x, y in reversed(points)]


def _across(y: float) -> Line:
    return (-HALF_TAB, y), (HALF_TAB, y)


def _both_sides(line: Line) -> list[Line]:
    (x, y), (end_x, end_y) = line
    return [line, ((-x, y), (-end_x, end_y))]


def beside_wall(along: float, out: float) -> Point:
    """From the front end of the right wall's foot."""
    (x, y), cos, sin = WALL_FRONT, RAMP_RISE_MM / RAMP, MARK_RAISE_MM / RAMP
    return x + along * cos + out * sin, y + along * sin - out * cos


_BANDS = [(WIDTH_MM / 2, -HEIGHT_MM), (WIDTH_MM / 2, 0.0)]
_WALL = [WALL_FRONT, beside_wall(FLAP, FLAP), beside_wall(RAMP - FLAP, FLAP), WALL_BACK]
_RIB = [(HALF_TAB + RIB, ROOF_END + 2 * RIB), (HALF_TAB + RIB, TONGUE_END)]

FLAT_OUTLINE = mirrored(_BANDS)
MARKED_OUTLINE = mirrored(
    [*_BANDS, (HALF_TAB, 0.0), (HALF_TAB, FLAG_END), *_WALL, (HALF_TAB, ROOF_END), *_RIB]
)
FOLDS_AWAY = [
    *map(_across, (RAMP_END, FLAG_END, ROOF_END)),
    *_both_sides(((HALF_TAB, FLAG_END), (HALF_TAB, ROOF_END))),
    *_both_sides(WALL_FOOT),
]
FOLDS_TOWARD = [_across(0.0), *_both_sides(((HALF_TAB, ROOF_END), (HALF_TAB, TONGUE_END)))]

"""The strip's ends to a twentieth of a pixel, by weighted least squares: area = step * end + sliver."""

import math

from ...imaging.frame import WIDTH
from ...imaging.patch import cut_patch
from ...kernels.viper import Floats, compiled, ptr8, ptr32
from .lines import BAND, COLUMN, REACH, RISE, ROW, SAG, TAPER

COLUMNS, ROWS = 16, 15  # an end's patch: three rows a band
_SYSTEM = 5 * COLUMNS  # Scratch holds each band's linear light, 5 x 5 normal equations, then one row's terms.
SCRATCH_SIZE = _SYSTEM + 25 + 5
_NO_END = 1e9


@compiled
def _steepest_column(patch: ptr8, outward: int, light: Floats) -> int:
    """Fill in each band's linear light from the inside out; find where white and black part."""
    for band in range(5):
        for column in range(COLUMNS):
            at = 3 * band * COLUMNS + (column if outward > 0 else COLUMNS - 1 - column)
            a, b, c = float(patch[at]), float(patch[at + COLUMNS]), float(patch[at + 2 * COLUMNS])
            light[band * COLUMNS + column] = (a * a + b * b + c * c) / 3
    steepest, edge = 0.0, 0
    for column in range(4, COLUMNS - 4):
        fall = 0.0
        for band in range(5):
            at = band * COLUMNS + column
            drop = light[at - 2] + light[at - 1] - light[at + 1] - light[at + 2]
            fall += drop * (-1.5 if band % 2 else 1.0)
        if fall > steepest:
            steepest, edge = fall, column
    return edge


@compiled
def _fit_end(patch: ptr8, outward: int, scratch: Floats) -> "tuple[float, float, float]":
    """Steps outward of the patch's centre, their change from band to band, and its variance.

    The area under a band's step gives its end. A sliver of hair or temple right behind the end adds
    the same to white and black bands alike, so it is solved for too, along with its own slant.
    """
    edge = _steepest_column(patch, outward, scratch)
    if edge == 0:
        return 0.0, 0.0, _NO_END
    white, black = scratch[2 * COLUMNS + edge - 3], scratch[COLUMNS + edge - 3]
    contrast = max(white - black, 1.0)
    terms = _SYSTEM + 25
    sliver = position = slant = variance = 0.0
    for attempt in range(2):
        for i in range(25):
            scratch[_SYSTEM + i] = 0.0
        for band in range(5):
            at = band * COLUMNS + edge
            inside = (scratch[at - 4] + scratch[at - 3]) / 2
            behind = scratch[at + 3]
            area = 0.0
            for column in range(-2, 3):
                area += scratch[at + column] - behind
            step, y = (inside - behind) / contrast, band - 2.0
            noise = 40 * (inside + behind + 100) + 0.3 * (scratch[at + 4] - behind) ** 2
            weight = 1 / (noise / (contrast * contrast) + 2e-4)
            scratch[terms], scratch[terms + 1] = 1.0, y
            scratch[terms + 2], scratch[terms + 3] = step, step * y
            scratch[terms + 4] = area / contrast
            for i in range(25):
                scratch[_SYSTEM + i] += weight * scratch[terms + i // 5] * scratch[terms + i % 5]
        scratch[_SYSTEM] += 1 / (0.002 + sliver * sliver) if attempt else 1.0
        scratch[_SYSTEM + 6] += 1 / (2e-5 + 0.1 * sliver * sliver) if attempt else 10.0
        scratch[_SYSTEM + 12] += 1e-6
        scratch[_SYSTEM + 18] += 1.0
        for pivot in range(4):
            row = _SYSTEM + 5 * pivot
            for other in range(_SYSTEM, _SYSTEM + 25, 5):
                if other != row:
                    factor = scratch[other + pivot] / scratch[row + pivot]
                    for i in range(5):
                        scratch[other + i] -= factor * scratch[row + i]
        sliver = scratch[_SYSTEM + 4] / scratch[_SYSTEM]
        position = scratch[_SYSTEM + 14] / scratch[_SYSTEM + 12]
        slant = scratch[_SYSTEM + 19] / scratch[_SYSTEM + 18]
        variance = (1 + scratch[_SYSTEM + 24] / 4) / scratch[_SYSTEM + 18]
    if not 0.0 < position < 5.0:
        return 0.0, 0.0, _NO_END
    return edge - 2.5 + position - (COLUMNS - 1) / 2, slant, variance


@compiled
def _aim_at_end(course: Floats, side: int) -> "tuple[float, float, float, float, float]":
    """How to cut an end's patch: its centre, its step along the bands, and how tall a step down is."""
    slope = (course[RISE] + 2 * side * course[SAG]) / course[REACH]
    cos = 1 / math.sqrt(1 + slope * slope)
    band = (course[BAND] + side * course[TAPER]) * cos
    step = max(1.0, band / 10)
    ahead = side * band * (0.2 + abs(slope)) * cos  # The walk stops short, the more so on a slant.
    x = course[COLUMN] + side * course[REACH] + ahead
    y = course[ROW] + side * course[RISE] + course[SAG] + ahead * slope
    return x, y, step * cos, step * cos * slope, (band + ahead * course[TAPER] / course[REACH]) / 3 / step


@compiled
def measure_ends(
    pixels: ptr8,
    colours: ptr8,
    layout: ptr32,
    course: Floats,
    scratch: Floats,
    grid: ptr32,
    lut: ptr8,
    patch: ptr8,
    columns: int,
    rows: int,
    sums: ptr32,
) -> "tuple[tuple[float, ...], tuple[float, float]]":
    """A Strip's corners and variances. An end at the frame's edge has a huge variance."""
    left = right = (0.0, 0.0, 0.0, 0.0, 0.0)
    for side in (-1, 1):
        x, y, step_x, step_y, tall = _aim_at_end(course, side)
        cut_patch(pixels, colours, layout, x, y, step_x, step_y, tall, grid, lut, patch, columns, rows, sums)
        beyond, slant, variance = _fit_end(patch, side, scratch)
        upper, lower, band = side * (beyond - slant), side * (beyond + slant), 3 * tall
        upper_x, lower_x = x + upper * step_x + band * step_y, x + lower * step_x - band * step_y
        upper_y, lower_y = y + upper * step_y - band * step_x, y + lower * step_y + band * step_x
        clipped = min(upper_x, lower_x) < 2 or max(upper_x, lower_x) > layout[WIDTH] - 3
        variance = _NO_END if clipped else variance * (step_x * step_x + step_y * step_y)
        left, right = right, (upper_x, upper_y, lower_x, lower_y, variance)
    return left[:4] + right[:4], (left[4], right[4])

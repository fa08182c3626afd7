"""One eye, found by following the eye detector's moves until they settle.

x and y are frame pixels; u and v are millimetres from the head's origin, along its axes.
"""

from ...imaging.frame import HEIGHT, WIDTH
from ...imaging.patch import regress
from ...kernels.blobs import plain_pupil
from ...kernels.buffers import ZERO32
from ...kernels.viper import compiled, ptr8, ptr16, ptr32
from . import detector

FAINTEST = -4.0  # the logit of an eye behind glare, which is kept if it makes a pair
MOST_OPEN, MOST_SHUT = 8.0, 4.5  # A brow or a rim can pass for a shut eye, so a plain iris outbids one.
_MISLED_MM, _SETTLED_MM = 2.0, 1.2


class Eye:
    """Placed at its iris, or about where that would be if it is shut."""

    def __init__(self, fit: "tuple[float, ...]") -> None:
        (
            self.x,
            self.y,
            self.u,
            self.v,
            self.logit,
            self.shut_logit,
            self.upper_mm,
            self.lower_mm,
            self.upright_logit,
        ) = fit


@compiled
def in_head(
    x: float, y: float, head_x: float, head_y: float, step_x: float, step_y: float
) -> "tuple[float, float]":
    x, y, px = x - head_x, y - head_y, step_x * step_x + step_y * step_y
    return (x * step_x + y * step_y) / px, (y * step_x - x * step_y) / px


@compiled
def fit_eye(
    pixels: ptr8,
    colours: ptr8,
    layout: ptr32,
    head_x: float,
    head_y: float,
    step_x: float,
    step_y: float,
    u: float,
    v: float,
    shape: ptr16,
    grid: ptr32,
    lut: ptr8,
    network: ptr16,
    patch: ptr8,
    values: ptr16,
    sums: ptr32,
) -> "tuple[tuple[float, ...], int]":
    """Follow the eye detector from u, v. Returns an Eye's fields, and the last patch's mean."""
    x, y = head_x + u * step_x - v * step_y, head_y + u * step_y + v * step_x
    logit = shut_logit = 0.0
    mean = 0
    for attempt in range(4):
        x, y, mean = regress(
            pixels, colours, layout, x, y, step_x, step_y, shape, grid, lut, network, patch, values, sums
        )
        u, v = (sums[detector.MOVE_X] - ZERO32) / 65536, (sums[detector.MOVE_Y] - ZERO32) / 65536
        shut_logit = min(max((sums[detector.SHUT] - ZERO32) / 65536, -20.0), 20.0)
        logit = min(detector.eye_logit(sums, patch, mean), MOST_SHUT if shut_logit > 0 else MOST_OPEN)
        if logit < (FAINTEST if attempt else FAINTEST - 2) or abs(u) + abs(v) < _SETTLED_MM:
            break
    # A very pale iris can mislead the eye detector, but then its pupil is plain to see.
    pupil = plain_pupil(patch, detector.COLUMNS, detector.ROWS, mean)
    u = pupil % detector.COLUMNS - (detector.COLUMNS - 1) / 2 - u
    v = pupil // detector.COLUMNS - (detector.ROWS - 1) / 2 - v
    if pupil >= 0 and u * u + v * v > _MISLED_MM**2:
        x, y = x + u * step_x - v * step_y, y + u * step_y + v * step_x
    if not (0 <= x < layout[WIDTH] and 0 <= y < layout[HEIGHT]):
        logit = FAINTEST - 1
    u, v = in_head(x, y, head_x, head_y, step_x, step_y)
    upper_mm, lower_mm = (sums[detector.UPPER] - ZERO32) / 65536, (sums[detector.LOWER] - ZERO32) / 65536
    return (
        x,
        y,
        u,
        v,
        logit,
        shut_logit,
        upper_mm,
        lower_mm,
        (sums[detector.UPRIGHT] - ZERO32) / 65536,
    ), mean

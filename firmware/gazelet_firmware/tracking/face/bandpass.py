"""Differences of blurs (Burt and Adelson 1983), band = blur(k) - blur(k + 1), which remove the lighting."""

from ...formats.observation import FACE_COLUMNS, FACE_ROWS, FACE_SIZE
from ...kernels.buffers import halfwords
from ...kernels.viper import compiled, ptr8, ptr16

FINE, MIDDLE, COARSE = range(3)
ZERO, STEPS_PER_LEVEL = 0x8000, 16
_MARGIN = 16  # the widest blur's reach
_SOFT, _SOFTER, _ACROSS = 0, FACE_SIZE, 2 * FACE_SIZE + _MARGIN


@compiled
def _binomial_5x5_dilated(scratch: ptr16, source: int, into: int, gap: int) -> None:
    """The 5 x 5 binomial filter with its taps `gap` apart. Sides wrap."""
    for row in range(FACE_ROWS):
        at = source + row * FACE_COLUMNS
        far_above, above = at - min(2 * gap, row) * FACE_COLUMNS, at - min(gap, row) * FACE_COLUMNS
        below = at + min(gap, FACE_ROWS - 1 - row) * FACE_COLUMNS
        far_below = at + min(2 * gap, FACE_ROWS - 1 - row) * FACE_COLUMNS
        out = _ACROSS + row * FACE_COLUMNS
        for i in range(FACE_COLUMNS):
            near = scratch[above + i] + scratch[below + i]
            total = scratch[far_above + i] + scratch[far_below + i] + 4 * near + 6 * scratch[at + i]
            scratch[out + i] = (total + 8 & 0xFFFF) >> 4
    for i in range(_MARGIN):
        scratch[_ACROSS - 1 - i] = scratch[_ACROSS]
        scratch[_ACROSS + FACE_SIZE + i] = scratch[_ACROSS + FACE_SIZE - 1]
    for i in range(FACE_SIZE):
        at = _ACROSS + i
        near = scratch[at - gap] + scratch[at + gap]
        total = scratch[at - 2 * gap] + scratch[at + 2 * gap] + 4 * near + 6 * scratch[at]
        scratch[into + i] = (total + 8 & 0xFFFF) >> 4


@compiled
def _split(crop: ptr8, scratch: ptr16, bands: ptr16) -> None:
    for i in range(FACE_SIZE):
        scratch[_SOFT + i] = STEPS_PER_LEVEL * crop[i]
    _binomial_5x5_dilated(scratch, _SOFT, _SOFT, 1)
    for band in range(3):
        soft, softer = (_SOFTER, _SOFT) if band % 2 else (_SOFT, _SOFTER)
        _binomial_5x5_dilated(scratch, soft, softer, 2 << band)
        for i in range(FACE_SIZE):
            bands[band * FACE_SIZE + i] = ZERO + scratch[soft + i] - scratch[softer + i]


class Bands:
    """`intensity` holds the fine, middle and coarse bands, each as ZERO + STEPS_PER_LEVEL * value."""

    def __init__(self) -> None:
        self.intensity = halfwords(3 * FACE_SIZE)
        self._scratch = halfwords(_ACROSS + FACE_SIZE + _MARGIN)

    def split(self, crop: bytearray) -> None:
        _split(crop, self._scratch, self.intensity)

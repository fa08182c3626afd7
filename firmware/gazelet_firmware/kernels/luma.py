"""From colour to grey. Only for CPython: no microcontroller's camera here gives colour."""

from .numba_viper import prefetch
from .viper import micropython, ptr8

_AHEAD = 3  # rows. A fresh frame is in no cache, and the processor cannot foresee a box's next row.
_CACHE_LINE = 64


@micropython.viper
def luma(rgb: ptr8, grey: ptr8, width: int, height: int, left: int, top: int, right: int, bottom: int) -> int:
    """BT.601 luma of a box, moved inside the picture as sampling is. Returns 1 if that was all of it."""
    left = 0 if left < 0 or width < 2 else width - 2 if left > width - 2 else left
    top = 0 if top < 0 or height < 2 else height - 2 if top > height - 2 else top
    right = right if right > 2 else 2
    right = right if right < width else width
    bottom = bottom if bottom > 2 else 2
    bottom = bottom if bottom < height else height
    hinted = 3 * (right - left) + _CACHE_LINE if right - left < width else 0  # Whole rows need no hint.
    for row in range(top, bottom):
        start = 3 * ((row + _AHEAD) * width + left)
        for at in range(start, start + hinted, _CACHE_LINE):
            prefetch(rgb, at)
        for at in range(row * width + left, row * width + right):
            grey[at] = (77 * rgb[3 * at] + 150 * rgb[3 * at + 1] + 29 * rgb[3 * at + 2] + 128) >> 8
    return 1 if right - left == width and bottom - top == height else 0

"""From colour to grey, by BT.601's luma: (77 red + 150 green + 29 blue) / 256."""

from ..kernels.viper import NUMBA, compiled, prefetch, ptr8, ptr32
from .frame import BGR, BOTTOM, GREY, HEIGHT, LEFT, ORDER, RIGHT, STRIDE, TOP, WIDTH

_AHEAD = 6000  # bytes. A fresh frame is in no cache, and the processor cannot foresee a box's next row.
_CACHE_LINE = 64
_LANES = 16  # The rest of a row is converted pixel by pixel, which is slower than a few pixels too many.


@compiled
def ensure_grey(
    pixels: ptr8, colours: ptr8, layout: ptr32, left: int, top: int, right: int, bottom: int
) -> None:
    """Make a frame's pixels valid in a box, which is moved inside the picture as sampling is."""
    if not NUMBA:  # No microcontroller's camera here gives colour.
        return
    width, height, stride = layout[WIDTH], layout[HEIGHT], layout[STRIDE]
    left, top = max(min(left, width - 2), 0), max(min(top, height - 2), 0)
    right, bottom = min(max(right, 2), width), min(max(bottom, 2), height)
    if layout[LEFT] <= left and layout[TOP] <= top and right <= layout[RIGHT] and bottom <= layout[BOTTOM]:
        return
    right = min(right + (left - right) % _LANES, width)
    layout[LEFT], layout[TOP], layout[RIGHT], layout[BOTTOM] = left, top, right, bottom
    if layout[ORDER] == GREY:
        for row in range(top, bottom):
            for at in range(row * stride + left, row * stride + right + _CACHE_LINE, _CACHE_LINE):
                prefetch(pixels, at)
        return
    hinted = 3 * (right - left) + _CACHE_LINE if right - left < width else 0  # Whole rows need no hint.
    blue_first, ahead = layout[ORDER] == BGR, _AHEAD // hinted + 1 if hinted > 0 else 0
    for row in range(top - ahead, bottom):
        start = 3 * ((row + ahead) * width + left)
        for at in range(start, start + hinted if row + ahead < bottom else start, _CACHE_LINE):
            prefetch(colours, at)
        for at in range(row * width + left, row * width + (right if row >= top else left)):
            first, green, last = colours[3 * at], colours[3 * at + 1], colours[3 * at + 2]
            red, blue = (last, first) if blue_first else (first, last)
            pixels[at] = (77 * red + 150 * green + 29 * blue + 128) >> 8

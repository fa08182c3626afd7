"""Small bilinear copies of a frame. They round as OpenCV's do, so the cascade finds what it finds there."""

import numpy as np
from numpy.typing import NDArray

from ...imaging.frame import Frame
from ...kernels.buffers import ZERO32
from ...kernels.filters import shrink
from ...kernels.viper import compiled, ptr8, ptr32

Grey = NDArray[np.uint8]
Size = tuple[int, int]  # columns and rows


@compiled
def _bilinear(pixels: ptr8, at: int, stride: int, across: int, down: int, bits: int) -> int:
    """`across` and `down` are fractions of so many bits."""
    above = (pixels[at] << bits) + across * (pixels[at + 1] - pixels[at])
    below = (pixels[at + stride] << bits) + across * (pixels[at + stride + 1] - pixels[at + stride])
    return int(((above << bits) + down * (below - above) + (1 << (2 * bits - 1))) >> (2 * bits))


@compiled
def _warp(
    pixels: ptr8,
    width: int,
    height: int,
    stride: int,
    x: float,
    y: float,
    step_x: float,
    step_y: float,
    scratch: ptr32,
    view: ptr8,
    columns: int,
    rows: int,
) -> None:
    """Samples from x, y, placed to 1/32 px. The border repeats. `scratch` holds four rows.

    The places are worked out apart from the look-ups, so that numba can vectorise them.
    """
    along_y, corners, fractions = columns, 2 * columns, 3 * columns
    for i in range(columns):
        scratch[i] = round(step_x * i * 1024) + ZERO32 + 16
        scratch[along_y + i] = round(step_y * i * 1024) + ZERO32 + 16
    for row in range(rows):
        first_x, first_y = round((x - step_y * row) * 1024), round((y + step_x * row) * 1024)
        for i in range(columns):
            fine_x = min(max((first_x + scratch[i] - ZERO32) >> 5, 0), 32 * (width - 1))
            fine_y = min(max((first_y + scratch[along_y + i] - ZERO32) >> 5, 0), 32 * (height - 1))
            left, top = min(fine_x >> 5, width - 2), min(fine_y >> 5, height - 2)
            scratch[corners + i] = top * stride + left
            scratch[fractions + i] = (fine_x - 32 * left) | ((fine_y - 32 * top) << 8)
        for i in range(columns):
            across, down = scratch[fractions + i] & 255, scratch[fractions + i] >> 8
            view[row * columns + i] = _bilinear(pixels, scratch[corners + i], stride, across, down, 5)


@compiled
def _between(index: int, size: int, new_size: int) -> "tuple[int, int]":
    """The pixel before a resized one's centre, and the 256ths from there."""
    place = min(max((index + 0.5) * (size / new_size) - 0.5, 0.0), size - 1.0)
    before = min(int(place), size - 2)
    return before, round(256 * (place - before))


@compiled
def _resize(
    pixels: ptr8, width: int, height: int, stride: int, along: ptr32, small: ptr8, columns: int, rows: int
) -> None:
    for i in range(columns):
        along[2 * i], along[2 * i + 1] = _between(i, width, columns)
    for row in range(rows):
        top, down = _between(row, height, rows)
        for i in range(columns):
            at = top * stride + along[2 * i]
            small[row * columns + i] = _bilinear(pixels, at, stride, along[2 * i + 1], down, 8)


def resized(frame: Frame, size: Size) -> Grey:
    frame.ensure_grey(0, 0, frame.width, frame.height)
    along, small = np.empty(2 * size[0], np.uint32), np.empty(size[::-1], np.uint8)
    _resize(frame.pixels, frame.width, frame.height, frame.stride, along, small, *size)
    return small


def turned_view(frame: Frame, corner: complex, step: complex, size: Size) -> Frame:
    """Its rows run along `step`. Each pixel is the mean of four samples, against aliasing."""
    frame.ensure_grey(0, 0, frame.width, frame.height)
    (columns, rows), half = size, step / 2
    first, double = corner + (0.5 + 0.5j) * half, np.empty(4 * columns * rows, np.uint8)
    source = (frame.pixels, frame.width, frame.height, frame.stride)
    grid = (first.real, first.imag, half.real, half.imag)
    _warp(*source, *grid, np.empty(8 * columns, np.uint32), double, 2 * columns, 2 * rows)
    view = bytearray(columns * rows)
    shrink(double, 2 * columns, 2, view, columns, rows)
    return Frame(view, columns, rows, columns, frame.captured_ns)

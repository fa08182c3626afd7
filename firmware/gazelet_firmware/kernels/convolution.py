"""A convolutional network in 8-bit integers (Jacob et al. 2018): y = clamp(multiplier * (W @ x + bias)).

Activations go by row, column and channel. `weights` are bytes, offset by 128, by layer and by eight units,
in the order of tiles.py. `table` is words: the number of layers, then for each layer the six below and three
words a unit: all the biases (offset by ZERO32), then the sums that saturate, then the Q22 multipliers.
A dense layer is a convolution of size 1. The last layer's multipliers are instead its sums' divisors.
"""

import sys

from .viper import const, micropython, ptr8, ptr16, ptr32, uint

if sys.implementation.name == "micropython":
    from .tiles import multiply_tile
else:
    from .numba_tiles import multiply_tile

_ZERO32 = const(0x10000000)
# A layer's input, its square kernel's size and stride, and its units: a multiple of 8.
# The size times the channels is a multiple of 4.
_COLUMNS = const(0)
_ROWS = const(1)
_CHANNELS = const(2)
_SIZE = const(3)
_STRIDE = const(4)
_UNITS = const(5)
_HEADER = const(6)
ODD_LAYERS = const(3072)  # In `values` the layers take turns: the inputs at 0, the first's activations here.


@micropython.viper
def _layer(
    values: ptr16,
    source: int,
    out: int,
    table: ptr32,
    at: int,
    weights: ptr8,
    first: int,
    starts: ptr16,
    offsets: ptr16,
    sums: ptr32,
):
    """The last places' sums, without their biases, stay in `sums`."""
    columns = table[at + _COLUMNS]
    channels = table[at + _CHANNELS]
    size = table[at + _SIZE]
    stride = table[at + _STRIDE]
    units = table[at + _UNITS]
    across = (columns - size) // stride + 1
    count = across * ((table[at + _ROWS] - size) // stride + 1)
    # A table of offsets takes the place of copying each window (Dukhan 2019).
    quads = 0
    for line in range(size):
        for quad in range(size * channels >> 2):
            offsets[quads] = line * columns * channels + 4 * quad
            quads += 1
    at += _HEADER
    row = column = 0
    for done in range(0, count, 4):
        places = count - done if count - done < 4 else 4
        for place in range(4):
            starts[place] = source + (row * columns + column) * stride * channels
            if done + place + 1 < count:
                column += 1
                if column == across:
                    row += 1
                    column = 0
        for unit in range(0, units, 8):
            multiply_tile(
                values, starts, places, offsets, quads, weights, first + 4 * unit * quads, sums, unit, units
            )
        for place in range(places):
            to = out + (done + place) * units
            for unit in range(units):
                value = uint(sums[place * units + unit] + table[at + unit] - _ZERO32)
                limit = uint(table[at + units + unit] + _ZERO32)
                value = uint(_ZERO32) if value < uint(_ZERO32) else limit if value > limit else value
                values[to + unit] = (
                    uint(uint(value - _ZERO32) * table[at + 2 * units + unit] + 0x200000) >> 22
                )


@micropython.viper
def run_convnet(
    inputs: ptr8, table: ptr32, weights: ptr8, values: ptr16, starts: ptr16, offsets: ptr16, sums: ptr32
) -> int:
    """Returns where the last layer's divisors start in `table`. Its sums are offset by ZERO32."""
    at = 1
    for i in range(table[at + _COLUMNS] * table[at + _ROWS] * table[at + _CHANNELS]):
        values[i] = inputs[i]
    first = source = units = 0
    for _ in range(table[0]):
        _layer(values, source, ODD_LAYERS - source, table, at, weights, first, starts, offsets, sums)
        source = ODD_LAYERS - source
        units = table[at + _UNITS]
        first += units * table[at + _SIZE] * table[at + _SIZE] * table[at + _CHANNELS]
        at += _HEADER + 3 * units
    for unit in range(units):
        sums[unit] += table[at - 3 * units + unit] - _ZERO32
    return at - units


@micropython.viper
def cut_window(
    image: ptr8, width: int, height: int, left: int, top: int, step: int, columns: int, rows: int, out: ptr8
):
    """Whole pixels, from `left` in steps of 1 or, to mirror them, -1. The border repeats."""
    for row in range(rows):
        y = top + row
        start = (0 if y < 0 else height - 1 if y >= height else y) * width
        for column in range(columns):
            x = left + step * column
            out[row * columns + column] = image[start + (0 if x < 0 else width - 1 if x >= width else x)]


@micropython.viper
def standardise(pixels: ptr8, count: int, out: ptr8, first: int, channels: int):
    """128 + 32 * (pixel - mean) / sqrt(variance + 4), into one channel of `out`, for up to 2,048 pixels."""
    total = 0
    for i in range(count):
        total += pixels[i]
    mean = (total << 4) // count  # Q4
    squares = 0
    for i in range(count):
        value = (pixels[i] << 4) - mean
        squares += (value * value) >> 4
    variance = ((squares // count) << 8) + 0x4000  # Q12
    deviation = 1024
    for _ in range(6):
        deviation = (deviation + variance // deviation) >> 1
    gain = 0x200000 // deviation
    for i in range(count):
        value = (((pixels[i] << 4) - mean) * gain + 0x202000) >> 14
        out[first + i * channels] = 0 if value < 0 else 255 if value > 255 else value

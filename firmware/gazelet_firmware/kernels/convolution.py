"""A convolutional network in 8-bit integers (Jacob et al. 2018): y = clamp(multiplier * (W @ x + bias)).

Activations are bytes by row, column and channel. `weights` are bytes by layer, unit, row, column and channel,
offset by 128. `table` is words: the number of layers, then for each layer the six below and three words a
unit: all the biases (offset by ZERO32), then the sums that saturate, then the Q22 multipliers.
A dense layer is a convolution of size 1. The last layer's multipliers are instead its sums' divisors.
"""

from .viper import const, micropython, ptr8, ptr32, uint

_ZERO32 = const(0x10000000)
# A layer's input, its square kernel's size and stride, and its units: a multiple of 8.
_COLUMNS = const(0)
_ROWS = const(1)
_CHANNELS = const(2)
_SIZE = const(3)
_STRIDE = const(4)
_UNITS = const(5)
_HEADER = const(6)


@micropython.viper
def _layer(
    source: ptr8, table: ptr32, at: int, weights: ptr8, first: int, window: ptr8, sums: ptr32, out: ptr8
):
    """Leaves the last position's sums, with their biases, in `sums`."""
    columns = table[at + _COLUMNS]
    channels = table[at + _CHANNELS]
    size = table[at + _SIZE]
    stride = table[at + _STRIDE]
    units = table[at + _UNITS]
    across = (columns - size) // stride + 1
    down = (table[at + _ROWS] - size) // stride + 1
    run = size * channels
    count = size * run
    # All windows are copied first: a wide load straight after narrow stores would stall.
    to = 0
    for row in range(down):
        for column in range(across):
            for line in range(size):
                start = ((row * stride + line) * columns + column * stride) * channels
                for i in range(run):
                    window[to + i] = source[start + i]
                to += run
    at += _HEADER
    for position in range(across * down):
        start = position * count
        total = uint(0)
        for i in range(count):
            total = uint(total + uint(window[start + i]))
        offset = int(total) << 7
        # Eight units share each load, and 32-bit sums let numba use narrow lanes.
        for group in range(units >> 3):
            to = first + 8 * group * count
            a = b = c = d = e = f = g = h = uint(0)
            for i in range(count):
                x = window[start + i]
                a = uint(a + uint(x * weights[to + i]))
                b = uint(b + uint(x * weights[to + count + i]))
                c = uint(c + uint(x * weights[to + 2 * count + i]))
                d = uint(d + uint(x * weights[to + 3 * count + i]))
                e = uint(e + uint(x * weights[to + 4 * count + i]))
                f = uint(f + uint(x * weights[to + 5 * count + i]))
                g = uint(g + uint(x * weights[to + 6 * count + i]))
                h = uint(h + uint(x * weights[to + 7 * count + i]))
            to = 8 * group
            sums[to] = a
            sums[to + 1] = b
            sums[to + 2] = c
            sums[to + 3] = d
            sums[to + 4] = e
            sums[to + 5] = f
            sums[to + 6] = g
            sums[to + 7] = h
        for unit in range(units):
            sums[unit] = sums[unit] + table[at + unit] - offset
            value = sums[unit] - _ZERO32
            limit = table[at + units + unit]
            value = 0 if value < 0 else limit if value > limit else value
            out[position * units + unit] = (value * table[at + 2 * units + unit] + 0x200000) >> 22


@micropython.viper
def run_convnet(inputs: ptr8, table: ptr32, weights: ptr8, window: ptr8, sums: ptr32, values: ptr8) -> int:
    """Returns where the last layer's divisors start in `table`. Its sums are offset by ZERO32."""
    at = 1
    first = 0
    units = 0
    for layer in range(table[0]):
        if layer:
            _layer(values, table, at, weights, first, window, sums, values)
        else:
            _layer(inputs, table, at, weights, first, window, sums, values)
        units = table[at + _UNITS]
        first += units * table[at + _SIZE] * table[at + _SIZE] * table[at + _CHANNELS]
        at += _HEADER + 3 * units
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

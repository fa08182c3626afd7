"""Bilinear resampling, and fixed-point inference of a perceptron (see formats/quantized_network.py).

A `grid` is six words of Q14 pixels: the first sample's x and y, the step along a row, and the step down.
A `shape` is the image's width, height and stride, then the patch's size. Signed values have an offset.
"""

from .viper import const, micropython, ptr8, ptr16, ptr32

_ZERO16 = const(0x8000)
_ZERO32 = const(0x10000000)
_LIMIT = const(0x0FFFFFFF)
_SUM_ZERO = const(0x3FFFFFFF)  # Every sum is proved to stay within this.
_STRIDE_LIMIT = const(0x40000)  # four samples, Q16
GRID_X = const(0)
GRID_Y = const(1)
ALONG_X = const(2)
ALONG_Y = const(3)
DOWN_X = const(4)
DOWN_Y = const(5)
WIDTH = const(0)
HEIGHT = const(1)
STRIDE = const(2)
COLUMNS = const(3)
ROWS = const(4)


@micropython.viper
def resample(
    pixels: ptr8,
    width: int,
    height: int,
    stride: int,
    grid: ptr32,
    lut: ptr8,
    patch: ptr8,
    columns: int,
    rows: int,
    scratch: ptr32,
):
    """Bilinear samples, looked up in `lut` at four steps a grey level. The border repeats.

    Arithmetic and look-ups take turns, through two words of `scratch` a sample, so that numba can
    vectorise the arithmetic.
    """
    count = columns * rows
    along_x = grid[ALONG_X] - _ZERO32
    along_y = grid[ALONG_Y] - _ZERO32
    right = ((width - 1) << 14) - 1 + _ZERO32
    bottom = ((height - 1) << 14) - 1 + _ZERO32
    for row in range(rows):
        x = grid[GRID_X] + row * (grid[DOWN_X] - _ZERO32)
        y = grid[GRID_Y] + row * (grid[DOWN_Y] - _ZERO32)
        last_x = x + (columns - 1) * along_x
        last_y = y + (columns - 1) * along_y
        if (
            _ZERO32 <= x <= right
            and _ZERO32 <= last_x <= right
            and _ZERO32 <= y <= bottom
            and _ZERO32 <= last_y <= bottom
        ):
            for i in range(row * columns, (row + 1) * columns):
                scratch[i] = x - _ZERO32
                scratch[count + i] = y - _ZERO32
                x += along_x
                y += along_y
        else:
            for i in range(row * columns, (row + 1) * columns):
                scratch[i] = (_ZERO32 if x < _ZERO32 else right if x > right else x) - _ZERO32
                scratch[count + i] = (_ZERO32 if y < _ZERO32 else bottom if y > bottom else y) - _ZERO32
                x += along_x
                y += along_y
    for i in range(count):
        x = scratch[i]
        y = scratch[count + i]
        scratch[i] = (y >> 14) * stride + (x >> 14)
        scratch[count + i] = ((x >> 6) & 255) | ((y & 0x3FC0) << 2)
    for i in range(count):
        at = scratch[i]
        scratch[i] = (
            pixels[at] | (pixels[at + 1] << 8) | (pixels[at + stride] << 16) | (pixels[at + stride + 1] << 24)
        )
    for i in range(count):
        four = scratch[i]
        x = scratch[count + i] & 255
        above = (four & 255) * (256 - x) + ((four >> 8) & 255) * x
        below = ((four >> 16) & 255) * (256 - x) + ((four >> 24) & 255) * x
        y = (scratch[count + i] >> 8) & 255
        scratch[i] = (above * (256 - y) + below * y) >> 14
    for i in range(count):
        patch[i] = lut[scratch[i]]


@micropython.viper
def normalise(patch: ptr8, count: int, values: ptr16) -> int:
    """Zero mean and unit variance, Q8, within +-4, for up to 1,024 pixels. Returns the mean."""
    total = 0
    for i in range(count):
        total += patch[i]
    mean = total // count
    squares = 0
    for i in range(count):
        squares += (patch[i] - mean) * (patch[i] - mean)
    rest = ((total - mean * count) << 8) // count
    # Q12. The floor keeps a blank patch's noise from being blown up into a pattern.
    variance = (((squares << 3) // count) << 9) - ((rest * rest) >> 4) + 0xC000
    deviation = 1024
    for _ in range(6):
        deviation = (deviation + variance // deviation) >> 1
    gain = 0x100000 // deviation
    offset = (((mean << 8) + rest) * gain >> 8) - 32
    for i in range(count):
        value = (patch[i] * gain - offset) >> 6
        values[i] = (-1024 if value < -1024 else 1024 if value > 1024 else value) + _ZERO16
    return mean


@micropython.viper
def run_network(network: ptr16, values: ptr16, sigmoid: ptr16, sums: ptr32):
    """Inputs are in `values`, which is overwritten. The last layer's Q16 outputs are left in `sums`."""
    at = 1
    for _ in range(network[0]):
        width = network[at]
        units = network[at + 1]
        activation = network[at + 2]
        at += 3
        for unit in range(units):
            total = 0
            for i in range(width):
                total += (network[at + 3 + i] - _ZERO16) * (values[i] - _ZERO16)
            sums[unit] = total + _SUM_ZERO  # Passing through 32 bits lets numba use narrow lanes.
            total = (sums[unit] - _SUM_ZERO) >> network[at]
            total += ((network[at + 1] - _ZERO16) << 12) + network[at + 2]
            sums[unit] = (0 - _LIMIT if total < 0 - _LIMIT else _LIMIT if total > _LIMIT else total) + _ZERO32
            at += 3 + width
        for unit in range(units):
            total = sums[unit] - _ZERO32
            if activation == 1:
                total = (-0x80000 if total < -0x80000 else 0x7FFFF if total > 0x7FFFF else total) + 0x80000
                low = sigmoid[total >> 10]
                total = (low << 10) + (sigmoid[(total >> 10) + 1] - low) * (total & 1023)
                values[unit] = ((total + 1024) >> 11) - 0x4000 + _ZERO16
            elif activation == 2:
                values[unit] = (0 if total < 0 else 0x4000 if total > 0x400000 else total >> 8) + _ZERO16


@micropython.viper
def refine_landmark(
    pixels: ptr8,
    shape: ptr16,
    grid: ptr32,
    lut: ptr8,
    network: ptr16,
    patch: ptr8,
    values: ptr16,
    sums: ptr32,
    rounds: int,
    settled: int,
) -> int:
    """Cut a patch, run a network without sigmoids on it, and move the grid by its first two outputs.

    Repeats up to `rounds` times, until a move is shorter than `settled` (Q16 samples).
    Returns the patch's mean. `sums` is also resample's scratch.
    """
    mean = 0
    for _ in range(rounds):
        resample(
            pixels,
            shape[WIDTH],
            shape[HEIGHT],
            shape[STRIDE],
            grid,
            lut,
            patch,
            shape[COLUMNS],
            shape[ROWS],
            sums,
        )
        mean = int(normalise(patch, shape[COLUMNS] * shape[ROWS], values))
        run_network(network, values, values, sums)
        moved = 0
        for axis in range(2):
            move = sums[axis] - _ZERO32
            move = 0 - _STRIDE_LIMIT if move < 0 - _STRIDE_LIMIT else move
            move = _STRIDE_LIMIT if move > _STRIDE_LIMIT else move
            grid[GRID_X] += ((move >> 7) * ((grid[ALONG_X + 2 * axis] - _ZERO32) >> 2)) >> 7
            grid[GRID_Y] += ((move >> 7) * ((grid[ALONG_Y + 2 * axis] - _ZERO32) >> 2)) >> 7
            moved += move if move > 0 else 0 - move
        if moved < settled:
            break
    return mean

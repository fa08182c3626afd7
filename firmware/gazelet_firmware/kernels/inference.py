"""From pixels to a patch, and from a patch or twelve inputs through an integer network.

A grid is six Q14 words: the first sample's x and y, the step along a row, and the step down.
`gazelet_firmware.network` describes a program. Signed values are stored with an offset.
"""

from .viper import const, micropython, ptr8, ptr16, ptr32

_ZERO16 = const(0x8000)
_ZERO32 = const(0x10000000)
_LIMIT = const(0x0FFFFFFF)
_SUM_ZERO = const(0x3FFFFFFF)  # Every sum is proved to stay within this.
_STRIDE_LIMIT = const(0x40000)  # four samples, Q16


@micropython.viper
def resample(
    pixels: ptr8,
    width: int,
    height: int,
    stride: int,
    grid: ptr32,
    tones: ptr8,
    patch: ptr8,
    columns: int,
    rows: int,
    scratch: ptr32,
):
    """Bilinear samples, looked up in `tones` at four steps a grey level. The border repeats.

    Arithmetic and look-ups take turns, through two words of `scratch` a sample, so that numba can
    vectorise the arithmetic.
    """
    count = columns * rows
    along_x = grid[2] - _ZERO32
    along_y = grid[3] - _ZERO32
    right = ((width - 1) << 14) - 1 + _ZERO32
    bottom = ((height - 1) << 14) - 1 + _ZERO32
    for row in range(rows):
        x = grid[0] + row * (grid[4] - _ZERO32)
        y = grid[1] + row * (grid[5] - _ZERO32)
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
        patch[i] = tones[scratch[i]]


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
def run_network(program: ptr16, values: ptr16, sigmoid: ptr16, sums: ptr32):
    """Inputs are in `values`, which is overwritten. The last layer's Q16 outputs are left in `sums`."""
    at = 1
    for _ in range(program[0]):
        width = program[at]
        units = program[at + 1]
        activation = program[at + 2]
        at += 3
        for unit in range(units):
            total = 0
            for i in range(width):
                total += (program[at + 3 + i] - _ZERO16) * (values[i] - _ZERO16)
            sums[unit] = total + _SUM_ZERO  # Passing through 32 bits lets numba use narrow lanes.
            total = (sums[unit] - _SUM_ZERO) >> program[at]
            total += ((program[at + 1] - _ZERO16) << 12) + program[at + 2]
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
def home_in(
    pixels: ptr8,
    shape: ptr16,
    grid: ptr32,
    tones: ptr8,
    program: ptr16,
    patch: ptr8,
    values: ptr16,
    sums: ptr32,
    rounds: int,
    settled: int,
) -> int:
    """Cut a patch, run a network without sigmoids on it, and move the grid by its first two outputs.

    Repeats up to `rounds` times, until a move is shorter than `settled` (Q16 samples). `shape` is the
    picture's width, height and stride, then the patch's columns and rows. Returns the patch's mean.
    `sums` is also resample's scratch.
    """
    mean = 0
    for _ in range(rounds):
        resample(pixels, shape[0], shape[1], shape[2], grid, tones, patch, shape[3], shape[4], sums)
        mean = int(normalise(patch, shape[3] * shape[4], values))
        run_network(program, values, values, sums)
        moved = 0
        for axis in range(2):
            move = sums[axis] - _ZERO32
            move = 0 - _STRIDE_LIMIT if move < 0 - _STRIDE_LIMIT else move
            move = _STRIDE_LIMIT if move > _STRIDE_LIMIT else move
            grid[0] += ((move >> 7) * ((grid[2 + 2 * axis] - _ZERO32) >> 2)) >> 7
            grid[1] += ((move >> 7) * ((grid[3 + 2 * axis] - _ZERO32) >> 2)) >> 7
            moved += move if move > 0 else 0 - move
        if moved < settled:
            break
    return mean

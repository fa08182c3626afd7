"""The preview's picture."""

from .viper import micropython, ptr8


@micropython.viper
def shrink(pixels: ptr8, stride: int, step: int, small: ptr8, width: int, height: int):
    """Each small pixel is the mean of four, spread over its block of step x step."""
    near = step >> 2
    far = step - 1 - near
    for y in range(height):
        upper = (y * step + near) * stride
        lower = (y * step + far) * stride
        for x in range(width):
            left = x * step + near
            right = x * step + far
            total = int(pixels[upper + left]) + int(pixels[upper + right])
            total += int(pixels[lower + left]) + int(pixels[lower + right])
            small[y * width + x] = (total + 2) >> 2


@micropython.viper
def smooth(pixels: ptr8, stride: int, first: int, columns: int, rows: int, gap: int, down: ptr8, soft: ptr8):
    """The 3 x 3 binomial filter with its taps `gap` apart, on a box that starts at pixel `first`.

    The frame must go on for `gap` rows above and below. `down` holds the box and 2 * gap more. Sides wrap.
    """
    count = columns * rows
    reach = gap * stride
    for y in range(rows):
        at = first + y * stride
        out = gap + y * columns
        for i in range(columns):
            down[out + i] = (pixels[at + i - reach] + pixels[at + i + reach] + 2 * pixels[at + i] + 2) >> 2
    for i in range(gap):
        down[i] = down[gap]
        down[gap + count + i] = down[gap + count - 1]
    for i in range(count):
        soft[i] = (down[i] + down[i + 2 * gap] + 2 * down[i + gap] + 1) >> 2

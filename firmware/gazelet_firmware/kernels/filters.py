"""Downsampling, and binomial blurs: separable [1 2 1] / 4 or [1 4 6 4 1] / 16. Images are bytes by rows."""

from .viper import micropython, ptr8, ptr16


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
def binomial_3x3(
    pixels: ptr8, stride: int, first: int, columns: int, rows: int, gap: int, down: ptr8, soft: ptr8
):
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


@micropython.viper
def binomial_3x1(patch: ptr8, columns: int, rows: int, soft: ptr8):
    """Blur down the columns, into `soft`."""
    for i in range(columns * rows):
        soft[i] = patch[i]
    for i in range(columns, columns * (rows - 1)):
        soft[i] = (patch[i - columns] + 2 * patch[i] + patch[i + columns] + 2) >> 2


@micropython.viper
def binomial_5x5(picture: ptr8, columns: int, rows: int, across: ptr16, soft: ptr8):
    """The 5 x 5 binomial filter, at full contrast. `across` holds two pictures and four rows. Sides wrap."""
    count = columns * rows
    top = 2 * columns
    for i in range(2, count - 2):
        across[top + i] = (
            picture[i - 2] + picture[i + 2] + 4 * (picture[i - 1] + picture[i + 1]) + 6 * picture[i]
        )
    for i in range(2):
        across[top + i] = across[top + 2]
        across[top + count - 1 - i] = across[top + count - 3]
    for i in range(columns):
        across[i] = across[columns + i] = across[top + i]
        across[top + count + i] = across[top + count + columns + i] = across[count + columns + i]
    out = count + 2 * top
    for i in range(count):
        near = across[i + columns] + across[i + top + columns]
        across[out + i] = across[i] + across[i + 2 * top] + 4 * near + 6 * across[i + top]
    least = across[out]
    most = across[out]
    for i in range(out, out + count):
        least = across[i] if across[i] < least else least
        most = across[i] if across[i] > most else most
    # The blur leaves less than one grey level of noise, so the range is stretched before rounding.
    gain = 0xFF0000 // (most - least if most - least > 0x4000 else 0x4000)
    for i in range(count):
        soft[i] = ((across[out + i] - least) * gain + 0x8000) >> 16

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

"""The inner step of a convolution: eight units' sums at one or four places."""

from .viper import const, micropython, ptr8, ptr16, ptr32

_ZERO32 = const(0x10000000)


@micropython.viper
def multiply_tile(
    values: ptr16,
    starts: ptr16,
    places: int,
    offsets: ptr16,
    quads: int,
    weights: ptr8,
    first: int,
    sums: ptr32,
    unit: int,
    units: int,
):
    """sums[place * units + unit + j] = ZERO32 + the sum of value * (weight - 128), for j below 8.

    It does the first of four places, or all four if `places` is more than 1. A place's values lie in quads:
    runs of four, at its start plus each offset. Weights go by quad, j and value.
    """
    for place in range(4 if places > 1 else 1):
        total = a = b = c = d = e = f = g = h = 0
        for quad in range(quads):
            start = starts[place] + offsets[quad]
            for i in range(4):
                x = values[start + i]
                if x:
                    at = first + 32 * quad + i
                    total += x
                    a += x * weights[at]
                    b += x * weights[at + 4]
                    c += x * weights[at + 8]
                    d += x * weights[at + 12]
                    e += x * weights[at + 16]
                    f += x * weights[at + 20]
                    g += x * weights[at + 24]
                    h += x * weights[at + 28]
        at = place * units + unit
        total = _ZERO32 - (total << 7)
        sums[at] = total + a
        sums[at + 1] = total + b
        sums[at + 2] = total + c
        sums[at + 3] = total + d
        sums[at + 4] = total + e
        sums[at + 5] = total + f
        sums[at + 6] = total + g
        sums[at + 7] = total + h

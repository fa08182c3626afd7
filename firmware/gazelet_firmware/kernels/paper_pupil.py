"""The paper's steps from an eye window to a pupil and its lids (Piratla and Jayasumana 2002, 4.2, 4.3)."""

from .viper import micropython, ptr8, ptr16


@micropython.viper
def darkest_row(window: ptr8, width: int, height: int) -> int:
    best = 0
    least = 256 * width
    for row in range(height):
        total = 0
        for at in range(row * width, (row + 1) * width):
            total += window[at]
        if total < least:
            least = total
            best = row
    return best


@micropython.viper
def centre_of_mass(window: ptr8, width: int, row: int) -> int:
    """The column at the centre of one row's darkness, which is counted from the row's mean."""
    mean = 0
    for column in range(width):
        mean += window[row * width + column]
    mean //= width
    mass = 1
    moment = width >> 1
    for column in range(width):
        dark = mean - window[row * width + column]
        if dark > 0:
            dark = (dark * dark) >> 2
            mass += dark
            moment += dark * column
    return (moment + (mass >> 1)) // mass


@micropython.viper
def darkest_column(window: ptr8, width: int, x: int, y: int, reach: int) -> int:
    """Within the square that stretches `reach` pixels each way from x, y."""
    best = x
    least = 256 * (2 * reach + 1)
    for column in range(x - reach, x + reach + 1):
        total = 0
        for row in range(y - reach, y + reach + 1):
            total += window[row * width + column]
        if total < least:
            least = total
            best = column
    return best


@micropython.viper
def ranked_grey(window: ptr8, width: int, x: int, y: int, reach: int, rank: int, counts: ptr16) -> int:
    """The square's grey level at this rank, from 0 for the darkest."""
    for grey in range(256):
        counts[grey] = 0
    for row in range(y - reach, y + reach + 1):
        for at in range(row * width + x - reach, row * width + x + reach + 1):
            counts[window[at]] += 1
    below = 0
    for grey in range(256):
        below += counts[grey]
        if below > rank:
            return grey
    return 255


@micropython.viper
def lid_row(window: ptr8, width: int, height: int, x: int, y: int, step: int, darkest_skin: int) -> int:
    """Walk up or down from x, y to the last row that is darker than skin."""
    while y + step > 0 and y + step < height - 1 and window[(y + step) * width + x] < darkest_skin:
        y += step
    return y


@micropython.viper
def median3(src: ptr8, dst: ptr8, width: int, height: int):
    """The paper's 3x3 median, which removes glints. The border of `dst` is meaningless."""
    for i in range(width * (height - 2) - 2):
        j = i + width
        k = j + width
        a0 = src[i]
        a1 = src[i + 1]
        a2 = src[i + 2]
        b0 = src[j]
        b1 = src[j + 1]
        b2 = src[j + 2]
        c0 = src[k]
        c1 = src[k + 1]
        c2 = src[k + 2]
        if a0 > a1:
            a0, a1 = a1, a0
        if a1 > a2:
            a1, a2 = a2, a1
        if a0 > a1:
            a0, a1 = a1, a0
        if b0 > b1:
            b0, b1 = b1, b0
        if b1 > b2:
            b1, b2 = b2, b1
        if b0 > b1:
            b0, b1 = b1, b0
        if c0 > c1:
            c0, c1 = c1, c0
        if c1 > c2:
            c1, c2 = c2, c1
        if c0 > c1:
            c0, c1 = c1, c0
        if b0 > a0:
            a0 = b0
        if c0 > a0:
            a0 = c0
        if b2 < a2:
            a2 = b2
        if c2 < a2:
            a2 = c2
        if a1 > b1:
            a1, b1 = b1, a1
        if b1 > c1:
            b1 = c1
        if a1 > b1:
            b1 = a1
        if a0 > b1:
            a0, b1 = b1, a0
        if b1 > a2:
            b1 = a2
        dst[j + 1] = a0 if a0 > b1 else b1

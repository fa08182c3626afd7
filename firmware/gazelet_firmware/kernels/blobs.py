"""Dark, round things in an upright patch of log tones, where a difference is a ratio of light."""

from .viper import const, micropython, ptr8, ptr16

_PLAIN = const(36)  # a pupil this much darker than its iris: 1.5 times
_EDGE = const(48)  # Glare must not outvote the shape: an edge counts up to this contrast.


@micropython.viper
def soften(patch: ptr8, columns: int, rows: int, soft: ptr8):
    """Blur down the columns, into `soft`."""
    for i in range(columns * rows):
        soft[i] = patch[i]
    for i in range(columns, columns * (rows - 1)):
        soft[i] = (patch[i - columns] + 2 * patch[i] + patch[i + columns] + 2) >> 2


@micropython.viper
def blur(picture: ptr8, columns: int, rows: int, across: ptr16, soft: ptr8):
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
    # Blurred, the noise is below one tone, so the tones are spread out before they are rounded.
    gain = 0xFF0000 // (most - least if most - least > 0x4000 else 0x4000)
    for i in range(count):
        soft[i] = ((across[out + i] - least) * gain + 0x8000) >> 16


@micropython.viper
def iris_scores(soft: ptr8, columns: int, rows: int, scores: ptr16):
    """How like an iris each place is, at 1 mm a pixel. Places within 8 pixels of a border are not set.

    Only the sides and the bottom count, since the lid hides the top. A dark centre speaks for a pale iris.
    """
    for at in range(8 * columns, (rows - 8) * columns):
        total = 0
        for side in range(-1, 2, 2):
            edge = soft[at + 7 * side - columns] - soft[at + 4 * side - columns]
            total += edge if edge < _EDGE else _EDGE
            edge = soft[at + 7 * side + columns] - soft[at + 4 * side + columns]
            total += edge if edge < _EDGE else _EDGE
            edge = soft[at + 6 * side + 4 * columns] - soft[at + 3 * side + 2 * columns]
            total += edge if edge < _EDGE else _EDGE
            edge = soft[at + 2 * side + 7 * columns] - soft[at + side + 4 * columns]
            total += edge if edge < _EDGE else _EDGE
        ring = soft[at - 3] if soft[at - 3] < soft[at + 3] else soft[at + 3]
        ring = ring if ring < soft[at + 3 * columns] else soft[at + 3 * columns]
        edge = ring - ((soft[at - 1] + 2 * soft[at] + soft[at + 1]) >> 2)
        total += 3 * (0 if edge < 0 else edge if edge < _EDGE else _EDGE)
        scores[at] = total if total > 0 else 0


@micropython.viper
def plain_pupil(patch: ptr8, columns: int, rows: int, light: int) -> int:
    """The index of a small dark spot near the middle, ringed by tones above `light`, or -1. 1 mm a pixel."""
    best = _PLAIN
    pupil = -1
    for row in range((rows >> 1) - 2, (rows >> 1) + 4):
        for at in range(row * columns + (columns >> 1) - 4, row * columns + (columns >> 1) + 4):
            ring = patch[at + 3 * columns]
            for side in range(-1, 2, 2):
                for way in range(3):
                    grey = patch[
                        at + side * (3 if way == 0 else 2) + (0 if way == 0 else 3 * way - 4) * columns
                    ]
                    ring = ring if ring < grey else grey
            if ring > light and ring - patch[at] > best:
                best = ring - patch[at]
                pupil = at
    return pupil


@micropython.viper
def take_peak(scores: ptr16, columns: int, left: int, top: int, right: int, bottom: int) -> int:
    """The index of the best score in a box, or -1. It is wiped, with all within 4 pixels of it."""
    best = 0
    peak = -1
    for row in range(top, bottom):
        most = 0
        for at in range(row * columns + left, row * columns + right):
            most = scores[at] if scores[at] > most else most
        if most > best:
            best = most
            peak = row * columns + left
    if peak >= 0:
        while scores[peak] != best:
            peak += 1
        for row in range(-3, 4):
            for at in range(peak + row * columns - 4, peak + row * columns + 5):
                scores[at] = 0
    return peak


@micropython.viper
def mark_scores(patch: ptr8, columns: int, rows: int, least: int, scores: ptr16):
    """By how much a ring outshines the disc inside it, at 1.4 mm a pixel, 4 pixels off the borders."""
    for at in range(4 * columns, (rows - 4) * columns - 4):
        disc = patch[at]
        dimmest = 255
        for side in range(-1, 2, 2):
            disc = disc if disc > patch[at + side] else patch[at + side]
            disc = disc if disc > patch[at + side * columns] else patch[at + side * columns]
            for way in range(4):
                reach = 4 if way == 0 else 4 * columns if way == 1 else 3 * columns + 6 * way - 15
                grey = patch[at + side * reach]
                dimmest = dimmest if dimmest < grey else grey
        score = dimmest - disc
        scores[at] = score if score > least else 0

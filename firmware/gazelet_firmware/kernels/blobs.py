"""Centre-surround filters for dark discs. Patches are log intensities by rows, so differences are ratios."""

from .viper import const, micropython, ptr8, ptr16

_PLAIN = const(36)  # a pupil this much darker than its iris: 1.5 times
_EDGE = const(48)  # An edge's contrast is capped, so that glare does not outweigh the shape.


@micropython.viper
def iris_scores(soft: ptr8, columns: int, rows: int, scores: ptr16):
    """How like an iris each place is, at 1 mm a pixel. Places within 8 pixels of a border are not set.

    Only the sides and the bottom count, since the lid hides the top. A dark centre adds, for pale irises.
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
    """The index of a dark spot near the middle, with a ring brighter than `light`, or -1. 1 mm a pixel."""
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
def structure(patch: ptr8, count: int, mean: int) -> int:
    """The sum of products of pixels two apart: the patch's variance times its size, without the noise's."""
    total = 0
    for at in range(count - 2):
        total += (patch[at] - mean) * (patch[at + 2] - mean)
    return total if total > 0 else 0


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

"""Darkness as contrast with the surroundings, for the paper's search (Piratla and Jayasumana 2002, 4.2, 4.3).

A stencil is a count of shapes and of pairs in each, then three words a pair: the offsets of an outer and an
inner pixel, and a weight. With pairs across a circle, this is Daugman's (1993) integro-differential operator.
A lattice is the first point's index in the window, the step along a row and down, then columns and rows.
"""

from .viper import const, micropython, ptr8, ptr16, ptr32

_ZERO16 = const(0x8000)
_ZERO32 = const(0x10000000)


@micropython.viper
def add_darkness(
    window: ptr8, lattice: ptr16, stencil: ptr16, limit: int, ceiling: int, kept: int, scores: ptr32
):
    """Each point's best shape's sum of weight x (outer - inner), added to its score if `kept`.

    A pair counts up to `limit`, and a pixel up to `ceiling`, so that no single edge or glint decides.
    """
    for point in range(lattice[3] * lattice[4]):
        centre = lattice[0] + point % lattice[3] * lattice[1] + point // lattice[3] * lattice[2] - _ZERO16
        best = 0 - _ZERO32
        at = 2
        for _ in range(stencil[0]):
            total = 0
            end = at + 3 * stencil[1]
            while at < end:
                outer = window[centre + stencil[at]]
                inner = window[centre + stencil[at + 1]]
                step = (outer if outer < ceiling else ceiling) - (inner if inner < ceiling else ceiling)
                total += stencil[at + 2] * (
                    limit if step > limit else 0 - limit if step < 0 - limit else step
                )
                at += 3
            if total > best:
                best = total
        scores[point] = best + (scores[point] if kept else _ZERO32)


@micropython.viper
def darkest_point(scores: ptr32, count: int) -> int:
    best = 0
    for point in range(count):
        if scores[point] > scores[best]:
            best = point
    return best


@micropython.viper
def mass_centre(scores: ptr32, count: int, period: int, stride: int, least: int) -> int:
    """Q8: the mean of point // stride % period, weighted by the darkness above `least`."""
    mass = 1
    moment = period >> 1
    for point in range(count):
        dark = scores[point] - _ZERO32 - least
        if dark > 0:
            mass += dark
            moment += dark * (point // stride % period)
    return (moment << 8) // mass


@micropython.viper
def row_sums(window: ptr8, width: int, height: int, x: int, gap: int, reach: int, floor: int, sums: ptr16):
    """Each row's sum over the columns from `gap` to `reach` either side of x, no pixel below `floor`."""
    for row in range(height):
        total = 0
        for away in range(gap, reach + 1):
            left = window[row * width + x - away]
            right = window[row * width + x + away]
            total += (left if left > floor else floor) + (right if right > floor else floor)
        sums[row] = total

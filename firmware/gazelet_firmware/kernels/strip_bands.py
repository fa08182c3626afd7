"""Finding and measuring the strip's five bands (Piratla and Jayasumana 2002, section 4.1).

A point on the strip is four words: its column, then the row of the middle white band and the height
of a band, both Q8, then a weight. All thresholds are relative to the light at that point.
"""

from .viper import const, micropython, ptr8, ptr16, ptr32

LEFT = const(0)
TOP = const(1)
RIGHT = const(2)
BOTTOM = const(3)
_NOISE = const(4)  # grey levels
_ZERO = const(0x10000000)  # Signed words are stored as value + _ZERO.
POINT_ROW = const(1)
POINT_BAND = const(2)
POINT_WEIGHT = const(3)
SEGMENT_ROW = const(1)
SEGMENT_SLOPE = const(2)
SEGMENT_BAND = const(3)
SEGMENT_SUMS = const(4)


@micropython.viper
def dark_runs(pixels: ptr8, stride: int, x: int, top: int, bottom: int, darkest: ptr16) -> int:
    """Run-length code one column. Write each dark run's darkest row, at most (bottom - top) / 2."""
    count = 0
    light = 0
    dark = -1
    row = top
    at = top * stride + x
    for y in range(top, bottom):
        grey = pixels[at] + pixels[at + 1]
        at += stride
        if dark < 0:
            light = grey if grey > light else light
            if 4 * grey < 3 * light - 4 * _NOISE:
                dark = grey
                row = y
        elif grey < dark:
            dark = grey
            row = y
        elif 3 * grey > 4 * dark + 4 * _NOISE and 5 * (grey - dark) > light - dark:
            darkest[count] = row
            count += 1
            light = grey
            dark = -1
    return count


@micropython.viper
def match_bands(
    pixels: ptr8, stride: int, x: int, top: int, bottom: int, darkest: ptr16, runs: int, points: ptr32
) -> int:
    """Write a point for each pair of dark runs in white-black-white-black-white, at most eight."""
    count = 0
    for run in range(runs - 1):
        first = darkest[run]
        second = darkest[run + 1]
        if second - first < 3 or second - first > 160 or count == 8:
            continue
        white = 0
        for y in range(first, second):
            grey = pixels[y * stride + x]
            white = grey if grey > white else white
        upper = pixels[first * stride + x]
        lower = pixels[second * stride + x]
        black = upper if upper > lower else lower
        if 4 * black > 3 * white or 3 * (2 * black - upper - lower) > white - black:
            continue
        half = (white + black) >> 1
        a = first
        while a > top and pixels[a * stride + x] <= half:
            a -= 1
        b = first
        while b < second and pixels[b * stride + x] <= half:
            b += 1
        c = second
        while c > first and pixels[c * stride + x] <= half:
            c -= 1
        d = second
        while d < bottom - 1 and pixels[d * stride + x] <= half:
            d += 1
        band = (c + d - a - b) << 6
        slack = (band >> 1) + 256
        unequal = (b - a - d + c) << 8
        gap = ((c - b + 1) << 8) - band
        if band < 448 or unequal > slack or unequal < 0 - slack or gap > slack or gap < 0 - slack:
            continue
        middle = (a + b + c + d) << 6
        alike = 0
        for side in range(2):
            step = band if side else 0 - band
            y = (middle + 2 * step + 128) >> 8
            if y < top or y >= bottom:
                continue
            grey = pixels[y * stride + x]
            if grey > half and grey < 2 * white - black:
                alike += 1
            # Blinds and shirts go on: a third black band, and white after it.
            y = (middle + 4 * step + 128) >> 8
            if y >= top and y < bottom and pixels[y * stride + x] > white - ((white - black) >> 2):
                y = (middle + 3 * step + 128) >> 8
                if pixels[y * stride + x] < black + ((white - black) >> 2):
                    alike = -2
        if alike == 2:
            points[4 * count] = x
            points[4 * count + POINT_ROW] = middle
            points[4 * count + POINT_BAND] = band
            count += 1
    return count


@micropython.viper
def follow_bands(
    pixels: ptr8, stride: int, box: ptr16, seeds: ptr32, seed: int, max_misses: int, path: ptr32, room: int
) -> int:
    """Walk both ways from a seed, half a band a step, for as long as the bands last.

    Up to `max_misses` steps in a row may miss, for hair or glare. With none, even a slight loss of
    contrast ends the walk, for blinds behind an end. Returns the number of points in `path`,
    or 0 where the bands leave `box` (left, top, right, bottom) or outgrow `room`.
    The nine words after `room` points are scratch.
    """
    count = 0
    greys = 4 * room
    for side in range(2):
        x = seeds[4 * seed]
        y = seeds[4 * seed + POINT_ROW]
        band = seeds[4 * seed + POINT_BAND]
        step = (band + 256) >> 9
        step = step if step > 1 else 1
        step = step if side else 0 - step
        rise = 0
        usual = 0
        misses = 0
        taken = 0
        sure = count
        while misses <= max_misses:
            outside = x < box[LEFT] or x + 2 > box[RIGHT] or band < 384
            if outside or (y - 2 * band) >> 8 < box[TOP] or ((y + 2 * band) >> 8) + 2 > box[BOTTOM]:
                if misses == 0:
                    return 0
                break
            for tap in range(9):
                row = y + (((tap - 4) * band) >> 1)
                at = (row >> 8) * stride + x
                above = pixels[at] + pixels[at + 1]
                below = pixels[at + stride] + pixels[at + stride + 1]
                path[greys + tap] = above + (((below - above) * (row & 255)) >> 8)
            white = path[greys] if path[greys] < path[greys + 8] else path[greys + 8]
            white = white if white < path[greys + 4] else path[greys + 4]
            black = path[greys + 2] if path[greys + 2] > path[greys + 6] else path[greys + 6]
            contrast = ((white - black) << 8) // (white + black + 4 * _NOISE)
            y += rise
            if contrast < 14 or (2 * contrast if max_misses else contrast + (contrast >> 3)) < usual:
                misses += 1
            else:
                if count == room:
                    return 0
                # Half-way between two bands the grey is half-way too, if the position is right.
                gain = 4 * (path[greys + 4] - black)
                upper = (path[greys + 1] - path[greys + 3]) * band // gain
                lower = (path[greys + 5] - path[greys + 7]) * band // gain
                most = band >> 1
                upper = most if upper > most else 0 - most if upper < 0 - most else upper
                lower = most if lower > most else 0 - most if lower < 0 - most else lower
                path[4 * count] = x
                path[4 * count + POINT_ROW] = y - rise + ((upper + lower) >> 1)
                band += (lower - upper) >> 2
                path[4 * count + POINT_BAND] = band
                path[4 * count + POINT_WEIGHT] = 1
                count += 1
                taken += 1
                y += (upper + lower) >> 1
                if taken > 1:
                    rise += (upper + lower) // (taken if taken < 10 else 10)
                usual += (contrast - usual) // (taken if taken < 6 else 6)
                # After a gap, only four steps in a row show that this is still the strip.
                if misses == 0 or count - sure >= 4:
                    misses = 0
                    sure = count
            x += step
        count = sure
    return count


@micropython.viper
def band_phases(
    pixels: ptr8, stride: int, height: int, plan: ptr32, segments: int, columns: int, skip: int, sine: ptr16
):
    """Correlate each black band with one period of a sine, whose phase is the band's centre.

    A phase is the same in any light, gamma or blur. A column here is four pixels wide.
    Each segment of `plan` is eight words: first column,
    middle row (Q16), slope (Q16, offset) and band height (Q8) in; the sine and cosine sums
    of both black bands (offset) out. `sine` has 256 steps a period, Q7, offset by 128.
    """
    for segment in range(segments):
        entry = 8 * segment
        band = plan[entry + SEGMENT_BAND]
        pace = 0x800000 // band  # table steps a row, Q8
        for lower in range(2):
            odd = 0
            even = 0
            for column in range(columns):
                x = plan[entry] + column * skip
                middle = (
                    plan[entry + SEGMENT_ROW] + (plan[entry + SEGMENT_SLOPE] - _ZERO) * column * skip
                ) >> 8
                start = middle if lower else middle - 2 * band
                first = (start + 255) >> 8
                last = (start + 2 * band) >> 8
                if first < 0 or last >= height or middle < 0 or (middle >> 8) + 1 >= height:
                    continue
                at = ((middle + 128) >> 8) * stride + x
                white = pixels[at] + pixels[at + 1] + pixels[at + 2] + pixels[at + 3]
                phase = ((((first << 8) - start) * pace) >> 8) + 128
                at = first * stride + x
                for _ in range(first, last + 1):
                    shade = white - pixels[at] - pixels[at + 1] - pixels[at + 2] - pixels[at + 3]
                    odd -= shade * (sine[phase >> 8] - 128)
                    even -= shade * (sine[(phase >> 8) + 64] - 128)
                    phase += pace
                    at += stride
            plan[entry + SEGMENT_SUMS + 2 * lower] = odd + _ZERO
            plan[entry + SEGMENT_SUMS + 2 * lower + 1] = even + _ZERO

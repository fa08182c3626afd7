"""Pixel loops that draw a mesh."""

import math

import numpy as np
from numpy.typing import NDArray

from gazelet.simulator.compiled import compiled
from gazelet.simulator.complexion import LEFT_MM, TEXELS_PER_MM, TOP_MM
from gazelet.simulator.geometry import Floats, Vectors

FAR_MM = 1e6
# What `find_surfaces` records for each pixel.
DEPTH, CHART_X, CHART_Y, SHADE = range(4)


@compiled
def find_surfaces(
    surface: Floats,
    facing: NDArray[np.bool_],
    pixels: Vectors,
    values: Floats,
    triangles: NDArray[np.int32],
) -> None:
    """Keep, for each pixel centre, the four `values` interpolated on the nearest triangle."""
    height, width, _ = surface.shape
    for index in range(triangles.shape[0]):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        facing[index] = (pixels[b, 0] - pixels[a, 0]) * (pixels[c, 1] - pixels[a, 1]) > 1e-6 + (
            pixels[b, 1] - pixels[a, 1]
        ) * (pixels[c, 0] - pixels[a, 0])
        if not facing[index]:
            continue
        if pixels[b, 1] < pixels[a, 1]:
            a, b = b, a
        if pixels[c, 1] < pixels[b, 1]:
            b, c = c, b
        if pixels[b, 1] < pixels[a, 1]:
            a, b = b, a
        ax, ay = pixels[a, 0], pixels[a, 1]
        bx, by, cx, cy = pixels[b, 0] - ax, pixels[b, 1] - ay, pixels[c, 0] - ax, pixels[c, 1] - ay
        per_area = 1 / (bx * cy - by * cx)
        depth = _plane(values[a, 0], values[b, 0], values[c, 0], bx, by, cx, cy, per_area)
        chart_x = _plane(values[a, 1], values[b, 1], values[c, 1], bx, by, cx, cy, per_area)
        chart_y = _plane(values[a, 2], values[b, 2], values[c, 2], bx, by, cx, cy, per_area)
        shade = _plane(values[a, 3], values[b, 3], values[c, 3], bx, by, cx, cy, per_area)
        long_slope, upper_slope, lower_slope = cx / cy, bx / (by + 1e-12), (cx - bx) / (cy - by + 1e-12)
        for y in range(max(math.ceil(ay), 0), min(math.ceil(pixels[c, 1]), height)):
            down = y - ay
            one = down * long_slope
            other = down * upper_slope if down < by else bx + (down - by) * lower_slope
            left = max(math.ceil(ax + min(one, other) - 1e-6), 0)
            right = min(math.ceil(ax + max(one, other)), width)
            # Unsigned indices spare numba its test for negative ones.
            row = np.uint64(y)
            while left < right:
                x, across = np.uint64(left), left - ax
                left += 1
                here = depth[0] + depth[1] * across + depth[2] * down
                if here < surface[row, x, DEPTH]:
                    surface[row, x, DEPTH] = here
                    surface[row, x, CHART_X] = chart_x[0] + chart_x[1] * across + chart_x[2] * down
                    surface[row, x, CHART_Y] = chart_y[0] + chart_y[1] * across + chart_y[2] * down
                    surface[row, x, SHADE] = shade[0] + shade[1] * across + shade[2] * down


@compiled
def _plane(
    at_a: float, at_b: float, at_c: float, bx: float, by: float, cx: float, cy: float, per_area: float
) -> tuple[float, float, float]:
    """A value at corner a, and its slopes in x and y."""
    to_b, to_c = (at_b - at_a) * per_area, (at_c - at_a) * per_area
    return at_a, to_b * cy - to_c * by, to_c * bx - to_b * cx


@compiled
def paint_surfaces(picture: Floats, surface: Floats, complexion: Floats) -> None:
    """`picture` and `surface` have one row for each pixel. `complexion` has one plane for each channel."""
    channels, rows, columns = complexion.shape
    zero, step = np.float32(0), np.uint32(1)
    for k in range(channels):
        for index in range(picture.shape[0]):
            if surface[index, DEPTH] >= FAR_MM:
                continue
            u = (surface[index, CHART_X] - np.float32(LEFT_MM)) * np.float32(TEXELS_PER_MM)
            v = (surface[index, CHART_Y] - np.float32(TOP_MM)) * np.float32(TEXELS_PER_MM)
            u, v = min(max(u, zero), np.float32(columns - 2)), min(max(v, zero), np.float32(rows - 2))
            column, row = np.uint32(u), np.uint32(v)
            u, v = u - np.floor(u), v - np.floor(v)
            upper, lower = complexion[k, row, column], complexion[k, row + step, column]
            upper += (complexion[k, row, column + step] - upper) * u
            lower += (complexion[k, row + step, column + step] - lower) * u
            picture[index, k] = (upper + (lower - upper) * v) * surface[index, SHADE]


@compiled
def smooth_outlines(
    picture: Floats,
    surface: Floats,
    facing: NDArray[np.bool_],
    pixels: Vectors,
    values: Floats,
    triangles: NDArray[np.int32],
    neighbours: NDArray[np.int32],
) -> None:
    """Where a surface turns away, share each pixel between the two sides by where the edge crosses it."""
    height, width, channels = picture.shape
    for index in range(triangles.shape[0]):
        if not facing[index]:
            continue
        for corner in range(3):
            if neighbours[index, corner] >= 0 and facing[neighbours[index, corner]]:
                continue
            a, b = triangles[index, corner], triangles[index, (corner + 1) % 3]
            steep = 1 if abs(pixels[b, 1] - pixels[a, 1]) > abs(pixels[b, 0] - pixels[a, 0]) else 0
            start, end = pixels[a, steep], pixels[b, steep]
            last = min(math.ceil(max(start, end)), height if steep else width)
            for step in range(max(math.ceil(min(start, end)), 0), last):
                share = (step - start) / (end - start)
                crossing = pixels[a, 1 - steep] + share * (pixels[b, 1 - steep] - pixels[a, 1 - steep])
                before = math.floor(crossing)
                x, y = (before, step) if steep else (step, before)
                next_x, next_y = x + steep, y + 1 - steep
                if before < 0 or next_x >= width or next_y >= height:
                    continue
                depth = values[a, DEPTH] + share * (values[b, DEPTH] - values[a, DEPTH])
                if max(surface[y, x, DEPTH], surface[next_y, next_x, DEPTH]) < depth:
                    continue
                spill = crossing - before - 0.5
                if spill > 0:
                    x, y, next_x, next_y = next_x, next_y, x, y
                for k in range(channels):
                    picture[y, x, k] += abs(spill) * (picture[next_y, next_x, k] - picture[y, x, k])

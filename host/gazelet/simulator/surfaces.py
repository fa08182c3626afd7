"""Pixel loops that draw a mesh."""

import math

import numpy as np
from numpy.typing import NDArray

from gazelet.simulator.compiled import compiled
from gazelet.simulator.complexion import LEFT_MM, TEXELS_PER_MM, TOP_MM
from gazelet.simulator.geometry import Box, Floats, Vectors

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
        ax, ay = pixels[a, 0], pixels[a, 1]
        bx, by, cx, cy = pixels[b, 0] - ax, pixels[b, 1] - ay, pixels[c, 0] - ax, pixels[c, 1] - ay
        area = bx * cy - by * cx
        facing[index] = area > 1e-9
        if area <= 1e-9:
            continue
        top = max(math.ceil(ay + min(min(by, cy), 0.0)), 0)
        bottom = min(math.floor(ay + max(max(by, cy), 0.0)), height - 1)
        left = max(math.ceil(ax + min(min(bx, cx), 0.0)), 0)
        right = min(math.floor(ax + max(max(bx, cx), 0.0)), width - 1)
        bx, by, cx, cy = bx / area, by / area, cx / area, cy / area
        for y in range(top, bottom + 1):
            for x in range(left, right + 1):
                of_b, of_c = (x - ax) * cy - (y - ay) * cx, (y - ay) * bx - (x - ax) * by
                of_a = 1.0 - of_b - of_c
                if min(min(of_b, of_c), of_a) < -1e-9:
                    continue
                if of_a * values[a, 0] + of_b * values[b, 0] + of_c * values[c, 0] < surface[y, x, 0]:
                    for k in range(4):
                        surface[y, x, k] = of_a * values[a, k] + of_b * values[b, k] + of_c * values[c, k]


@compiled
def paint_surfaces(picture: Floats, surface: Floats, complexion: Floats, box: Box) -> None:
    rows, columns, channels = complexion.shape
    for y in range(box[1], box[3]):
        for x in range(box[0], box[2]):
            if surface[y, x, DEPTH] >= FAR_MM:
                continue
            u = min(max((surface[y, x, CHART_X] - LEFT_MM) * TEXELS_PER_MM, 0.0), columns - 1.001)
            v = min(max((surface[y, x, CHART_Y] - TOP_MM) * TEXELS_PER_MM, 0.0), rows - 1.001)
            column, row = int(u), int(v)
            u, v = u - column, v - row
            for k in range(channels):
                upper = complexion[row, column, k] * (1 - u) + complexion[row, column + 1, k] * u
                lower = complexion[row + 1, column, k] * (1 - u) + complexion[row + 1, column + 1, k] * u
                picture[y, x, k] = (upper + (lower - upper) * v) * surface[y, x, SHADE]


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

"""The Haar cascade of Viola and Jones (2001), as trained by Lienhart and shipped with OpenCV.

Only OpenCV's file is read: its library would not fit in a Pi's memory budget. Each stage is a sum of trees
of two nodes. A node compares a weighted sum of boxes with a threshold, in units of the window's contrast.
"""

import importlib.util
import math
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.viper import Singles, compiled, ptr8, ptr32

WINDOW_PX = 20

_FILE = "haarcascade_frontalface_alt2.xml"
_DEBIAN_FOLDER = Path("/usr/share/opencv4/haarcascades")
_INNER_AREA = (WINDOW_PX - 2) ** 2  # The contrast is measured inside a window's rim.
_LEAST_CONTRAST = 10 * _INNER_AREA
# A tree's numbers: each node's threshold, then its value by which nodes are under theirs.
_VALUES, _TREE_SIZE = 2, 6
_LEFT, _TOP, _WIDTH, _HEIGHT, _WEIGHT, _BOX_SIZE = range(6)
_NODE_SIZE = 3 * _BOX_SIZE  # The first box has a weight of -1, and the third is often empty.


class Cascade(NamedTuple):
    ends: NDArray[np.uint32]  # of each stage's trees
    passes: NDArray[np.float32]  # each stage's least sum
    stage_count: int
    trees: NDArray[np.float32]
    nodes: NDArray[np.uint8]


def cascade_path() -> Path | None:
    """Debian keeps the file apart from the module."""
    module = importlib.util.find_spec("cv2")
    folders = [Path(module.origin).with_name("data")] if module and module.origin else []
    return next((each / _FILE for each in (*folders, _DEBIAN_FOLDER) if (each / _FILE).exists()), None)


@cache
def load_cascade() -> Cascade:
    path = cascade_path()
    if not path:
        raise ValueError("OpenCV's face cascades are missing: install opencv-data, or OpenCV 4 from pip")
    try:
        return parse_cascade(path.read_text("utf-8"))
    except (ValueError, IndexError):
        raise ValueError(f"{path} is damaged: install OpenCV again") from None


def parse_cascade(text: str) -> Cascade:
    """A document tree would cost several MB, so the few tags that matter are picked out."""

    def numbers(tag: str) -> NDArray[np.float64]:
        return np.array([each.split() for each in re.findall(f"<{tag}>([^<]*)", text)], float)

    features = re.findall("<rects>(.*?)</rects>", text, re.DOTALL)
    boxes = np.zeros((len(features), _NODE_SIZE))
    for row, feature in zip(boxes, features, strict=True):
        fields = re.sub("</?_>", " ", feature).split()
        row[: len(fields)] = fields
    # A node: where to go if under the threshold, and if not; its feature; the threshold. -n is leaf n.
    nodes, leaves = numbers("internalNodes").reshape(-1, 2, 4), numbers("leafValues")
    branches = nodes[:, :, 1::-1].astype(int)
    reached = np.where(branches[:, 0, :, None] > 0, branches[:, 1, None], branches[:, 0, :, None])
    values = np.take_along_axis(leaves, -reached.reshape(-1, 4), axis=1)
    ends, passes = np.cumsum(numbers("maxWeakCount")[1:]), numbers("stageThreshold").ravel()
    sides = boxes.reshape(-1, _BOX_SIZE)[:, :_WEIGHT]
    inside = np.all(sides >= 0) and np.all(sides[:, :_WIDTH] + sides[:, _WIDTH:] <= WINDOW_PX)
    if not (inside and len(ends) == len(passes) and ends.max() == len(nodes)):
        raise ValueError("the cascade's parts do not fit together")
    return Cascade(
        ends.astype(np.uint32),
        (passes - 1e-5).astype(np.float32),
        len(ends),
        np.hstack([nodes[:, :, 3], values]).astype(np.float32),
        np.abs(boxes[nodes[:, :, 2].astype(int)]).astype(np.uint8),
    )


@compiled
def _integrate(picture: ptr8, columns: int, rows: int, sums: ptr32, squares: ptr32) -> None:
    """Integral images, a row and a column larger. The squares wrap round, which differences undo."""
    stride = columns + 1
    for x in range(stride):
        sums[x] = squares[x] = 0
    for y in range(rows):
        at = (y + 1) * stride
        sums[at] = squares[at] = total = square = 0
        for x in range(columns):
            level = picture[y * columns + x]
            total, square = total + level, square + level * level
            sums[at + x + 1] = sums[at + x + 1 - stride] + total
            squares[at + x + 1] = (squares[at + x + 1 - stride] + square) & 0xFFFFFFFF


@compiled
def _box(sums: ptr32, at: int, across: int, down: int) -> int:
    return int(sums[at] - sums[at + across] - sums[at + down] + sums[at + across + down])


@compiled
def _place(nodes: ptr8, box: int, stride: int) -> "tuple[int, int, int, int]":
    """A box's corner, sides and weight."""
    corner = nodes[box + _TOP] * stride + nodes[box + _LEFT]
    return corner, nodes[box + _WIDTH], nodes[box + _HEIGHT] * stride, nodes[box + _WEIGHT]


@compiled
def _respond(
    sums: ptr32, stride: int, nodes: ptr8, node: int, windows: ptr32, count: int, out: Singles, first: int
) -> None:
    """One node's weighted sum in each window."""
    whole, whole_across, whole_down, _ = _place(nodes, node * _NODE_SIZE, stride)
    part, across, down, weight = _place(nodes, node * _NODE_SIZE + _BOX_SIZE, stride)
    for i in range(count):
        at = windows[i]
        out[first + i] = weight * _box(sums, at + part, across, down) - _box(
            sums, at + whole, whole_across, whole_down
        )
    part, across, down, weight = _place(nodes, node * _NODE_SIZE + 2 * _BOX_SIZE, stride)
    for i in range(count if weight else 0):
        out[first + i] += weight * _box(sums, windows[i] + part, across, down)


@compiled
def find_windows(
    picture: ptr8,
    columns: int,
    rows: int,
    gap: int,
    ends: ptr32,
    passes: Singles,
    stage_count: int,
    trees: Singles,
    nodes: ptr8,
    sums: ptr32,
    windows: ptr32,
    scratch: Singles,
) -> int:
    """Counts the windows, `gap` apart, that pass every stage. `windows` gets their top left corners.

    `sums` and `windows` hold a picture with one more row and column, and `scratch` holds four.
    Each tree is run on all surviving windows at once, so that no branch depends on the picture.
    """
    stride, count = columns + 1, 0
    _integrate(picture, columns, rows, sums, windows)
    across, down = WINDOW_PX - 2, (WINDOW_PX - 2) * stride
    for y in range(0, rows + 1 - WINDOW_PX, gap):
        for x in range(0, stride - WINDOW_PX, gap):
            at = y * stride + x
            total = _box(sums, at + stride + 1, across, down)
            variance = _INNER_AREA * (_box(windows, at + stride + 1, across, down) & 0xFFFFFFFF) - total**2
            # The list grows over the squares that are no longer needed.
            windows[count], scratch[count] = at, math.sqrt(variance)
            count += variance > _LEAST_CONTRAST**2
    scores, firsts, seconds, tree = count, 2 * count, 3 * count, 0
    for stage in range(stage_count):
        for i in range(count):
            scratch[scores + i] = 0
        while count and tree < ends[stage]:
            _respond(sums, stride, nodes, 2 * tree, windows, count, scratch, firsts)
            _respond(sums, stride, nodes, 2 * tree + 1, windows, count, scratch, seconds)
            at = tree * _TREE_SIZE
            first, second = np.float64(trees[at]), np.float64(trees[at + 1])  # so no product rounds
            neither, only_second = trees[at + _VALUES], trees[at + _VALUES + 1]
            only_first, both = trees[at + _VALUES + 2], trees[at + _VALUES + 3]
            for i in range(count):
                under = scratch[seconds + i] < second * scratch[i]
                if_first, if_not = both if under else only_first, only_second if under else neither
                scratch[scores + i] += if_first if scratch[firsts + i] < first * scratch[i] else if_not
            tree += 1
        kept, skipped = 0, -1
        for i in range(count):
            at = windows[i]
            passed, tried = scratch[scores + i] >= passes[stage], at != skipped
            # As in OpenCV, a window that fails the first stage rules out the next one.
            skipped = at + gap if (stage == 0) & tried & (not passed) else -1
            windows[kept], scratch[kept] = at, scratch[i]
            kept += passed & tried
        count = kept
    return count

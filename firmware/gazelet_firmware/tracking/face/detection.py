"""Faces in a frame: the cascade is run on a pyramid of a small copy, and its hits are grouped."""

import cmath
import math
from array import array
from collections import defaultdict
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...imaging.frame import Frame
from ...kernels.buffers import words
from ...kernels.viper import compiled, ptr32
from .cascade import WINDOW_PX, Cascade, find_windows, load_cascade
from .scaling import Size, resized, turned_view

_Hit = tuple[int, int, int]  # left, top and side

_MOST_FACES = 4
_SHORT_SIDE_PX = 84  # A face a quarter of the picture's height is then as large as the cascade's window.
_EYES_DOWN, _EYES_APART = 0.40, 0.39  # of a detection's side
_ABOVE_PX = 10  # The top row is repeated, for a forehead that the frame cuts off.
_NEAR_SIDE_PX, _NEAR_FACE_PX = 60, 27
_SCALE_STEP = 1.15
# A glance finds eyes over a sixth of the shorter side apart. It stops below a size with so many hits.
_GLANCE_ZOOM, _GLANCE_STAGES, _GLANCE_HITS = 0.6, 14, 2
_ALIKE = 0.2  # of their side: how far the edges of one face's hits may differ


class Face(NamedTuple):
    x: float  # between the eyes
    y: float
    apart: float  # the eyes, in pixels
    roll: float
    hits: int  # of the cascade


class _Box(NamedTuple):
    left: int
    top: int
    side: int
    hits: int

    def swallows(self, other: "_Box") -> bool:
        """A weaker box inside this one is a part of the same face."""
        margin, room = round(_ALIKE * self.side), self.side - other.side
        offsets = (other.left - self.left, other.top - self.top)
        weaker = other.hits == 1 or self.hits > other.hits
        return self is not other and weaker and all(-margin <= each <= room + margin for each in offsets)


def could_show_a_face(frame: Frame) -> bool:
    short, long = sorted((frame.width, frame.height))
    return short >= _SHORT_SIDE_PX and long <= 4 * short


@compiled
def _label(boxes: ptr32, count: int, labels: ptr32) -> None:
    """Boxes get one label if a chain of similar ones joins them."""
    for i in range(count):
        labels[i] = i
        for j in range(i):
            across, down = boxes[3 * i] - boxes[3 * j], boxes[3 * i + 1] - boxes[3 * j + 1]
            wider, side = boxes[3 * i + 2] - boxes[3 * j + 2], min(boxes[3 * i + 2], boxes[3 * j + 2])
            apart = max(abs(across), abs(down), abs(across + wider), abs(down + wider))
            old, new = labels[i], labels[j]
            if apart <= _ALIKE * side and old != new:
                for k in range(i + 1):
                    labels[k] = new if labels[k] == old else labels[k]


def _group(hits: list[_Hit]) -> list[_Box]:
    """Each group's mean, the surest first. A lone hit is kept: the eyes decide what is a face."""
    labels, groups = words(len(hits)), defaultdict[int, list[_Hit]](list)
    _label(array("I", chain(*hits)), len(hits), labels)
    for label, hit in zip(labels, hits, strict=True):
        groups[label].append(hit)
    boxes = [
        _Box._make([*(round(sum(each) / len(group)) for each in zip(*group, strict=True)), len(group)])
        for group in groups.values()
    ]
    kept = [box for box in boxes if not any(other.swallows(box) for other in boxes)]
    return sorted(kept, key=lambda box: -box.hits)[:_MOST_FACES]


class FaceDetector:
    def __init__(self) -> None:
        self._cascade = load_cascade()
        self._first_stages = self._cascade._replace(stage_count=_GLANCE_STAGES)

    def anywhere(self, frame: Frame, zoom: float, roll: float) -> list[Face]:
        return self._faces(frame, *_whole_view(frame, zoom, roll), self._all_hits)

    def near(self, frame: Frame, face: Face) -> list[Face]:
        """Those of about that place, size and roll."""
        step = cmath.rect(face.apart / _EYES_APART / _NEAR_FACE_PX, face.roll)
        centre = complex(face.x, face.y) + 1j * (0.5 - _EYES_DOWN) * _NEAR_FACE_PX * step
        return self._faces(frame, centre, step, (_NEAR_SIDE_PX, _NEAR_SIDE_PX), self._all_hits)

    def glance(self, frame: Frame) -> list[Face]:
        """The largest upright face, if it is plain to see, for a fraction of the work."""
        return self._faces(frame, *_whole_view(frame, _GLANCE_ZOOM, 0.0), self._largest_hits)[:1]

    def _all_hits(self, view: Frame) -> list[_Hit]:
        return [
            hit for scale in _scales(view) for hit in _hits(view, scale, 2 if scale < 2 else 1, self._cascade)
        ]

    def _largest_hits(self, view: Frame) -> list[_Hit]:
        hits: list[_Hit] = []
        for scale in reversed(_scales(view)):
            more = _hits(view, scale, 2, self._first_stages)
            if len(hits) >= _GLANCE_HITS and not more:
                break
            hits += more
        return hits

    def _faces(
        self, frame: Frame, centre: complex, step: complex, size: Size, scan: Callable[[Frame], list[_Hit]]
    ) -> list[Face]:
        """In a small picture of that size, whose rows run along `step`. The surest first."""
        corner, faces = centre - complex(*size) / 2 * step, []
        for left, top, side, hits in _group(scan(turned_view(frame, corner, step, size))):
            eyes = corner + complex(left + side / 2, top + _EYES_DOWN * side) * step
            faces.append(Face(eyes.real, eyes.imag, abs(step) * _EYES_APART * side, cmath.phase(step), hits))
        return faces


def _whole_view(frame: Frame, zoom: float, roll: float) -> tuple[complex, complex, Size]:
    """Its centre, its step along a row, and its size."""
    step = max(min(frame.width, frame.height) / _SHORT_SIDE_PX / zoom, 1.0)
    columns, rows = round(frame.width / step), round(frame.height / step)
    if abs(math.tan(roll)) > 1:
        columns, rows = rows, columns
    along, above = cmath.rect(step, roll), round(_ABOVE_PX * zoom) if zoom <= 1 else 0
    centre = complex(frame.width - 1, frame.height - 1) / 2 - 0.5j * above * along
    return centre, along, (columns, rows + above)


def _scales(view: Frame) -> list[float]:
    count = int(math.log((min(view.width, view.height) + 0.5) / WINDOW_PX, _SCALE_STEP)) + 1
    return [_SCALE_STEP**level for level in range(count)]


def _hits(view: Frame, scale: float, gap: int, cascade: Cascade) -> list[_Hit]:
    """Of one level of the pyramid, in the view's pixels."""
    columns, rows = round(view.width / scale), round(view.height / scale)
    room = (columns + 1) * (rows + 1)
    sums, windows, scratch = (
        np.empty(room, np.uint32),
        np.empty(room, np.uint32),
        np.empty(4 * room, np.float32),
    )
    count = find_windows(resized(view, (columns, rows)), columns, rows, gap, *cascade, sums, windows, scratch)
    corners = (divmod(at, columns + 1) for at in windows[:count].tolist())
    return [(round(x * scale), round(y * scale), round(WINDOW_PX * scale)) for y, x in corners]

"""Finding faces afresh, with the Viola-Jones cascade that OpenCV ships."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..frame import Frame

_CASCADE = "haarcascade_frontalface_alt2.xml"
# Debian's OpenCV keeps its cascades apart from the module.
_FOLDERS = (Path(cv2.__file__).parent / "data", Path("/usr/share/opencv4/haarcascades"))
_MOST_FACES = 4
_SHORT_SIDE_PX = 84  # A face a quarter of the picture's height is then as large as the cascade's window.
_EYES_DOWN, _EYES_APART = 0.40, 0.39  # of a detection's side


class Face(NamedTuple):
    x: float  # between the eyes
    y: float
    apart: float  # the eyes, in pixels
    hits: int  # of the cascade


class FaceDetector:
    def __init__(self) -> None:
        paths = [folder / _CASCADE for folder in _FOLDERS if (folder / _CASCADE).exists()]
        if not paths:
            raise ValueError("OpenCV's face cascades are missing: install opencv-data, or OpenCV 4 from pip")
        self._cascade = cv2.CascadeClassifier(str(paths[0]))

    def faces(self, frame: Frame) -> list[Face]:
        """The surest first."""
        if min(frame.width, frame.height) < _SHORT_SIDE_PX or frame.width > 4 * frame.height:
            return []
        frame.develop(0, 0, frame.width, frame.height)
        grey = np.ndarray((frame.height, frame.width), np.uint8, frame.pixels, 0, (frame.stride, 1))  # type: ignore[arg-type]
        shrink = min(frame.width, frame.height) / _SHORT_SIDE_PX
        size = (round(frame.width / shrink), round(frame.height / shrink))
        # An area filter is quick only when it halves.
        double = cv2.resize(grey, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
        small = cv2.resize(double, size, interpolation=cv2.INTER_AREA)
        hits = np.reshape(self._cascade.detectMultiScale(small, 1.15, 0), (-1, 4)).tolist()
        # Each hit goes in twice, so that a lone one is kept: the eyes decide what is a face.
        boxes, votes = cv2.groupRectangles(hits * 2, 1, 0.2)
        faces = [
            Face(
                shrink * (left + side / 2),
                shrink * (top + _EYES_DOWN * side),
                shrink * _EYES_APART * side,
                count // 2,
            )
            for (left, top, side, _), count in zip(
                np.reshape(boxes, (-1, 4)).tolist(), np.ravel(votes).tolist()
            )
        ]
        return sorted(faces, key=lambda face: -face.hits)[:_MOST_FACES]

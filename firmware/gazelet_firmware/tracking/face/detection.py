"""Face detection by the cascade of Viola and Jones (2001) that OpenCV ships."""

import cmath
import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ...imaging.frame import Frame

_CASCADE = "haarcascade_frontalface_alt2.xml"
# Debian's OpenCV keeps its cascades apart from the module.
_FOLDERS = (Path(cv2.__file__).parent / "data", Path("/usr/share/opencv4/haarcascades"))
_MOST_FACES = 4
_SHORT_SIDE_PX = 84  # A face a quarter of the picture's height is then as large as the cascade's window.
_EYES_DOWN, _EYES_APART = 0.40, 0.39  # of a detection's side
_ABOVE_PX = 10  # The top row is repeated, for a forehead that the frame cuts off.
_NEAR_SIDE_PX, _NEAR_FACE_PX = 60, 27


class Face(NamedTuple):
    x: float  # between the eyes
    y: float
    apart: float  # the eyes, in pixels
    roll: float
    hits: int  # of the cascade


def grey_picture(frame: Frame) -> NDArray[np.uint8]:
    frame.ensure_grey(0, 0, frame.width, frame.height)
    return np.ndarray((frame.height, frame.width), np.uint8, frame.pixels, 0, (frame.stride, 1))  # type: ignore[arg-type]


def could_show_a_face(frame: Frame) -> bool:
    short, long = sorted((frame.width, frame.height))
    return short >= _SHORT_SIDE_PX and long <= 4 * short


class FaceDetector:
    def __init__(self) -> None:
        paths = [folder / _CASCADE for folder in _FOLDERS if (folder / _CASCADE).exists()]
        if not paths:
            raise ValueError("OpenCV's face cascades are missing: install opencv-data, or OpenCV 4 from pip")
        # On Windows, OpenCV cannot open a path with an accent in it.
        stored = cv2.FileStorage(paths[0].read_text("utf-8"), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        self._cascade = cv2.CascadeClassifier()
        if not self._cascade.read(stored.getFirstTopLevelNode()):
            raise ValueError(f"{paths[0]} is damaged: install OpenCV again")

    def anywhere(self, frame: Frame, zoom: float, roll: float) -> list[Face]:
        step = max(min(frame.width, frame.height) / _SHORT_SIDE_PX / zoom, 1.0)
        columns, rows = round(frame.width / step), round(frame.height / step)
        if abs(math.tan(roll)) > 1:
            columns, rows = rows, columns
        along, above = cmath.rect(step, roll), _ABOVE_PX if zoom == 1 else 0
        centre = complex(frame.width - 1, frame.height - 1) / 2 - 0.5j * above * along
        return self._faces(frame, centre, along, (columns, rows + above))

    def near(self, frame: Frame, face: Face) -> list[Face]:
        """Those of about that place, size and roll."""
        step = cmath.rect(face.apart / _EYES_APART / _NEAR_FACE_PX, face.roll)
        centre = complex(face.x, face.y) + 1j * (0.5 - _EYES_DOWN) * _NEAR_FACE_PX * step
        return self._faces(frame, centre, step, (_NEAR_SIDE_PX, _NEAR_SIDE_PX))

    def _faces(self, frame: Frame, centre: complex, step: complex, size: tuple[int, int]) -> list[Face]:
        """In a small picture of that size, whose rows run along `step`. The surest first."""
        grey = grey_picture(frame)
        corner, half = centre - complex(*size) / 2 * step, step / 2
        first = corner + (0.5 + 0.5j) * half
        matrix = np.array([[half.real, -half.imag, first.real], [half.imag, half.real, first.imag]])
        # An area filter is quick only when it halves.
        flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
        double = cv2.warpAffine(grey, matrix, (2 * size[0], 2 * size[1]), flags=flags, borderMode=border)
        small = cv2.resize(double, size, interpolation=cv2.INTER_AREA)
        hits = np.reshape(self._cascade.detectMultiScale(small, 1.15, 0), (-1, 4)).tolist()
        # Each hit goes in twice, so that a lone one is kept: the eyes decide what is a face.
        boxes, votes = cv2.groupRectangles(hits * 2, 1, 0.2)
        faces = []
        for (left, top, side, _), count in zip(np.reshape(boxes, (-1, 4)).tolist(), np.ravel(votes).tolist()):
            eyes = corner + complex(left + side / 2, top + _EYES_DOWN * side) * step
            faces.append(
                Face(eyes.real, eyes.imag, abs(step) * _EYES_APART * side, cmath.phase(step), count // 2)
            )
        return sorted(faces, key=lambda face: -face.hits)[:_MOST_FACES]

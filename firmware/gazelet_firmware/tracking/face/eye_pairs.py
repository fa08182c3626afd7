"""Faces at any roll, masked or cut by the frame's edge, found by their eyes alone.

Dark blobs are peaks of the Hessian's determinant (Lindeberg 1998). Two of them give a size and a roll.
The pairs whose surroundings are most like an upper face, and most symmetric, are shown to the eye detector.
"""

import cmath

import cv2
import numpy as np
from numpy.typing import NDArray

from ...imaging.frame import Frame
from ...imaging.patch import LOG_LUT
from ..eyes import detector
from ..eyes.iris_finder import HALF_SPACING_MM
from .detection import Face, grey_picture

Picture = NDArray[np.float32]

_SHORT_SIDE_PX, _OCTAVES = 240, 3
_NEAREST_PX, _FARTHEST_PX = 16, 36  # between the eyes, in an octave
_BLOBS, _PAIRS, _MOST_FACES = 64, 14, 2  # an octave; of those, to show the eye detector; to return
_TONES = np.array(LOG_LUT[::4], np.float32)
_SYMMETRY, _LEAST_LIKENESS = 0.4, 0.8  # its weight beside the template's correlation; their least sum
_FIRST_LOGIT, _LEAST_LOGIT = -5.0, 0.0

# Places that a mask leaves bare, in half spacings from between the eyes.
_X, _Y = np.meshgrid(np.linspace(-1.5, 1.5, 11), np.linspace(-0.8, 0.4, 7))
_PLACES = (_X + 1j * _Y).astype(np.complex64).ravel()
_PLANE = np.linalg.qr(np.column_stack([np.ones(_X.size), _X.ravel(), _Y.ravel()]))[0].astype(np.float32)


def _normalised(rows: Picture) -> Picture:
    """Without the light's level, slope and contrast."""
    rows = rows - rows @ _PLANE @ _PLANE.T
    return np.asarray(rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-3)[:, None])


def _template() -> Picture:
    """Dark eyes and brows; a bright bridge and cheeks."""
    spots = (
        (-1, 1, 0, 0.33, 0.22),
        (-0.5, 1, -0.55, 0.6, 0.2),
        (0.3, 0, 0, 0.3, 0.8),
        (0.3, 1, 0.55, 0.6, 0.3),
    )
    face = sum(
        shade * np.exp(-(((np.abs(_X) - x) / width) ** 2) - ((_Y - y) / height) ** 2)
        for shade, x, y, width, height in spots
    )
    return np.ravel(_normalised(np.reshape(face, (1, -1)).astype(np.float32)))


_TEMPLATE = _template()


def _blobs(soft: Picture) -> NDArray[np.complex64]:
    """Those that stand out most from what is round them, since a face is smoother than a room."""
    xx, yy, xy = (cv2.Sobel(soft, -1, dx, dy) for dx, dy in ((2, 0), (0, 2), (1, 1)))
    strength = xx * yy - xy * xy
    peaks = np.flatnonzero(
        (xx > 0) & (strength >= cv2.dilate(strength, np.ones((5, 5), np.uint8))) & (strength > 2)
    )
    clutter = cv2.sqrBoxFilter(xx + yy, -1, (13, 13)).ravel()[peaks] + 15
    rows, columns = np.divmod(peaks[np.argsort(-strength.ravel()[peaks] / clutter)[:_BLOBS]], soft.shape[1])
    return (columns + 1j * rows).astype(np.complex64)


def _pairs(octave: Picture) -> list[tuple[complex, complex]]:
    """The left and the right eye of the likeliest."""
    soft = np.asarray(cv2.GaussianBlur(octave, (7, 7), 1.2), np.float32)
    places = _blobs(soft)
    apart = np.abs(places - places[:, None])
    ends = places[np.argwhere((apart > _NEAREST_PX) & (apart < _FARTHEST_PX))]
    if not len(ends):
        return []
    grid = ends @ np.array([1 - _PLACES, 1 + _PLACES]) / 2
    bands = _normalised(
        np.asarray(cv2.remap(soft, grid.real, grid.imag, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
    )
    rows = bands.reshape(len(bands), *_X.shape)
    likeness = bands @ _TEMPLATE + _SYMMETRY * np.einsum("ijk,ijk->i", rows, rows[..., ::-1])
    best = np.argsort(-likeness)[:_PAIRS]
    return [(left, right) for left, right in ends[best[likeness[best] > _LEAST_LIKENESS]].tolist()]


class EyePairDetector:
    def __init__(self) -> None:
        self._detector = detector.make_eye_detector()

    def anywhere(self, frame: Frame) -> list[Face]:
        """The surest first."""
        step = min(frame.width, frame.height) / _SHORT_SIDE_PX
        small = cv2.resize(grey_picture(frame), None, fx=1 / step, fy=1 / step)
        octave, found = np.asarray(cv2.LUT(small, _TONES), np.float32), []
        corner = (step - 1) * (0.5 + 0.5j)
        for _ in range(_OCTAVES):
            for left, right in _pairs(octave):
                found.append(self._confirm(frame, corner + step * left, corner + step * right))
            octave, step = np.asarray(cv2.pyrDown(octave), np.float32), 2 * step
        faces: list[Face] = []
        for _, face in sorted(filter(None, found), reverse=True):
            if all(abs(complex(face.x - other.x, face.y - other.y)) > other.apart for other in faces):
                faces.append(face)
        return faces[:_MOST_FACES]

    def _confirm(self, frame: Frame, left: complex, right: complex) -> tuple[float, Face] | None:
        """With the sum of its eyes' logits, of being eyes and upright."""
        step, eyes, total = (right - left) / 2 / HALF_SPACING_MM, [left, right], 0.0
        for least in (_FIRST_LOGIT, _LEAST_LOGIT):
            total = 0.0
            for side, eye in enumerate(eyes):
                eyes[side] = complex(*self._detector.step(frame, eye.real, eye.imag, step.real, step.imag))
                logit = self._detector.output(detector.EYE)
                if logit < least:
                    return None
                total += logit + self._detector.output(detector.UPRIGHT)
        middle = sum(eyes) / 2
        return total, Face(middle.real, middle.imag, *cmath.polar(eyes[1] - eyes[0]), 0)

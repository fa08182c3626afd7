"""Section 2.2: searching for the pupils, and following them as darkest pixels.

Those steps find a pupil in anything, so the eye detector may veto one. It never moves one.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, cast

import cv2
import numpy as np

from ....formats import eye_state
from ....formats.observation import CROP_SIZE
from ....imaging.frame import Frame
from ....imaging.patch import LOG_LUT, grey_of
from ....kernels.buffers import floats
from ...eyes import detector
from ...eyes.crop import NOTHING_WORN_MM, EyeCropper
from ...eyes.general_networks import GeneralNetworks
from .skin import Box
from .thresholding import Limits, dark_pairs
from .view import SPACING_MM, Grey, Window, grey_pixels

REACH_X_MM, REACH_Y_MM = 10, 7
_BLUR_MM = 2.2  # Otherwise the darkest pixel is a lash as often as a pupil.
_LEAST_SPACING_PX = 28
_SEARCH_SPACING = 22  # samples between the nearest pupils that a search allows
_THRESHOLD_STEP = 5  # log intensities
_MOST_PAIRS = 1500
_FARTHEST_IRIS_MM = 4.5
# The eye detector's logit: to look closer at a region, to take it for an eye, and to keep an eye.
_CANDIDATE, _NEW_EYE, _KEPT_EYE = 0.5, 1.5, -2.0
_LUT = np.frombuffer(LOG_LUT, np.uint8)[::4].copy()


class Pupil(NamedTuple):
    position: complex
    logit: float
    upper_mm: float  # to the lids
    lower_mm: float

    @property
    def sure(self) -> float:
        return 1 / (1 + math.exp(-self.logit))


class PupilFinder:
    def __init__(self) -> None:
        self._detector = detector.make_eye_detector()
        self._cropper, self._networks = EyeCropper(), GeneralNetworks()
        self._crop, self._eye = bytearray(CROP_SIZE), floats(eye_state.SIZE)
        self._windows = (Window(REACH_X_MM, REACH_Y_MM, _BLUR_MM), Window(5, 4, _BLUR_MM), Window(4, 3, 1.0))

    def aim(self, frame: Frame) -> None:
        self._frame = frame

    def brightness(self) -> float:
        return grey_of(self._detector.mean)

    def search(self, box: Box, nearest_px: float, farthest_px: float) -> Iterator[tuple[Pupil, Pupil]]:
        """Pairs of dark regions, so far apart, that the eye detector lets through. The darkest come first."""
        for left, right in islice(self._pairs(box, nearest_px, farthest_px), _MOST_PAIRS):
            step = (right - left) / SPACING_MM
            if self._logit(left, step) < _CANDIDATE or self._logit(right, step) < _CANDIDATE:
                continue
            first, second = self.follow(left, step), self.follow(right, step)
            if first and second and min(first.logit, second.logit) > _NEW_EYE:
                yield first, second

    def follow(self, expected: complex, step: complex) -> Pupil | None:
        """The narrower windows leave out a rim, or lashes, that are darker than the iris."""
        frame, output = self._frame, self._detector.output
        doubtful = None
        for window in self._windows:
            position = window.darkest(frame, expected, step)
            if position is None or not (
                0 <= position.real < frame.width and 0 <= position.imag < frame.height
            ):
                continue
            logit = self._logit(position, step)
            off_mm = math.hypot(output(detector.MOVE_X), output(detector.MOVE_Y))
            if logit > _KEPT_EYE and off_mm < _FARTHEST_IRIS_MM and detector.shut_logit(self._detector) < 1.0:
                pupil = Pupil(position, logit, *self._lids(position, step))
                if logit > _NEW_EYE:
                    return pupil
                doubtful = pupil
        return doubtful

    def is_shut(self, position: complex, step: complex) -> bool:
        """Lids meet below the pupil."""
        for below_mm in (3j, 7j):
            self._logit(position + below_mm * step, step)
            if detector.shut_logit(self._detector) > 1.0:
                return True
        return False

    def _lids(self, position: complex, step: complex) -> tuple[float, float]:
        """By the iris network, which still measures a lid that covers the pupil's centre."""
        place = (position.real, position.imag, step.real, step.imag)
        self._cropper.cut(self._frame, *place, NOTHING_WORN_MM, self._crop)
        self._networks.find_iris(self._crop, self._eye, 0)
        return self._eye[eye_state.UPPER_LID], self._eye[eye_state.LOWER_LID]

    def _logit(self, position: complex, step: complex) -> float:
        self._detector.step(self._frame, position.real, position.imag, step.real, step.imag)
        return detector.open_logit(self._detector)

    def _pairs(self, box: Box, nearest_px: float, farthest_px: float) -> Iterator[tuple[complex, complex]]:
        nearest_px = max(nearest_px, _LEAST_SPACING_PX)
        window = grey_pixels(self._frame)[box.top : box.top + box.height, box.left : box.left + box.width]
        shrink = _SEARCH_SPACING / nearest_px
        if farthest_px < nearest_px or min(window.shape) * shrink < 8:
            return
        small = cv2.resize(window, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        tones = cast(Grey, cv2.LUT(cv2.GaussianBlur(small, (3, 3), 0), _LUT))
        thresholds = range(int(tones.min()) + 2, int(np.percentile(tones[::2, ::2], 70)), _THRESHOLD_STEP)
        limits = Limits(_SEARCH_SPACING, farthest_px * shrink, slope=0.36, widest=0.45, tallest=0.24)
        corner = complex(box.left, box.top) + (0.5 + 0.5j) * (1 / shrink - 1)
        for left, right in dark_pairs(tones, thresholds, limits):
            yield corner + left / shrink, corner + right / shrink

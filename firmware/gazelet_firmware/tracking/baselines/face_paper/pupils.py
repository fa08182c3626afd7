"""Section 2.2: searching for the pupils, and following them as darkest pixels.

Those steps find a pupil in anything, so the eye judge may veto one. It never moves one.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, cast

import cv2
import numpy as np

from ....imaging.frame import Frame
from ....imaging.patch import LOG_TONES, grey_of
from ...eyes import detector as judge
from .skin import Box
from .thresholding import Limits, dark_pairs
from .view import SPACING_MM, Grey, Window, grey_pixels

REACH_X_MM, REACH_Y_MM = 10, 7
_BLUR_MM = 2.2  # Otherwise the darkest pixel is a lash as often as a pupil.
_LEAST_SPACING_PX = 28
_SEARCH_SPACING = 22  # samples between the nearest pupils that a search allows
_THRESHOLD_STEP = 5  # log tones
_MOST_PAIRS = 1500
_FARTHEST_IRIS_MM = 4.5
# The judge's log-odds: to look closer at a region, to take it for an eye, and to keep an eye.
_WORTH_A_LOOK, _NEW_EYE, _KEPT_EYE = 0.5, 1.5, -2.0
_TONES = np.frombuffer(LOG_TONES, np.uint8)[::4].copy()


class Pupil(NamedTuple):
    place: complex
    odds: float
    upper_mm: float  # to the lids
    lower_mm: float

    @property
    def sure(self) -> float:
        return 1 / (1 + math.exp(-self.odds))


class PupilFinder:
    def __init__(self) -> None:
        self._judge = judge.make_judge()
        self._windows = (Window(REACH_X_MM, REACH_Y_MM, _BLUR_MM), Window(5, 4, _BLUR_MM), Window(4, 3, 1.0))

    def aim(self, frame: Frame) -> None:
        self._frame = frame

    def brightness(self) -> float:
        return grey_of(self._judge.mean)

    def search(self, box: Box, nearest_px: float, farthest_px: float) -> Iterator[tuple[Pupil, Pupil]]:
        """Pairs of dark regions, so far apart, that the judge lets through. The darkest come first."""
        for left, right in islice(self._pairs(box, nearest_px, farthest_px), _MOST_PAIRS):
            step = (right - left) / SPACING_MM
            if self._odds(left, step) < _WORTH_A_LOOK or self._odds(right, step) < _WORTH_A_LOOK:
                continue
            first, second = self.follow(left, step), self.follow(right, step)
            if first and second and min(first.odds, second.odds) > _NEW_EYE:
                yield first, second

    def follow(self, expected: complex, step: complex) -> Pupil | None:
        """The narrower windows leave out a rim, or lashes, that are darker than the iris."""
        frame, output = self._frame, self._judge.output
        doubtful = None
        for window in self._windows:
            place = window.darkest(frame, expected, step)
            if place is None or not (0 <= place.real < frame.width and 0 <= place.imag < frame.height):
                continue
            odds = self._odds(place, step)
            off_mm = math.hypot(output(judge.MOVE_X), output(judge.MOVE_Y))
            if odds > _KEPT_EYE and off_mm < _FARTHEST_IRIS_MM and output(judge.SHUT) < 1.0:
                pupil = Pupil(place, odds, output(judge.UPPER), output(judge.LOWER))
                if odds > _NEW_EYE:
                    return pupil
                doubtful = pupil
        return doubtful

    def is_shut(self, place: complex, step: complex) -> bool:
        """Lids meet below the pupil."""
        for below_mm in (3j, 7j):
            self._odds(place + below_mm * step, step)
            if self._judge.output(judge.SHUT) > 1.0:
                return True
        return False

    def _odds(self, place: complex, step: complex) -> float:
        self._judge.look(self._frame, place.real, place.imag, step.real, step.imag)
        return self._judge.output(judge.OPEN)

    def _pairs(self, box: Box, nearest_px: float, farthest_px: float) -> Iterator[tuple[complex, complex]]:
        nearest_px = max(nearest_px, _LEAST_SPACING_PX)
        window = grey_pixels(self._frame)[box.top : box.top + box.height, box.left : box.left + box.width]
        shrink = _SEARCH_SPACING / nearest_px
        if farthest_px < nearest_px or min(window.shape) * shrink < 8:
            return
        small = cv2.resize(window, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        tones = cast(Grey, cv2.LUT(cv2.GaussianBlur(small, (3, 3), 0), _TONES))
        thresholds = range(int(tones.min()) + 2, int(np.percentile(tones[::2, ::2], 70)), _THRESHOLD_STEP)
        limits = Limits(_SEARCH_SPACING, farthest_px * shrink, slope=0.36, widest=0.45, tallest=0.24)
        corner = complex(box.left, box.top) + (0.5 + 0.5j) * (1 / shrink - 1)
        for left, right in dark_pairs(tones, thresholds, limits):
            yield corner + left / shrink, corner + right / shrink

"""Sections 2.3 and 2.4: from the pictures around the pupils to the network's 400 inputs."""

from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from ....formats.observation import CROP_COLUMNS, CROP_ROWS
from .view import Grey, lowest_point

COLUMNS, ROWS = 20, 10  # of two samples of the picture each way, which is 1.5 mm
INTENSITY_UNIT = 64  # equalised intensities to one unit of the network's input, which counts from 128

Intensities = NDArray[np.float32]


def as_intensities(picture: bytearray) -> Intensities:
    return np.frombuffer(picture, np.uint8).reshape(CROP_ROWS, CROP_COLUMNS).astype(np.float32)


def crop(picture: Intensities, shift: complex, size: tuple[int, int]) -> Intensities:
    """So many columns and rows, around a place that is `shift` from the picture's centre."""
    centre = ((CROP_COLUMNS - 1) / 2 + shift.real, (CROP_ROWS - 1) / 2 + shift.imag)
    return cast(Intensities, cv2.getRectSubPix(picture, size, centre))


def best_match(picture: Intensities, template: Intensities) -> complex:
    """The shift of the highest normalised correlation. A blank template, or no peak in reach, gives none."""
    scores = cast(Intensities, cv2.matchTemplate(picture, template, cv2.TM_CCOEFF_NORMED))
    position = lowest_point(-scores) if template.any() else None
    return 0j if position is None else position - complex(scores.shape[1] - 1, scores.shape[0] - 1) / 2


def equalised_patches(crops: Sequence[bytearray], templates: Sequence[Intensities]) -> Grey:
    """Both eyes', row by row."""
    patches = []
    for picture, template in zip(map(as_intensities, crops), templates, strict=True):
        eye = crop(picture, best_match(picture, template), (2 * COLUMNS, 2 * ROWS))
        small = cv2.resize(eye, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
        patches.append(cv2.equalizeHist(cv2.convertScaleAbs(small)).ravel())
    return cast(Grey, np.concatenate(patches))


def template_correlation(picture: bytearray, template: Intensities) -> float:
    """At the best shift. A blank template matches all."""
    if not template.any():
        return 1.0
    return float(cv2.matchTemplate(as_intensities(picture), template, cv2.TM_CCOEFF_NORMED).max())

"""The smooth shading that another lamp could lay over a patch. What is learned must not depend on it."""

from functools import cache

import numpy as np
from scipy.fft import idctn

from gazelet.training.arrays import Reals
from gazelet_firmware.formats.observation import PICTURE_STEP_MM

_FINEST_MM = 24.0  # Shading fades away below about this wavelength.


@cache
def unshading(patch: tuple[int, int, float], odds: float) -> Reals:
    """A filter for patches, after which ridge regression shuns the smoothest shading by these odds more."""
    columns, rows, step = patch
    down, along = np.indices((rows, columns)) / (2 * step * PICTURE_STEP_MM)
    power = np.exp(-2 * (_FINEST_MM * np.hypot(down / rows, along / columns)) ** 2).ravel()
    pictures = idctn(np.eye(rows * columns).reshape(-1, rows, columns), axes=(1, 2), norm="ortho")
    cosines = pictures.reshape(rows * columns, -1)
    return np.asarray(cosines.T / np.sqrt(1 + odds * power) @ cosines)

"""A DCT high-pass filter, gain = 1 / sqrt(1 + penalty * power), so that fits ignore a lamp's shading."""

from functools import cache

import numpy as np
from scipy.fft import idctn

from gazelet.training.arrays import Reals
from gazelet_firmware.formats.observation import CROP_STEP_MM

_FINEST_MM = 24.0  # Shading fades away below about this wavelength.


@cache
def shading_filter(patch: tuple[int, int, float], penalty: float) -> Reals:
    """A matrix for patches. Ridge regression on its output penalises the smoothest shading more."""
    columns, rows, step = patch
    down, along = np.indices((rows, columns)) / (2 * step * CROP_STEP_MM)
    power = np.exp(-2 * (_FINEST_MM * np.hypot(down / rows, along / columns)) ** 2).ravel()
    images = idctn(np.eye(rows * columns).reshape(-1, rows, columns), axes=(1, 2), norm="ortho")
    cosines = images.reshape(rows * columns, -1)
    return np.asarray(cosines.T / np.sqrt(1 + penalty * power) @ cosines)

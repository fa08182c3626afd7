"""Section 2.1: a Gaussian of skin in normalised colour, and the largest region that it picks out."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from .view import FaceView, Grey

# Of red and green as shares of the sum. Wide enough for pale and dark skin; grey lies just outside.
_USUAL_MEAN = np.array([0.445, 0.315])
_USUAL_COVARIANCE = np.array([[0.045**2, -0.0003], [-0.0003, 0.021**2]])
_LEAST_COVARIANCE = np.eye(2) * 0.009**2  # Light falls differently on parts that are not sampled.
_REACH = 2.25  # standard deviations
_ADAPTATION = 0.05  # a frame
_DARKEST_SUM = 36  # Below it, colour is noise.
_COLUMNS = 128
_THINNEST = np.ones((5, 5), np.uint8)  # Anything thinner, such as a wooden shelf, does not join a face.
_LEAST_SHARE = 0.008  # of the picture
_CHEEKS_AND_NOSE_MM = np.array([complex(x, y) for x in range(-42, 43, 7) for y in range(16, 37, 5)])


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int


def _normalised(rgb: Grey) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each pixel's shares of red and green, and whether it is bright enough to have a colour."""
    colours = rgb.astype(np.float64)
    sums = colours @ np.ones(3)
    return colours[..., :2] / np.maximum(sums, 1)[..., None], sums >= _DARKEST_SUM


class SkinModel:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.mean, self.covariance = _USUAL_MEAN, _USUAL_COVARIANCE

    def largest_region(self, rgb: Grey) -> Box | None:
        stride = max(1, max(rgb.shape) // _COLUMNS)
        shares, lit = _normalised(rgb[::stride, ::stride])
        whitened = (shares - self.mean) @ np.linalg.cholesky(np.linalg.inv(self.covariance))
        skin = (lit & (whitened[..., 0] ** 2 + whitened[..., 1] ** 2 < _REACH**2)).astype(np.uint8)
        solid = cv2.morphologyEx(cv2.medianBlur(skin, 3), cv2.MORPH_OPEN, _THINNEST)
        count, _, regions, _ = cv2.connectedComponentsWithStats(solid)
        if count < 2:
            return None
        *box, area = regions[1 + regions[1:, cv2.CC_STAT_AREA].argmax()].tolist()
        return Box(*(stride * value for value in box)) if area >= _LEAST_SHARE * skin.size else None

    def adapt(self, rgb: Grey, face: FaceView) -> None:
        """Move a little toward the colours of a face whose eyes were found."""
        positions = face.origin + _CHEEKS_AND_NOSE_MM * face.step
        rows = np.minimum(np.maximum(positions.imag, 0), rgb.shape[0] - 1).astype(np.intp)
        columns = np.minimum(np.maximum(positions.real, 0), rgb.shape[1] - 1).astype(np.intp)
        shares, lit = _normalised(rgb[rows, columns])
        shares = shares[lit]
        if 2 * len(shares) > len(positions):
            mean = shares.sum(axis=0) / len(shares)
            covariance = (shares - mean).T @ (shares - mean) / len(shares) + _LEAST_COVARIANCE
            self.mean = self.mean + _ADAPTATION * (mean - self.mean)
            self.covariance = self.covariance + _ADAPTATION * (covariance - self.covariance)

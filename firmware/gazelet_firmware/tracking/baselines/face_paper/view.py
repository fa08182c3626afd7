"""A frame as seen from the face: millimetres from between the pupils, with the eyes level."""

from collections.abc import Iterable
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from ....imaging.frame import Frame
from ....imaging.patch import LOG_LUT, Patch

Grey = NDArray[np.uint8]
SPACING_MM = 63.0


def grey_pixels(frame: Frame) -> Grey:
    """Valid only where the frame has been developed."""
    rows = np.frombuffer(cast(bytes, frame.pixels), np.uint8).reshape(-1, frame.stride)
    return rows[: frame.height, : frame.width]


def pixels_of(patch: Patch) -> Grey:
    return np.frombuffer(patch.pixels, np.uint8).reshape(patch.rows, patch.columns)


class FaceView:
    """A place is x + y * 1j, so that one product turns and scales it. `step` is a millimetre along x."""

    def __init__(self, origin: complex, step: complex) -> None:
        self.origin = origin
        self.step = step

    @staticmethod
    def of_pupils(left: complex, right: complex) -> "FaceView":
        return FaceView((left + right) / 2, (right - left) / SPACING_MM)

    def to_frame(self, place_mm: complex) -> complex:
        return self.origin + place_mm * self.step

    def to_face(self, place_px: complex) -> complex:
        return (place_px - self.origin) / self.step

    def corners(self, middle_mm: complex, width_mm: float, height_mm: float) -> list[complex]:
        """In the frame, clockwise from the top left."""
        signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        return [self.to_frame(middle_mm + complex(x * width_mm, y * height_mm) / 2) for x, y in signs]


def flatten(positions: Iterable[complex]) -> tuple[float, ...]:
    return tuple(value for position in positions for value in (position.real, position.imag))


class Window:
    """A smoothed, upright patch in log intensities, at one sample a millimetre."""

    def __init__(self, reach_x_mm: int, reach_y_mm: int, blur_mm: float) -> None:
        self._margin = margin = round(2 * blur_mm)
        self._patch = Patch(2 * (reach_x_mm + margin) + 1, 2 * (reach_y_mm + margin) + 1, LOG_LUT)
        self._pixels = pixels_of(self._patch)
        self._blur_mm = blur_mm
        self.middle = complex(reach_x_mm, reach_y_mm)

    def cut(self, frame: Frame, middle_px: complex, step: complex) -> NDArray[np.float32]:
        self._patch.cut(frame, middle_px.real, middle_px.imag, step.real, step.imag)
        margin = self._margin
        smooth = cv2.GaussianBlur(self._pixels.astype(np.float32), (2 * margin + 1,) * 2, self._blur_mm)
        return cast("NDArray[np.float32]", smooth[margin:-margin, margin:-margin])

    def darkest(self, frame: Frame, middle_px: complex, step: complex) -> complex | None:
        """The darkest pixel, or None if it is on the edge: then something darker lies outside."""
        tones = self.cut(frame, middle_px, step)
        position = lowest_point(tones)
        return None if position is None else middle_px + (position - self.middle) * step


def lowest_point(values: NDArray[np.float32]) -> complex | None:
    """Between samples, by a parabola each way. None on the edge."""
    row, column = divmod(int(values.argmin()), values.shape[1])
    if not (0 < row < values.shape[0] - 1 and 0 < column < values.shape[1] - 1):
        return None
    across, down = values[row, column - 1 : column + 2], values[row - 1 : row + 2, column]
    return complex(column + vertex(*across.tolist()), row + vertex(*down.tolist()))


def vertex(before: float, at: float, after: float) -> float:
    bend = before - 2 * at + after
    return (before - after) / (2 * bend) if bend else 0.0

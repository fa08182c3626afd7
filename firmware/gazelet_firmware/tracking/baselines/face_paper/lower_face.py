"""The lip corners and nostrils. The paper names them and leaves their search to another, so this is ours."""

import numpy as np

from ....imaging.frame import Frame
from .thresholding import Limits, dark_pairs
from .view import SPACING_MM, FaceView, Window

_CHEEK_MM, _MOUTH_MM = 30j, 70j
_ROUGHEST = 0.04  # a cheek's change in a millimetre, as a share of its contrast with the pupil
_LINE_MM = 3  # A dark line is measured against the rows this far above and below it.
_LEAST_CONTRAST = 3.0  # log intensities
_MOST_LINES = 3  # The shadow under the nose or the lip can be stronger, but is shorter.
_FADED = 0.3  # of the line's contrast at the middle
_MOUTH_WIDTHS_MM = (34, 74)
_NOSE_SHARE = 0.6  # of the way from the eyes to the mouth
_NOSTRILS = Limits(nearest=11, farthest=29, slope=0.3, widest=0.9, tallest=0.6)

Pair = tuple[complex, complex]


class LowerFaceFinder:
    def __init__(self) -> None:
        self._whole_mouth = Window(46, 18 + _LINE_MM, 1.0)
        self._near_mouth = Window(46, 7 + _LINE_MM, 1.0)
        self._nose = Window(28, 14, 1.0)
        self._nostril = Window(6, 5, 1.3)
        self._cheek = Window(8, 10, 1.5)

    def has_cheeks(self, frame: Frame, face: FaceView) -> bool:
        """Two dark spots are eyes only if what lies below them is smooth, and lighter than they are."""
        contrast = roughness = 0.0
        for x_mm in (-SPACING_MM / 2, SPACING_MM / 2):
            cheek = self._cheek.cut(frame, face.to_frame(x_mm + _CHEEK_MM), face.step)
            roughness += np.abs(np.diff(cheek, axis=0)).mean() + np.abs(np.diff(cheek, axis=1)).mean()
            contrast += cheek.mean() - self._nostril.cut(frame, face.to_frame(x_mm), face.step).min()
        return bool(roughness < _ROUGHEST * contrast)

    def lip_corners(self, frame: Frame, face: FaceView, expected_px: complex | None) -> Pair | None:
        """Find the line between the lips by summing rows, and follow it each way until it fades."""
        window = self._whole_mouth if expected_px is None else self._near_mouth
        middle = face.to_frame(_MOUTH_MM) if expected_px is None else expected_px
        tones = window.cut(frame, middle, face.step)
        lines = (tones[: -2 * _LINE_MM] + tones[2 * _LINE_MM :]) / 2 - tones[_LINE_MM:-_LINE_MM]
        column = int(window.middle.real)
        contrasts = lines[:, column - 14 : column + 15].sum(axis=1) / 29
        corner = middle + (_LINE_MM * 1j - window.middle) * face.step
        columns = lines.T.tolist()
        for _ in range(_MOST_LINES):
            row = int(contrasts.argmax())
            contrast = float(contrasts[row])
            if contrast < _LEAST_CONTRAST:
                break
            left, right = (_line_end(columns, column, row, way, _FADED * contrast) for way in (-1, 1))
            if _MOUTH_WIDTHS_MM[0] < (right - left).real < _MOUTH_WIDTHS_MM[1]:
                return corner + left * face.step, corner + right * face.step
            contrasts[max(row - _LINE_MM, 0) : row + _LINE_MM + 1] = 0
        return None

    def search_nostrils(self, frame: Frame, face: FaceView, mouth_px: complex | None) -> Pair | None:
        mouth_mm = _MOUTH_MM if mouth_px is None else face.to_face(mouth_px)
        middle = face.to_frame(_NOSE_SHARE * mouth_mm)
        tones = self._nose.cut(frame, middle, face.step).astype(np.uint8)
        thresholds = range(int(tones.min()) + 4, int(tones.mean()) - 4, 6)
        corner = middle - self._nose.middle * face.step
        for left, right in dark_pairs(tones, thresholds, _NOSTRILS):
            return corner + left * face.step, corner + right * face.step
        return None

    def follow_nostril(self, frame: Frame, face: FaceView, expected_px: complex) -> complex | None:
        return self._nostril.darkest(frame, expected_px, face.step)


def _line_end(columns: list[list[float]], column: int, row: int, way: int, least: float) -> complex:
    """Where the line's contrast, summed above `least`, peaks. A tooth's gleam does not end it."""
    end, total, most = complex(column, row), 0.0, 0.0
    for x in range(column + way, len(columns) if way > 0 else -1, way):
        first = max(row - 1, 0)
        near = columns[x][first : row + 2]
        contrast = max(near)
        row = first + near.index(contrast)
        total += contrast - least
        if total > most:
            end, most = complex(x, row), total
        elif total < most - 3 * least:
            break
    return end

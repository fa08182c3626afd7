"""Faces at any roll, masked or cut by the frame's edge, found by their eyes alone.

Dark blobs are peaks of the Hessian's determinant (Lindeberg 1998). Two of them give a size and a roll.
The pairs whose surroundings are most like an upper face, and most symmetric, are shown to the eye detector.
"""

import cmath

import numpy as np
from numpy.typing import NDArray

from ...imaging.frame import Frame
from ...imaging.patch import LOG_LUT
from ...kernels.viper import Singles, compiled, ptr32
from ..eyes import detector
from ..eyes.iris_finder import HALF_SPACING_MM
from .detection import Face
from .scaling import resized

Picture = NDArray[np.float32]

_SHORT_SIDE_PX, _OCTAVES = 240, 3
_NEAREST_PX, _FARTHEST_PX = 16, 36  # between the eyes, in an octave
_BLOBS, _PAIRS, _MOST_FACES = 64, 14, 2  # an octave; of those, to show the eye detector; to return
_TONES = np.array(LOG_LUT[::4], np.float32)
_GAUSSIAN = np.exp(-(np.arange(-3, 4, dtype=np.float32) ** 2) / 2 / 1.2**2)
_BINOMIAL = np.array([1, 4, 6, 4, 1], np.float32)
_PEAK_PX, _CLUTTER_PX = 2, 6  # how far round a blob nothing is stronger, and its clutter is measured
_MARGIN_PX = _CLUTTER_PX + 1  # of a blurred octave, mirrored, so that no filter meets an edge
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


@compiled
def _convolve(source: Singles, taps: Singles, tap_count: int, gap: int, out: Singles, count: int) -> None:
    for tap in range(tap_count):
        weight = taps[tap]
        for i in range(count):
            out[i] += weight * source[i + tap * gap]


def _blurred(picture: Picture, taps: Picture, margin: int) -> Picture:
    """With a margin all round."""
    reach = len(taps) - 1
    picture = np.pad(picture, margin + reach // 2, "reflect")
    for gap in (picture.shape[1], 1):
        source, picture = picture, np.zeros_like(picture)
        _convolve(source, taps / taps.sum(), len(taps), gap, picture, picture.size - reach * gap)
    return np.ascontiguousarray(picture[:-reach, :-reach])


@compiled
def _hessian(soft: Singles, columns: int, count: int, determinant: Singles, trace: Singles) -> None:
    """By Sobel's filters, in double precision since the terms nearly cancel. The sides wrap."""
    for at in range(columns + 1, count - columns - 1):
        above, below = at - columns, at + columns
        falling = np.float64(soft[above - 1]) + soft[below + 1]
        rising = np.float64(soft[above + 1]) + soft[below - 1]
        both = falling + rising - 4 * soft[at]
        across = 2 * (np.float64(soft[at - 1]) + soft[at + 1] - soft[above] - soft[below])
        determinant[at] = (both + across) * (both - across) - (falling - rising) ** 2
        trace[at] = 2 * both


@compiled
def _dark_peaks(
    determinant: Singles, trace: Singles, columns: int, rows: int, peaks: ptr32, ranks: Singles
) -> int:
    """Counts them. A rank is a peak's strength over the clutter round it."""
    count = 0
    for y in range(_MARGIN_PX, rows - _MARGIN_PX):
        for at in range(y * columns + _MARGIN_PX, (y + 1) * columns - _MARGIN_PX):
            strength = determinant[at]
            beside = max(determinant[at - 1], determinant[at + 1])
            most = max(beside, determinant[at - columns], determinant[at + columns])
            if (strength < most) | (strength <= 2) | (trace[at] <= 0):
                continue
            for row in range(-_PEAK_PX, _PEAK_PX + 1):
                for column in range(-_PEAK_PX, _PEAK_PX + 1):
                    most = max(most, determinant[at + row * columns + column])
            if strength >= most:
                clutter = 0.0
                for row in range(-_CLUTTER_PX, _CLUTTER_PX + 1):
                    for column in range(-_CLUTTER_PX, _CLUTTER_PX + 1):
                        clutter += trace[at + row * columns + column] ** 2
                peaks[count], ranks[count] = at, strength / (clutter / (2 * _CLUTTER_PX + 1) ** 2 + 15)
                count += 1
    return count


@compiled
def _interpolate(soft: Singles, columns: int, rows: int, places: Singles, count: int, out: Singles) -> None:
    """Bilinear samples at pairs of x and y. Beyond the margin, the picture's border repeats."""
    for i in range(count):
        x = min(max(places[2 * i], _MARGIN_PX), columns - 1 - _MARGIN_PX)
        y = min(max(places[2 * i + 1], _MARGIN_PX), rows - 1 - _MARGIN_PX)
        at, across = int(y) * columns + int(x), x - int(x)
        above = soft[at] + across * (soft[at + 1] - soft[at])
        below = soft[at + columns] + across * (soft[at + columns + 1] - soft[at + columns])
        out[i] = above + (y - int(y)) * (below - above)


def _blobs(soft: Picture) -> NDArray[np.complex64]:
    """Those that stand out most from what is round them, since a face is smoother than a room."""
    rows, columns = soft.shape
    determinant, trace, ranks = np.zeros_like(soft), np.zeros_like(soft), np.empty(soft.size, np.float32)
    peaks = np.empty(soft.size, np.uint32)
    _hessian(soft, columns, soft.size, determinant, trace)
    count = _dark_peaks(determinant, trace, columns, rows, peaks, ranks)
    y, x = np.divmod(peaks[np.argsort(-ranks[:count])[:_BLOBS]], columns)
    return (x + 1j * y).astype(np.complex64)


def _pairs(octave: Picture) -> list[tuple[complex, complex]]:
    """The left and the right eye of the likeliest."""
    soft = _blurred(octave, _GAUSSIAN, _MARGIN_PX)
    places = _blobs(soft)
    apart = np.abs(places - places[:, None])
    ends = places[np.argwhere((apart > _NEAREST_PX) & (apart < _FARTHEST_PX))]
    if not len(ends):
        return []
    grid = ends @ np.array([1 - _PLACES, 1 + _PLACES]) / 2
    bands = np.empty(grid.shape, np.float32)
    _interpolate(soft, soft.shape[1], len(soft), grid.view(np.float32), grid.size, bands)
    bands = _normalised(bands)
    rows = bands.reshape(len(bands), *_X.shape)
    likeness = bands @ _TEMPLATE + _SYMMETRY * np.einsum("ijk,ijk->i", rows, rows[..., ::-1])
    best = np.argsort(-likeness)[:_PAIRS]
    ends = ends[best[likeness[best] > _LEAST_LIKENESS]] - _MARGIN_PX * (1 + 1j)
    return [(left, right) for left, right in ends.tolist()]


class EyePairDetector:
    def __init__(self) -> None:
        self._detector = detector.make_eye_detector()

    def anywhere(self, frame: Frame) -> list[Face]:
        """The surest first."""
        step = min(frame.width, frame.height) / _SHORT_SIDE_PX
        small = resized(frame, (round(frame.width / step), round(frame.height / step)))
        octave, found = _TONES.take(small), []
        corner = (step - 1) * (0.5 + 0.5j)
        for _ in range(_OCTAVES):
            for left, right in _pairs(octave):
                found.append(self._confirm(frame, corner + step * left, corner + step * right))
            octave, step = _blurred(octave, _BINOMIAL, 0)[::2, ::2], 2 * step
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

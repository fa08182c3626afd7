"""Choosing the pair of irises with the highest sum of logits, less a penalty on their spacing and skew.

x and y are frame pixels; u and v are millimetres from the head's origin, along its axes.
"""

import math
from array import array

from ...formats import observation
from ...formats.observation import EYE_SIZE, EYES
from ...imaging.frame import Frame
from ...imaging.patch import grey_of
from ...kernels.blobs import plain_pupil
from ...kernels.buffers import ZERO32
from ...kernels.viper import compiled, ptr8, ptr32
from . import detector
from .crop import EyeCropper
from .proposals import Proposals

HALF_SPACING_MM = 31.5
# Thresholds on the eye detector's logit. The low ones keep an eye behind glare if it makes a pair.
# The corner of an eye can reach 4.
_CERTAIN, _LIKELY, _ALONE, _PAIRED, _PAIR = 5.0, 2.5, 1.5, -4.0, -2.0
_PROPOSALS = 4
_MISLED_MM = 2.0
_CLEAR_OF_PUPIL_MM = 1.5


class Iris:
    def __init__(
        self, x: float, y: float, u: float, v: float, logit: float, upper_mm: float, lower_mm: float
    ) -> None:
        self.x, self.y = x, y  # in the frame
        self.u, self.v = u, v
        self.logit = logit
        self.upper_mm, self.lower_mm = upper_mm, lower_mm


@compiled
def _decode(
    sums: ptr32, patch: ptr8, mean: int, x: float, y: float, step_x: float, step_y: float
) -> "tuple[float, float, float, float, float, float, float]":
    """The move's length and lids in mm, the open and shut logits, and a clear pupil's x, y (or x = -1)."""
    pupil = plain_pupil(patch, detector.COLUMNS, detector.ROWS, mean)
    u, v = (
        pupil % detector.COLUMNS - (detector.COLUMNS - 1) / 2,
        pupil // detector.COLUMNS - (detector.ROWS - 1) / 2,
    )
    return (
        (abs(sums[detector.MOVE_X] - ZERO32) + abs(sums[detector.MOVE_Y] - ZERO32)) / 65536,
        (sums[detector.OPEN] - ZERO32) / 65536,
        (sums[detector.SHUT] - ZERO32) / 65536,
        (sums[detector.UPPER] - ZERO32) / 65536,
        (sums[detector.LOWER] - ZERO32) / 65536,
        x + u * step_x - v * step_y if pupil >= 0 else -1.0,
        y + u * step_y + v * step_x,
    )


def _pair_logit(left: Iris, right: Iris) -> float:
    apart, skew = right.u - left.u - 2 * HALF_SPACING_MM, right.v - left.v
    capped = (left.logit if left.logit < 8.0 else 8.0) + (right.logit if right.logit < 8.0 else 8.0)
    return capped - (apart / 6) ** 4 / 4 - (skew / 3.5) ** 4


@compiled
def _window(
    x: float, y: float, step_x: float, step_y: float, below: float, width: float, height: float, side: float
) -> "tuple[float, ...]":
    x, y = x + side * step_x - below * step_y, y + side * step_y + below * step_x
    ax, ay, dx, dy = width / 2 * step_x, width / 2 * step_y, -height / 2 * step_y, height / 2 * step_x
    top = x - ax - dx, y - ay - dy, x + ax - dx, y + ay - dy
    return top + (x + ax + dx, y + ay + dy, x - ax + dx, y - ay + dy)


@compiled
def window_corners(
    x: float, y: float, step_x: float, step_y: float, below: float, width: float, height: float
) -> "tuple[float, ...]":
    """Where the eyes are looked for, for drawing."""
    left = _window(x, y, step_x, step_y, below, width, height, -HALF_SPACING_MM)
    return left + _window(x, y, step_x, step_y, below, width, height, HALF_SPACING_MM)


class EyeFinder:
    """Looks where each iris last was, and searches its window only if it is not there."""

    def __init__(self, below_mm: float, window_width_mm: int, window_height_mm: int) -> None:
        self._below_mm = below_mm
        self._reach_u, self._reach_v = window_width_mm / 2 + 2, window_height_mm / 2 + 2
        self._detector = detector.make_eye_detector()
        self._proposals = Proposals(window_width_mm, window_height_mm)
        self._cropper = EyeCropper()
        self.crops = [bytearray(observation.CROP_SIZE) for _ in range(2)]
        self.irises: list[Iris | None] = [None, None]
        self.shut = [False, False]
        self.reset()

    def reset(self) -> None:
        self._last: list[Iris | None] = [None, None]

    def find(self, frame: Frame, x: float, y: float, step_x: float, step_y: float, eyes: str) -> bool:
        """Set `irises` and `shut`, for a head at x, y. Says whether either iris was found."""
        self._frame, self._head = frame, (x, y, step_x, step_y)
        self.shut[0] = self.shut[1] = False
        lefts = [] if eyes == "right" else self._candidates(0)
        rights = [] if eyes == "left" else self._candidates(1)
        best: list[Iris | None] = [None, None]
        most = _PAIR
        for left in lefts:
            for right in rights:
                logit = _pair_logit(left, right)
                if logit > most:
                    most, best = logit, [left, right]
        for side in (0, 1):
            iris = best[side]
            if iris and iris.logit < 0 and self.shut[side]:
                best = [None, None]
        if best[0] is None:
            most = _ALONE if self._last[0] or self._last[1] else _LIKELY + 1
            for side, irises in enumerate((lefts, rights)):
                for iris in irises:
                    if iris.logit > most:
                        most, best = iris.logit, [None, iris] if side else [iris, None]
        self.irises = best
        for side in (0, 1):
            if best[side]:
                self._last[side], self.shut[side] = best[side], False
        return best[0] is not None or best[1] is not None

    def rebase(self, x: float, y: float, step_x: float, step_y: float) -> None:
        """Give the last frame's head a better place. The irises stay where they are in the frame."""
        self._head = (x, y, step_x, step_y)
        for iris in self.irises:
            if iris:
                iris.u, iris.v = self._in_head(iris.x, iris.y)

    def record(self, numbers: "array[float]", clear_mm: float) -> None:
        """Write the irises into an observation's numbers, and cut their crops.

        An iris that reaches `clear_mm` is lost, and above it the crops are blanked:
        what is worn there can slip, so the landmark regressors must not learn from it.
        """
        _, _, step_x, step_y = self._head
        px = math.sqrt(step_x * step_x + step_y * step_y)
        for side in (0, 1):
            iris, at = self.irises[side], EYES + side * EYE_SIZE
            numbers[at + observation.CONFIDENCE] = 0.0
            if iris is None or iris.v < clear_mm + _CLEAR_OF_PUPIL_MM:
                continue
            hidden_mm, crop = clear_mm - iris.v, self.crops[side]
            if self._cropper.cut(self._frame, iris.x, iris.y, step_x, step_y, hidden_mm, crop):
                numbers[at], numbers[at + 1] = iris.x, iris.y
                numbers[at + observation.UPPER] = iris.upper_mm * px
                numbers[at + observation.LOWER] = iris.lower_mm * px
                numbers[at + observation.CONFIDENCE] = 1 / (1 + math.exp(-iris.logit))

    def brightness(self) -> float:
        return grey_of(self._detector.mean)

    def _in_frame(self, u: float, v: float) -> "tuple[float, float]":
        x, y, step_x, step_y = self._head
        return x + u * step_x - v * step_y, y + u * step_y + v * step_x

    def _in_head(self, x: float, y: float) -> "tuple[float, float]":
        origin_x, origin_y, step_x, step_y = self._head
        x, y, px = x - origin_x, y - origin_y, step_x * step_x + step_y * step_y
        return (x * step_x + y * step_y) / px, (y * step_x - x * step_y) / px

    def _candidates(self, side: int) -> "list[Iris]":
        found: list[Iris] = []
        last = self._last[side]
        if last:
            logit = self._consider(side, self._in_frame(last.u, last.v), found)
            if logit > _LIKELY and (logit > _CERTAIN or logit > last.logit - 1):
                return found
        x, y = self._in_frame(HALF_SPACING_MM if side else -HALF_SPACING_MM, self._below_mm)
        _, _, step_x, step_y = self._head
        self._proposals.survey(self._frame, x, y, step_x, step_y)
        for _ in range(_PROPOSALS):
            position = self._proposals.take()
            if position is None or self._consider(side, position, found) > _CERTAIN:
                break
        return found

    def _consider(self, side: int, position: "tuple[float, float]", found: "list[Iris]") -> float:
        """Add the iris at `position`, if it could be one. Returns its logit."""
        _, _, step_x, step_y = self._head
        frame, regressor, (x, y) = self._frame, self._detector, position
        for attempt in (0, 1, 2):
            moved_x, moved_y = regressor.step(frame, x, y, step_x, step_y)
            moved, logit, shut_logit, upper_mm, lower_mm, pupil_x, pupil_y = _decode(
                regressor.sums, regressor.patch, regressor.mean, x, y, step_x, step_y
            )
            x, y = moved_x, moved_y
            if shut_logit > 1.0 and not attempt:
                self.shut[side] = True
            if logit < _PAIRED:
                return logit
            if moved < 1.2:
                break
        else:
            logit -= 2  # It never settled.
        # A very pale iris can mislead the eye detector, but then its pupil is plain to see.
        if pupil_x >= 0 and (pupil_x - x) ** 2 + (pupil_y - y) ** 2 > _MISLED_MM**2 * (step_x**2 + step_y**2):
            x, y = pupil_x, pupil_y
        u, v = self._in_head(x, y)
        aside = (u if side else -u) - HALF_SPACING_MM
        in_window = abs(aside) < self._reach_u and abs(v - self._below_mm) < self._reach_v
        if not (in_window and 0 <= x < frame.width and 0 <= y < frame.height):
            return _PAIRED
        found.append(Iris(x, y, u, v, logit, upper_mm, lower_mm))
        return logit

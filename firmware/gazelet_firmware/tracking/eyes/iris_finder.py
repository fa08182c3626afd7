"""Choosing the pair of eyes with the highest sum of logits, less a penalty on their spacing and skew.

x and y are frame pixels; u and v are millimetres from the head's origin, along its axes.
"""

import math
from array import array

from ...formats import eye_state, observation
from ...formats.observation import EYE_SIZE, EYES
from ...imaging.frame import Frame
from ...imaging.patch import grey_of
from ...kernels.buffers import floats
from ...kernels.viper import Floats, compiled
from . import detector
from .crop import NOTHING_WORN_MM, EyeCropper
from .eye import FAINTEST, MOST_OPEN, MOST_SHUT, Eye, fit_eye, in_head
from .general_networks import GeneralNetworks
from .proposals import Proposals

HALF_SPACING_MM = 31.5
# Thresholds on the eye detector's logit.
_CERTAIN, _LIKELY, _ALONE, _PAIR = 5.0, 2.5, 1.5, -2.0
# Added to the logit of being shut: at most so much of the other eye's, and so much if it just was.
_TOGETHER, _STILL_SHUT = 1.5, 1.0
_PLAINLY_SHUT = 0.6  # what that sum must pass; more where glare makes both eyes doubtful
_WINK = 1.5  # One eye alone is seldom shut.
_PROPOSALS = 5
_STAYED_MM = 12.0
_CLEAR_OF_PUPIL_MM = 1.5


@compiled
def _note_iris(
    numbers: Floats,
    at: int,
    x: float,
    y: float,
    upper_mm: float,
    lower_mm: float,
    logit: float,
    shut_logit: float,
) -> None:
    step_x, step_y = numbers[observation.STEP_X], numbers[observation.STEP_Y]
    px = math.sqrt(step_x * step_x + step_y * step_y)
    numbers[at + observation.X], numbers[at + observation.Y] = x, y
    numbers[at + observation.UPPER], numbers[at + observation.LOWER] = upper_mm * px, lower_mm * px
    numbers[at + observation.CONFIDENCE] = 1 / (1 + math.exp(-logit) + math.exp(shut_logit))


def _pair_logit(left: Eye, right: Eye) -> float:
    apart, skew = right.u - left.u - 2 * HALF_SPACING_MM, right.v - left.v
    wink = _WINK if left.shut_logit * right.shut_logit < 0 else 0.0
    apart, skew = apart * apart / 49, skew * skew / 12  # in variances; the tails are steeper than a normal's
    return left.logit + right.logit - wink - apart * (1 + apart / 8) - skew * (1 + skew / 16)


def upright_logit(eyes: "list[Eye | None]") -> float:
    left, right = eyes
    return (left.upright_logit if left else 0.0) + (right.upright_logit if right else 0.0)


def pair_score(eyes: "list[Eye | None]") -> float:
    """Near the logit of the worse eye, and less if they seem upside down."""
    logits = [eye.logit if eye else -3.0 for eye in eyes]
    return 0.75 * min(logits) + 0.25 * max(logits) + min(upright_logit(eyes), 0.0) / 2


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
    """Looks where each eye last was, and searches its window only if it is not there.

    `eyes` holds those found, open or shut, and `irises` the open ones alone.
    """

    def __init__(self, below_mm: float, window_width_mm: int, window_height_mm: int) -> None:
        self._below_mm = below_mm
        self._reach_u, self._reach_v = window_width_mm / 2 + 2, window_height_mm / 2 + 2
        self._detector = detector.make_eye_detector()
        self._proposals = Proposals(window_width_mm, window_height_mm)
        self._cropper = EyeCropper()
        self.crops = [bytearray(observation.CROP_SIZE) for _ in range(2)]
        self.shut = [False, False]
        self.reset()

    def reset(self) -> None:
        self.eyes: list[Eye | None] = [None, None]
        self.irises: list[Eye | None] = [None, None]
        self._last: list[Eye | None] = [None, None]

    def find(self, frame: Frame, x: float, y: float, step_x: float, step_y: float, eyes: str) -> bool:
        """Set `eyes`, `irises` and `shut`, for a head at x, y. Says whether either iris was found."""
        self._frame, self._head = frame, (x, y, step_x, step_y)
        lefts = [] if eyes == "right" else self._candidates(0)
        rights = [] if eyes == "left" else self._candidates(1)
        best: list[Eye | None] = [None, None]
        most = _PAIR
        for left in lefts:
            for right in rights:
                logit = _pair_logit(left, right)
                # A faint eye must be just where its partner expects it.
                if logit > most and logit - FAINTEST > left.logit and logit - FAINTEST > right.logit:
                    most, best = logit, [left, right]
        if best[0] is None:
            most = _ALONE
            for side, candidates in enumerate((lefts, rights)):
                last = self._last[side]
                for eye in candidates:
                    stayed = last and abs(eye.u - last.u) + abs(eye.v - last.v) < _STAYED_MM
                    if eye.logit > (most if stayed else max(most, _LIKELY + 1)):
                        most, best = eye.logit, [None, eye] if side else [eye, None]
        self.eyes, self.irises = best, best[:]
        for side in (0, 1):
            chosen = best[side]
            self.shut[side] = False
            if chosen:
                if chosen.shut_logit > -_STILL_SHUT and self._is_shut(side, chosen, best[1 - side]):
                    self.shut[side], self.irises[side] = True, None
                self._last[side] = chosen
        return self.irises[0] is not None or self.irises[1] is not None

    def wearer_score(self) -> float:
        """The eyes' mean logit, in which one that is missing or upside down counts as 0."""
        return sum(max(min(eye.logit, eye.logit + eye.upright_logit), 0.0) for eye in self.eyes if eye) / 2

    def rebase(self, x: float, y: float, step_x: float, step_y: float) -> None:
        """Give the last frame's head a better place. The eyes stay where they are in the frame."""
        self._head = (x, y, step_x, step_y)
        for eye in self.eyes:
            if eye:
                eye.u, eye.v = in_head(eye.x, eye.y, x, y, step_x, step_y)

    def refine(self, networks: GeneralNetworks) -> None:
        """Move each doubtful iris half-way to where the slower iris network sees it."""
        _, _, step_x, step_y = self._head
        measured, crop = floats(eye_state.SIZE), self.crops[0]
        for iris in self.irises:
            if not (iris and iris.logit < MOST_OPEN):
                continue
            if self._cropper.cut(self._frame, iris.x, iris.y, step_x, step_y, NOTHING_WORN_MM, crop):
                networks.find_iris(crop, measured, 0)
                iris.u += measured[eye_state.IRIS_X] / 2
                iris.v += measured[eye_state.IRIS_Y] / 2
                iris.x, iris.y = self._in_frame(iris.u, iris.v)

    def record(self, numbers: "array[float]", clear_mm: float) -> None:
        """Write the irises into an observation's numbers, which have its STEP, and cut their crops.

        An iris that reaches `clear_mm` is lost, and above it the crops are blanked:
        what is worn there can slip, so the landmark regressors must not learn from it.
        """
        _, _, step_x, step_y = self._head
        for side, at in ((0, EYES), (1, EYES + EYE_SIZE)):
            iris = self.irises[side]
            if (
                iris
                and iris.v >= clear_mm + _CLEAR_OF_PUPIL_MM
                and self._cropper.cut(
                    self._frame, iris.x, iris.y, step_x, step_y, clear_mm - iris.v, self.crops[side]
                )
            ):
                _note_iris(
                    numbers, at, iris.x, iris.y, iris.upper_mm, iris.lower_mm, iris.logit, iris.shut_logit
                )
            else:
                numbers[at + observation.CONFIDENCE] = 0.0

    def brightness(self) -> float:
        return grey_of(self._detector.mean)

    def _in_frame(self, u: float, v: float) -> "tuple[float, float]":
        x, y, step_x, step_y = self._head
        return x + u * step_x - v * step_y, y + u * step_y + v * step_x

    def _is_shut(self, side: int, eye: Eye, other: "Eye | None") -> bool:
        last = self._last[side]
        together = min(max(other.shut_logit, -_TOGETHER), _TOGETHER) if other else 0.0
        doubt = max(MOST_SHUT - max(eye.logit, other.logit if other else eye.logit), 0.0)
        still = _STILL_SHUT if last and last.shut_logit > _PLAINLY_SHUT else 0.0
        return eye.shut_logit + together + still > _PLAINLY_SHUT * (1 + doubt)

    def _candidates(self, side: int) -> "list[Eye]":
        found: list[Eye] = []
        last = self._last[side]
        if last:
            logit = self._consider(side, last.u, last.v, found)
            if logit > _CERTAIN or (logit > _LIKELY and logit > last.logit - 1 and found[0].shut_logit < 0):
                return found
        middle = HALF_SPACING_MM if side else -HALF_SPACING_MM, self._below_mm
        x, y = self._in_frame(*middle)
        _, _, step_x, step_y = self._head
        self._proposals.survey(self._frame, x, y, step_x, step_y)
        for _ in range(_PROPOSALS):
            position = self._proposals.take()
            if position is None:
                break
            if self._consider(side, *in_head(*position, *self._head), found) > _CERTAIN:
                return found
        self._consider(side, *middle, found)  # Under glare or a lid there is no dark disc to propose.
        return found

    def _consider(self, side: int, u: float, v: float, found: "list[Eye]") -> float:
        """Add the eye near u, v, if it could be one. Returns its logit."""
        frame, regressor, (x, y, step_x, step_y) = self._frame, self._detector, self._head
        fit, regressor.mean = fit_eye(
            frame.pixels, frame.colours, frame.layout, x, y, step_x, step_y, u, v, *regressor.parts
        )
        eye = Eye(fit)
        aside, below = (eye.u if side else -eye.u) - HALF_SPACING_MM, eye.v - self._below_mm
        if eye.logit < FAINTEST or not (abs(aside) < self._reach_u and abs(below) < self._reach_v):
            return FAINTEST
        found.append(eye)
        return eye.logit

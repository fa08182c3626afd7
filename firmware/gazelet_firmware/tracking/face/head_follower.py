"""A rough head from its two eyes: following it, and confirming it in a detected face.

Each frame's eyes are found afresh near the last ones, and set the head's frame, so nothing drifts.
"""

import cmath
import math

from ...imaging.frame import Frame
from ..eyes.iris_finder import HALF_SPACING_MM, EyeFinder, pair_score, upright_logit
from .detection import Face

Head = tuple[float, float, float, float]  # x and y between the irises, and a millimetre from left to right

# Thresholds on a pair of eyes' score, which is near the eye detector's logit for the worse of them.
CERTAIN = 5.0
_LEAST = (6.5, 4.0, 2.0, 0.5, -1.5)  # for a face with no hit of the cascade, one, two...
UPRIGHT = 2.0  # a clear logit of which way up the eyes are
_LEAST_STEP_PX = 0.4
# The cascade knows roll and size only roughly.
_GUESSES = ((0, 0.95), (0, 0.84), (0, 1.08), (0.15, 0.95), (-0.15, 0.95))
_PLAIN_ROLLS, _PLAIN_MISFIT = (0.0, 0.17, -0.17), 6.0
_SURE, _UNLIKE = 7.0, 3.5  # An eye whose logit is this much below the other's may be only glare.
_WINK_SHARE = 0.1  # A shut eye does not follow the open one's gaze, so it moves the head's size only slowly.


def follow(finder: EyeFinder, frame: Frame, head: Head, wink_share: float = _WINK_SHARE) -> Head | None:
    """Look for the eyes of a head, open or shut, and move it to them."""
    finder.find(frame, *head, "auto")
    (left, right), (left_shut, right_shut) = finder.eyes, finder.shut
    _, _, step_x, step_y = head
    if left and right:
        alike = left_shut == right_shut and abs(min(left.logit, _SURE) - min(right.logit, _SURE)) < _UNLIKE
        share = 1.0 if alike else wink_share
        step_x += share * ((right.x - left.x) / 2 / HALF_SPACING_MM - step_x)
        step_y += share * ((right.y - left.y) / 2 / HALF_SPACING_MM - step_y)
    by_right = right and (not left or left_shut or right.logit > left.logit + _UNLIKE)
    eye, aside = (right, -HALF_SPACING_MM) if by_right else (left, HALF_SPACING_MM)
    if eye is None or math.hypot(step_x, step_y) < _LEAST_STEP_PX:
        return None
    head = (eye.x + aside * step_x, eye.y + aside * step_y, step_x, step_y)
    finder.rebase(*head)
    return head


def confirm(
    finder: EyeFinder, frame: Frame, face: Face, best: Head | None = None, score: float = -math.inf
) -> tuple[Head | None, float]:
    """The face's head and its score, if they beat those given."""
    least = _LEAST[min(face.hits, len(_LEAST) - 1)]
    for roll, size in _GUESSES if face.hits > 1 else _GUESSES[:1]:
        if score > CERTAIN:
            break
        guess = _guess(face, roll, size)
        finder.reset()
        head = follow(finder, frame, guess, 1.0)
        head = head and follow(finder, frame, head, 1.0)
        if not head or (face.hits < 2 and (upright_logit(finder.eyes) < UPRIGHT or any(finder.shut))):
            continue
        seen = pair_score(finder.eyes)
        fit = seen - _misfit(face, as_face(head))
        if fit > score and seen > least and change(guess, head) < 0.4:
            best, score = head, fit
    return best, score


def confirm_plain(finder: EyeFinder, frame: Frame, face: Face) -> Head | None:
    """The face's head, if both its eyes are open and beyond doubt. It gives up sooner than `confirm`."""
    for roll in _PLAIN_ROLLS:
        finder.reset()
        head = follow(finder, frame, _guess(face, roll, 1.0), 1.0)
        if head and all(finder.irises):
            head = follow(finder, frame, head, 1.0)
            if head and all(finder.irises) and pair_score(finder.eyes) > CERTAIN:
                return head if _misfit(face, as_face(head)) < _PLAIN_MISFIT else None
    return None


def _guess(face: Face, roll: float, size: float) -> Head:
    step = cmath.rect(size * face.apart / 2 / HALF_SPACING_MM, face.roll + roll)
    return face.x, face.y, step.real, step.imag


def as_face(head: Head) -> Face:
    x, y, step_x, step_y = head
    return Face(x, y, 2 * HALF_SPACING_MM * math.hypot(step_x, step_y), math.atan2(step_y, step_x), 2)


def change(old: Head, new: Head) -> float:
    """In size and roll together, as a share of the size."""
    (_, _, old_x, old_y), (_, _, new_x, new_y) = old, new
    return math.hypot(new_x - old_x, new_y - old_y) / math.hypot(old_x, old_y)


def _misfit(detected: Face, found: Face) -> float:
    """A penalty on eyes that are far from where the face's detection put them, as a rim or a brow is."""
    shift = complex(found.x - detected.x, found.y - detected.y) / cmath.rect(detected.apart, detected.roll)
    size, roll = math.log(found.apart / detected.apart), math.remainder(found.roll - detected.roll, math.tau)
    return (shift.real / 0.08) ** 2 + (shift.imag / 0.12) ** 2 + (size / 0.2) ** 2 + (roll / 0.2) ** 2

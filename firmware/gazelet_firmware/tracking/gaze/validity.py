"""Whether a frame's eyes are to be believed, and how well they fit the calibration."""

import math

from ...formats import head_pose as head
from ...formats import observation
from ...formats.parameters import (
    EYE_HABITS,
    HABITS_SIZE,
    IRIS_LIKENESS,
    LID,
    LID_SLOPE,
    PX_PER_MM,
    SOCKET_LIKENESS,
)
from ...formats.reading import BLINK, EYES_LOST, TRACKING
from ...kernels.viper import Floats, compiled
from .eye_model import GAZE, IRIS, LIKENESSES, SHIFT, SIZE, SOCKET, TRUST, aim_eyes

WORST_MISFIT = 2.0
_FARTHEST_SOCKET_MM, _FARTHEST_SHIFT_MM, _FARTHEST_IRIS_MM = 16.0, 9.0, 3.0
# Shares of the usual. An iris far aside changes its socket's look.
_LEAST_IRIS_LIKENESS, _LEAST_SOCKET_LIKENESS = 0.55, 0.25
_LID_DROP_MM, _PUPIL_MM = 1.3, 0.5  # A falling lid would otherwise pass for a glance down.
_WIDEST_DISAGREEMENT = 0.2  # between the eyes, in radians
_LONE_LIKENESS = 0.85  # for an eye whose fellow was seen and refused
_CLEARLY_WORSE = 0.78  # of the other iris's likeness
# A slip moves both sockets alike. If they part, or one strays with no witness, the pose is wrong.
_STRETCH_MM, _LONE_SLIP_MM = 4.0, 3.5
# Each of these alone makes a frame's misfit 1.
_SLIP_MM, _UNLIKENESS, _DISAGREEMENT = 1.5, 0.25, 0.08


@compiled
def _trust_eye(person: Floats, eyes: Floats, side: int) -> None:
    """Set a measured eye's TRUST."""
    at, habits = side * SIZE, EYE_HABITS + side * HABITS_SIZE
    iris = eyes[at + LIKENESSES] / max(person[habits + IRIS_LIKENESS], 0.1)
    socket = eyes[at + LIKENESSES + 1] / max(person[habits + SOCKET_LIKENESS], 0.1)
    plausible = (
        iris > _LEAST_IRIS_LIKENESS
        and socket > _LEAST_SOCKET_LIKENESS
        and abs(eyes[at + SOCKET]) + abs(eyes[at + SOCKET + 1]) < _FARTHEST_SOCKET_MM
        and max(abs(eyes[at + SHIFT]), abs(eyes[at + SHIFT + 1])) < _FARTHEST_SHIFT_MM
        and max(abs(eyes[at + IRIS]), abs(eyes[at + IRIS + 1])) < _FARTHEST_IRIS_MM
    )
    eyes[at + TRUST] = (iris + socket) / 2 if plausible else 0.0


@compiled
def _disagreement(pose: Floats, person: Floats, eyes: Floats) -> float:
    if min(eyes[TRUST], eyes[SIZE + TRUST]) <= 0:
        return 0.0
    x, y = eyes[GAZE] - eyes[SIZE + GAZE], eyes[GAZE + 1] - eyes[SIZE + GAZE + 1]
    return math.sqrt(x * x + y * y) / max(person[PX_PER_MM] * pose[head.ORIGIN + 2], 1.0)


@compiled
def appraise(
    seen: Floats, pose: Floats, person: Floats, eyes: Floats, rows: float
) -> "tuple[int, float, float]":
    """The state, misfit and likeness of a frame, on a screen of so many rows.

    Eyes whose TRUST is set have been measured. This settles their TRUST, and aims them.
    """
    both_measured = min(eyes[TRUST], eyes[SIZE + TRUST]) > 0
    for side in range(2):
        if eyes[side * SIZE + TRUST] > 0:
            _trust_eye(person, eyes, side)
    aim_eyes(1, pose, person, eyes)
    if _disagreement(pose, person, eyes) > _DISAGREEMENT:
        for side in range(2):
            if eyes[side * SIZE + LIKENESSES] < _CLEARLY_WORSE * eyes[(1 - side) * SIZE + LIKENESSES]:
                eyes[side * SIZE + TRUST] = 0.0  # Its iris was missed, as can happen in the eye's corner.
                aim_eyes(1, pose, person, eyes)
    left, right = eyes[TRUST], eyes[SIZE + TRUST]
    if left + right <= 0:
        return EYES_LOST, WORST_MISFIT, 0.0

    px = math.sqrt(seen[observation.STEP_X] ** 2 + seen[observation.STEP_Y] ** 2) + 1e-9
    lids_mm = 0.0
    for side in range(2):
        if eyes[side * SIZE + TRUST] > 0:
            habits, row = EYE_HABITS + side * HABITS_SIZE, min(max(eyes[side * SIZE + GAZE + 1], 0.0), rows)
            usual_mm = person[habits + LID] + person[habits + LID_SLOPE] * row
            lid_mm = seen[observation.EYES + side * observation.EYE_SIZE + observation.UPPER] / px
            lids_mm += lid_mm - min(usual_mm - _LID_DROP_MM, _PUPIL_MM)
    if lids_mm < 0:
        return BLINK, 0.0, 0.0

    disagreement = _disagreement(pose, person, eyes)
    if min(left, right) > 0:
        x, y = eyes[SHIFT] - eyes[SIZE + SHIFT], eyes[SHIFT + 1] - eyes[SIZE + SHIFT + 1]
        if not (disagreement < _WIDEST_DISAGREEMENT and x * x + y * y < _STRETCH_MM**2):
            return EYES_LOST, WORST_MISFIT, 0.0
    x = left * eyes[SHIFT] + right * eyes[SIZE + SHIFT]
    y = left * eyes[SHIFT + 1] + right * eyes[SIZE + SHIFT + 1]
    slip_mm, likeness = math.sqrt(x * x + y * y) / (left + right), min(max(left, right), 1.0)
    refused_fellow = both_measured and (likeness < _LONE_LIKENESS or slip_mm > _SLIP_MM)
    if min(left, right) <= 0 and (slip_mm > _LONE_SLIP_MM or refused_fellow):
        return EYES_LOST, WORST_MISFIT, 0.0
    misfit = max(slip_mm / _SLIP_MM, (1 - likeness) / _UNLIKENESS, disagreement / _DISAGREEMENT)
    return TRACKING, min(misfit, WORST_MISFIT), likeness

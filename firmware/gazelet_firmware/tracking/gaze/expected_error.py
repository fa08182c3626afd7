"""Which eyes to believe, and how far, from the general networks' own predicted errors.

variance of an eye = (its error in calibration)**2 * (error predicted now) / (error predicted in calibration).
The eyes are then averaged by inverse variance. Angles are radians.
"""

import math

from ...formats import eye_state, head_pose, parameters
from ...formats.eye_state import GAZE_X, GAZE_Y, MATCH, SHIFT_X, SHIFT_Y, SIZE, WEIGHT
from ...kernels.viper import Floats, compiled

_DOUBTFUL_MATCH = 1.5  # a logit
_SIDEWAYS_MM, _DOWNWARD_MM, _STRETCH_MM = 5.0, 9.0, 2.0  # Each alone gives a strangeness of 1.
_FARTHEST_IRIS_MM = 4.5
_LEAST_RATIO = 0.8
_STEADY_ERROR = 0.012  # Another day's light moves both eyes alike, which their mean does not lessen.
_POSE_SHARE = 0.5  # of an error in the head's turn, which reaches the gaze


@compiled
def predicted_error(eyes: Floats, at: int) -> float:
    return math.sqrt(eyes[at + eye_state.IRIS_ERROR] ** 2 + eyes[at + eye_state.REGION_ERROR] ** 2)


@compiled
def weigh_eyes(count: int, params: Floats, eyes: Floats) -> None:
    """Make each WEIGHT that is set the eye's inverse variance, or 0."""
    for index in range(2 * count):
        at, side = index * SIZE, index % 2
        plausible = (
            eyes[at + WEIGHT] > 0
            and max(abs(eyes[at + eye_state.IRIS_X]), abs(eyes[at + eye_state.IRIS_Y])) < _FARTHEST_IRIS_MM
        )
        ratio = max(predicted_error(eyes, at) / params[parameters.USUAL_ERROR + side], _LEAST_RATIO)
        eyes[at + WEIGHT] = 1 / (params[parameters.EYE_NOISE + side] ** 2 * ratio) if plausible else 0.0


@compiled
def pixels_per_radian(head: Floats, params: Floats) -> float:
    return max(params[parameters.PX_PER_MM] * head[head_pose.ORIGIN_Z], 1.0)


@compiled
def disagreement(head: Floats, params: Floats, eyes: Floats) -> float:
    if min(eyes[WEIGHT], eyes[SIZE + WEIGHT]) <= 0:
        return 0.0
    x, y = eyes[GAZE_X] - eyes[SIZE + GAZE_X], eyes[GAZE_Y] - eyes[SIZE + GAZE_Y]
    return math.sqrt(x * x + y * y) / pixels_per_radian(head, params)


@compiled
def expected_error(head: Floats, params: Floats, eyes: Floats) -> float:
    """Of the eyes' weighted mean. Any disagreement is laid at the door of the eye that weighs less."""
    left, right = eyes[WEIGHT], eyes[SIZE + WEIGHT]
    pulled = disagreement(head, params, eyes) * min(left, right) / (left + right)
    pose = _POSE_SHARE**2 * (head[head_pose.YAW_VARIANCE] + head[head_pose.PITCH_VARIANCE])
    return math.sqrt(
        _STEADY_ERROR**2 + 1 / (left + right) + 0.25 * pulled * pulled + pose * params[parameters.POSE_GAIN]
    )


@compiled
def strangeness(eyes: Floats) -> float:
    """Above 1 for another person's eyes (unlike the templates, or otherwise spaced), or a very long slip."""
    match = slip = stretch = 0.0
    for at in (0, SIZE):
        if eyes[at + WEIGHT] > 0:
            match = max(match, eyes[at + MATCH])
            slip = max(
                slip, (eyes[at + SHIFT_X] / _SIDEWAYS_MM) ** 2 + (eyes[at + SHIFT_Y] / _DOWNWARD_MM) ** 2
            )
    if min(eyes[WEIGHT], eyes[SIZE + WEIGHT]) > 0:
        stretch = ((eyes[SHIFT_X] - eyes[SIZE + SHIFT_X]) / _STRETCH_MM) ** 2
    return max(2 / (1 + math.exp(min(match - _DOUBTFUL_MATCH, 20.0))), slip + stretch)

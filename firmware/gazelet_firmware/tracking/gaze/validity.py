"""Threshold checks on the personal path. drift score = max(slip, lost correlation, disagreement)."""

import math

from ...formats import eye_state, observation, parameters
from ...formats.reading import BLINK, EYES_LOST, TRACKING
from ...kernels.viper import Floats, compiled
from .expected_error import disagreement
from .eye_model import blend_shifts, cast_gaze_rays

MAX_DRIFT_SCORE = 2.0
_FARTHEST_ANCHOR_MM, _FARTHEST_SHIFT_MM, _FARTHEST_IRIS_MM = 16.0, 9.0, 3.0
# Shares of the usual. An iris far aside changes its anchor's look.
_MIN_IRIS_CORRELATION, _MIN_ANCHOR_CORRELATION = 0.55, 0.25
_LID_DROP_MM, _PUPIL_MM = 1.3, 0.5  # A falling lid would otherwise pass for a glance down.
_WIDEST_DISAGREEMENT = 0.2  # between the eyes, in radians
_LONE_CORRELATION = 0.85  # needed of one eye when the other was measured and rejected
_CLEARLY_WORSE = 0.78  # of the other iris's correlation
# A slip moves both anchors alike. If they part, or the only one moves far, the pose is wrong.
_STRETCH_MM, _LONE_SLIP_MM = 4.0, 3.5
# Each of these alone gives a drift score of 1.
_SLIP_MM, _CORRELATION_DROP, _DISAGREEMENT = 1.5, 0.25, 0.08


@compiled
def _weigh_eye(params: Floats, eyes: Floats, side: int) -> None:
    """Set a measured eye's WEIGHT."""
    at, baseline = side * eye_state.SIZE, parameters.EYE_BASELINES + side * parameters.BASELINE_SIZE
    iris = eyes[at + eye_state.IRIS_CORRELATION] / max(params[baseline + parameters.USUAL_IRIS], 0.1)
    anchor = eyes[at + eye_state.ANCHOR_CORRELATION] / max(params[baseline + parameters.USUAL_ANCHOR], 0.1)
    plausible = (
        iris > _MIN_IRIS_CORRELATION
        and anchor > _MIN_ANCHOR_CORRELATION
        and abs(eyes[at + eye_state.ANCHOR_X]) + abs(eyes[at + eye_state.ANCHOR_Y]) < _FARTHEST_ANCHOR_MM
        and max(abs(eyes[at + eye_state.SHIFT_X]), abs(eyes[at + eye_state.SHIFT_Y])) < _FARTHEST_SHIFT_MM
        and max(abs(eyes[at + eye_state.IRIS_X]), abs(eyes[at + eye_state.IRIS_Y])) < _FARTHEST_IRIS_MM
    )
    eyes[at + eye_state.WEIGHT] = (iris + anchor) / 2 if plausible else 0.0


@compiled
def check_validity(
    seen: Floats, pose: Floats, params: Floats, eyes: Floats, rows: float
) -> "tuple[int, float, float]":
    """The state, drift score and correlation of a frame. `rows` is the screen's height.

    Eyes whose WEIGHT is set have been measured. This sets their final WEIGHT and their GAZE.
    """
    both_measured = min(eyes[eye_state.WEIGHT], eyes[eye_state.SIZE + eye_state.WEIGHT]) > 0
    for side in range(2):
        if eyes[side * eye_state.SIZE + eye_state.WEIGHT] > 0:
            _weigh_eye(params, eyes, side)
    blend_shifts(1, pose, params, eyes)
    cast_gaze_rays(1, pose, params, eyes)
    if disagreement(pose, params, eyes) > _DISAGREEMENT:
        for side in range(2):
            if (
                eyes[side * eye_state.SIZE + eye_state.IRIS_CORRELATION]
                < _CLEARLY_WORSE * eyes[(1 - side) * eye_state.SIZE + eye_state.IRIS_CORRELATION]
            ):
                # Its iris was missed, as can happen in the eye's corner.
                eyes[side * eye_state.SIZE + eye_state.WEIGHT] = 0.0
                blend_shifts(1, pose, params, eyes)
                cast_gaze_rays(1, pose, params, eyes)
    left, right = eyes[eye_state.WEIGHT], eyes[eye_state.SIZE + eye_state.WEIGHT]
    if left + right <= 0:
        return EYES_LOST, MAX_DRIFT_SCORE, 0.0

    px = math.sqrt(seen[observation.STEP_X] ** 2 + seen[observation.STEP_Y] ** 2) + 1e-9
    lids_mm = 0.0
    for side in range(2):
        if eyes[side * eye_state.SIZE + eye_state.WEIGHT] > 0:
            baseline, row = (
                parameters.EYE_BASELINES + side * parameters.BASELINE_SIZE,
                min(max(eyes[side * eye_state.SIZE + eye_state.GAZE_Y], 0.0), rows),
            )
            usual_mm = params[baseline + parameters.LID] + params[baseline + parameters.LID_SLOPE] * row
            lid_mm = seen[observation.EYES + side * observation.EYE_SIZE + observation.UPPER] / px
            lids_mm += lid_mm - min(usual_mm - _LID_DROP_MM, _PUPIL_MM)
    if lids_mm < 0:
        return BLINK, 0.0, 0.0

    apart = disagreement(pose, params, eyes)
    if min(left, right) > 0:
        x, y = (
            eyes[eye_state.SHIFT_X] - eyes[eye_state.SIZE + eye_state.SHIFT_X],
            eyes[eye_state.SHIFT_Y] - eyes[eye_state.SIZE + eye_state.SHIFT_Y],
        )
        if not (apart < _WIDEST_DISAGREEMENT and x * x + y * y < _STRETCH_MM**2):
            return EYES_LOST, MAX_DRIFT_SCORE, 0.0
    x = left * eyes[eye_state.SHIFT_X] + right * eyes[eye_state.SIZE + eye_state.SHIFT_X]
    y = left * eyes[eye_state.SHIFT_Y] + right * eyes[eye_state.SIZE + eye_state.SHIFT_Y]
    slip_mm, correlation = math.sqrt(x * x + y * y) / (left + right), min(max(left, right), 1.0)
    other_rejected = both_measured and (correlation < _LONE_CORRELATION or slip_mm > _SLIP_MM)
    if min(left, right) <= 0 and (slip_mm > _LONE_SLIP_MM or other_rejected):
        return EYES_LOST, MAX_DRIFT_SCORE, 0.0
    drift_score = max(slip_mm / _SLIP_MM, (1 - correlation) / _CORRELATION_DROP, apart / _DISAGREEMENT)
    return TRACKING, min(drift_score, MAX_DRIFT_SCORE), correlation

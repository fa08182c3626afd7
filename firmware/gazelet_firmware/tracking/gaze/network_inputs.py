"""Which twelve numbers the network gets. The host trains on this same function."""

from ...formats import eye_state, head_pose
from ...formats.eye_state import APPEARANCE_RESIDUAL, GAZE_X, TURN_X, WEIGHT
from ...formats.head_pose import ORIGIN_X, YX
from ...formats.parameters import INPUTS, LEFT_SHARE, TURN_WEIGHTS
from ...kernels.viper import Floats, compiled

# The eye model's gaze and the learned correction of it, in screen pixels, each x and y.
MODEL_GAZE, CORRECTION, EYE_TURN, HEAD_POSITION, HEAD_YAW, HEAD_PITCH, HEAD_ROLL = 0, 2, 4, 6, 9, 10, 11
LIDS = CORRECTION


@compiled
def _gather_head(heads: Floats, at: int, inputs: Floats, out: int) -> None:
    for i in range(3):
        inputs[out + HEAD_POSITION + i] = heads[at + ORIGIN_X + i]
    inputs[out + HEAD_YAW] = heads[at + head_pose.YAW]
    inputs[out + HEAD_PITCH] = heads[at + head_pose.PITCH]
    inputs[out + HEAD_ROLL] = heads[at + YX]  # the sine of the roll


@compiled
def gather_inputs(count: int, heads: Floats, eyes: Floats, params: Floats, inputs: Floats) -> None:
    for index in range(count):
        at, out = index * head_pose.SIZE, index * INPUTS
        both = (
            min(eyes[2 * index * eye_state.SIZE + WEIGHT], eyes[(2 * index + 1) * eye_state.SIZE + WEIGHT])
            > 0
        )
        for i in range(HEAD_POSITION):
            inputs[out + i] = 0.0
        for side in range(2):
            eye, mode = (2 * index + side) * eye_state.SIZE, 0 if both else 2
            if eyes[eye + WEIGHT] <= 0:
                continue
            share = 1.0 if not both else 1 - params[LEFT_SHARE] if side else params[LEFT_SHARE]
            for axis in range(2):
                row = TURN_WEIGHTS + 4 * (4 * side + mode + axis)
                by_turn = 0.0
                for i in range(4):
                    by_turn += params[row + i] * eyes[eye + GAZE_X + i]
                inputs[out + MODEL_GAZE + axis] += share * eyes[eye + GAZE_X + axis]
                inputs[out + CORRECTION + axis] += eyes[eye + APPEARANCE_RESIDUAL + mode + axis] + by_turn
                inputs[out + EYE_TURN + axis] += share * eyes[eye + TURN_X + axis]
        _gather_head(heads, at, inputs, out)


@compiled
def gather_general_inputs(count: int, heads: Floats, eyes: Floats, inputs: Floats) -> None:
    """The eyes' mean by WEIGHT. The lids' distances from the iris take the correction's place."""
    for index in range(count):
        left, right, out = 2 * index * eye_state.SIZE, (2 * index + 1) * eye_state.SIZE, index * INPUTS
        share = eyes[left + WEIGHT] / (eyes[left + WEIGHT] + eyes[right + WEIGHT])
        for slot, field in ((MODEL_GAZE, GAZE_X), (LIDS, eye_state.UPPER_LID), (EYE_TURN, TURN_X)):
            for axis in range(2):
                mean = share * eyes[left + field + axis] + (1 - share) * eyes[right + field + axis]
                inputs[out + slot + axis] = mean
        _gather_head(heads, index * head_pose.SIZE, inputs, out)

"""Which twelve numbers the network gets. The host trains on this same function."""

from ...formats import head_pose as head
from ...formats.parameters import INPUTS, LEFT_SHARE, TURN_WEIGHTS
from ...kernels.viper import Floats, compiled
from . import eye_model as geometry
from .eye_model import GAZE, LOOKS, TRUST, TURN

# The eye model's gaze and the learned correction of it, in screen pixels, each x and y.
MODEL_GAZE, CORRECTION = 0, 2
# How far the other eight vary in use: the eyes' turn; the head's place in mm; its yaw, pitch and roll.
SPREADS = (0.3, 0.3, 100.0, 100.0, 100.0, 0.3, 0.3, 0.3)


@compiled
def gather_inputs(count: int, heads: Floats, eyes: Floats, person: Floats, inputs: Floats) -> None:
    for index in range(count):
        at, out = index * head.SIZE, index * INPUTS
        both = min(eyes[2 * index * geometry.SIZE + TRUST], eyes[(2 * index + 1) * geometry.SIZE + TRUST]) > 0
        for i in range(6):
            inputs[out + i] = 0.0
        for side in range(2):
            eye, mode = (2 * index + side) * geometry.SIZE, 0 if both else 2
            if eyes[eye + TRUST] <= 0:
                continue
            share = 1.0 if not both else 1 - person[LEFT_SHARE] if side else person[LEFT_SHARE]
            for axis in range(2):
                row = TURN_WEIGHTS + 4 * (4 * side + mode + axis)
                by_turn = 0.0
                for i in range(4):
                    by_turn += person[row + i] * eyes[eye + GAZE + i]
                inputs[out + MODEL_GAZE + axis] += share * eyes[eye + GAZE + axis]
                inputs[out + CORRECTION + axis] += eyes[eye + LOOKS + mode + axis] + by_turn
                inputs[out + 4 + axis] += share * eyes[eye + TURN + axis]
        for i in range(3):
            inputs[out + 6 + i] = heads[at + head.ORIGIN + i]
        inputs[out + 9], inputs[out + 10] = heads[at + head.YAW], heads[at + head.PITCH]
        inputs[out + 11] = heads[at + 3]  # the sine of the roll

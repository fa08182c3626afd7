"""The eye detector: a perceptron that classifies a patch, and regresses its iris and lids.

It is trained on simulated eyes alone, by tools/eye_detector/train.py.
"""

import math
from array import array

from ...imaging.patch import LOG_LUT, LandmarkRegressor
from ...kernels.blobs import structure
from ...kernels.buffers import ZERO32
from ...kernels.viper import compiled, ptr8, ptr32
from .detector_weights import WEIGHTS

COLUMNS, ROWS = 28, 18  # at 1 mm a sample
# Outputs: the way to the iris in mm; the logit of an eye, open or shut; if it is one, the logit that it
# is shut, the mm up and down to its lids, and the logit that it is not upside down.
MOVE_X, MOVE_Y, EYE, SHUT, UPPER, LOWER, UPRIGHT, OUTPUTS = range(8)


def make_eye_detector() -> LandmarkRegressor:
    return LandmarkRegressor(COLUMNS, ROWS, array("H", WEIGHTS), LOG_LUT)


@compiled
def eye_logit(sums: ptr32, patch: ptr8, mean: int) -> float:
    """Capped by the patch's contrast: the network has seen eyes so faint that it finds one in a wall."""
    contrast = math.sqrt(structure(patch, COLUMNS * ROWS, mean) / (COLUMNS * ROWS))
    return max(min((sums[EYE] - ZERO32) / 65536, 3 * contrast - 11), -30.0)


def open_logit(regressor: LandmarkRegressor) -> float:
    """That its last patch showed an open eye."""
    return min(eye_logit(regressor.sums, regressor.patch, regressor.mean), -regressor.output(SHUT))


def shut_logit(regressor: LandmarkRegressor) -> float:
    return min(eye_logit(regressor.sums, regressor.patch, regressor.mean), regressor.output(SHUT))

"""The eye detector: a 504-40-32-6 perceptron that classifies a patch, and regresses its iris and lids.

It is trained on drawings alone, by tools/eye_detector/train.py.
"""

from array import array

from ...imaging.patch import LOG_LUT, LandmarkRegressor
from .detector_weights import WEIGHTS

COLUMNS, ROWS = 28, 18  # at 1 mm a sample
# Outputs: the way to the iris in mm; the logit of an open and of a shut eye; mm up and down to the lids.
MOVE_X, MOVE_Y, OPEN, SHUT, UPPER, LOWER, OUTPUTS = range(7)


def make_eye_detector() -> LandmarkRegressor:
    return LandmarkRegressor(COLUMNS, ROWS, array("H", WEIGHTS), LOG_LUT)

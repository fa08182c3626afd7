"""Array types that training shares, and the columns of an array of eye records."""

import numpy as np
from numpy.typing import NDArray

from gazelet_firmware.formats.eye_state import ANCHOR_X, GAZE_X, IRIS_X, REGION_X, SHIFT_X, SLIP_X

Reals = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

IRIS_XY, SHIFT_XY, ANCHOR_XY, GAZE_XY = (slice(x, x + 2) for x in (IRIS_X, SHIFT_X, ANCHOR_X, GAZE_X))
SLIP_XY, REGION_XY = slice(SLIP_X, SLIP_X + 2), slice(REGION_X, REGION_X + 2)

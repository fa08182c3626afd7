"""Array types that training shares."""

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

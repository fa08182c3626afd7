"""A crop's pixel noise, from a mask that cancels edges and shading (Immerkaer 1996)."""

import math

from ...formats.observation import FACE_COLUMNS, FACE_SIZE
from ...kernels.viper import compiled, ptr8, uint

_FIRST, _END = FACE_COLUMNS + 1, FACE_SIZE - FACE_COLUMNS - 1
_PER_RESPONSE = math.sqrt(math.pi / 2) / 6 / (_END - _FIRST)


@compiled
def face_noise(crop: ptr8) -> float:
    """A standard deviation, in the crop's levels."""
    total = uint(0)
    for at in range(_FIRST, _END):
        above, below = at - FACE_COLUMNS, at + FACE_COLUMNS
        corners = crop[above - 1] + crop[above + 1] + crop[below - 1] + crop[below + 1]
        sides = crop[above] + crop[at - 1] + crop[at + 1] + crop[below]
        total = uint(total + uint(abs(corners - 2 * sides + 4 * crop[at])))
    return total * _PER_RESPONSE

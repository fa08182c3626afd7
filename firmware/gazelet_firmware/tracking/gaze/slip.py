"""How much of the eye regions' measured shift is real: its posterior mean under a spike-and-slab prior.

Mostly nothing has moved, and a small shift is the light or a smile. Sometimes the spectacles sit otherwise.
Both cases are normal (George and McCulloch 1993), so each shrinks the shift by prior / (prior + noise).
"""

import math

from ...formats.eye_state import MEAN_SHIFT_X, MEAN_SHIFT_Y, REGION_ERROR, SIZE, SLIP_X, SLIP_Y, WEIGHT
from ...kernels.viper import Floats, compiled

_SLAB_X_MM, _SLAB_Y_MM = 0.8, 2.0  # Spectacles slide down a nose more easily than across it.
_BIAS_PER_ERROR = 1.5  # a region's steady error, over the error that the network predicts


@compiled
def estimate_slips(eyes: Floats, spike_mm: float) -> None:
    """SLIP, from MEAN_SHIFT. `spike_mm` is the pose's own error in placing the eyes."""
    x = y = error_mm = count = 0.0
    for at in (0, SIZE):
        if eyes[at + WEIGHT] > 0:
            x, y = x + eyes[at + MEAN_SHIFT_X], y + eyes[at + MEAN_SHIFT_Y]
            error_mm, count = error_mm + eyes[at + REGION_ERROR], count + 1
    if not count:
        return
    x, y, noise = x / count, y / count, (_BIAS_PER_ERROR * error_mm / count) ** 2 + 1e-6
    spike, slab_x, slab_y = spike_mm**2 + noise, _SLAB_X_MM**2 + noise, _SLAB_Y_MM**2 + noise
    surprise = (x * x + y * y) / spike - x * x / slab_x - y * y / slab_y
    moved = 1 / (1 + math.sqrt(slab_x * slab_y) / spike * math.exp(-min(surprise / 2, 30.0)))
    for at in (0, SIZE):
        eyes[at + SLIP_X] = eyes[at + MEAN_SHIFT_X] * (1 - noise * (moved / slab_x + (1 - moved) / spike))
        eyes[at + SLIP_Y] = eyes[at + MEAN_SHIFT_Y] * (1 - noise * (moved / slab_y + (1 - moved) / spike))

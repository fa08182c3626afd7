"""How a calibrated face may differ on another day, as linear modes with unit-variance coefficients.

They make the surface a small active appearance model (Matthews and Baker 2004). Each mode is a function of
a point's place, in mm from between the eye centres, so a model stores none of them.
"""

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]

# In this order: modes that move skin sideways, that move it down, and that shade it. With the pose and the
# residual they make 32 rows, which fill the blocks of gram.py.
SIDEWAYS_MODES, DOWNWARD_MODES, SHADING_MODES = 3, 9, 13
EXPRESSION_MODES = SIDEWAYS_MODES + DOWNWARD_MODES
MODES = EXPRESSION_MODES + SHADING_MODES


def _bump(place: Field, centre: float, sigma: float) -> Field:
    return np.asarray(np.exp(-(((place - centre) / sigma) ** 2) / 2))


def _ramp(place: Field, start: float, end: float) -> Field:
    return np.clip((place - start) / (end - start), 0, 1)


def expression_modes(x: Field, y: Field) -> Field:
    """Millimetres, after the action units (AU) of Ekman and Friesen (1978). The nose stays put."""
    aside, outward = np.abs(x), np.tanh(x / 12)
    brows = _ramp(-y, 2, 16)
    cheeks = _bump(aside, 36, 15) * _bump(y, 28, 16)
    lip = _ramp(y, 20, 60) * np.maximum(1 - 1.5 * _bump(x, 0, 13) * _bump(y, 33, 14), 0)
    sideways = (
        outward * brows * _bump(aside, 15, 20),  # AU 4: a frown
        0.5 * outward * brows,
        outward * (cheeks + lip) / 1.5,  # AU 12: a smile
    )
    downward = (
        1.5 * brows,  # AU 1 and 2: the brows
        brows * _bump(x, 0, 22),  # their inner ends
        0.5 * outward * brows,  # one of them
        0.5 * _ramp(-y, 14, 30),  # the forehead
        0.5 * _bump(x, 0, 14) * _bump(y, -4, 9),  # AU 9: the nose's root
        0.5 * _bump(aside, 32, 14) * _bump(y, -9, 5),  # AU 5: the upper lids' folds
        0.5 * _bump(aside, 32, 14) * _bump(y, 10, 6),  # AU 7: the lower lids
        cheeks,  # AU 6
        lip,  # AU 10
    )
    return np.array(sideways + downward)


def shading_modes(x: Field, y: Field) -> Field:
    """Stripes along the nose, as shares of the face's contrast.

    A lamp that moves shifts the shading on the nose's sides, just as a turn of the head would. With any such
    stripes allowed, yaw rests on the nostrils, the tip and the marks of the skin.
    """
    nose, across = _bump(x, 0, 13) * _bump(y, 22, 20), np.pi * (x + 20) / 40
    whole = [nose * np.cos(order * across) for order in range(8)]
    tapered = [nose * (y - 22) / 20 * np.cos(order * across) for order in range(1, 6)]
    return np.array(whole + tapered)

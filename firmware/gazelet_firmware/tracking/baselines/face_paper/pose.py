"""The head's pose from six points of an average face, and the points that do not fit it.

The projection is a scaled parallel one, linear in the pose about the face's last view. So the fit to
each subset of the points is one fixed matrix, and all 64 subsets are tried at once.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from .view import SPACING_MM, FaceView

PUPILS, NOSTRILS, LIP_CORNERS = slice(0, 2), slice(2, 4), slice(4, 6)
_SIDES = np.array([-1, 1] * 3)
POINTS_MM = _SIDES * np.repeat([SPACING_MM / 2, 9.5, 25.0], 2) + 1j * np.repeat([0.0, 42.0, 69.0], 2)
AHEAD_MM = np.repeat([0.0, 20.0, 4.0], 2)
_NOISE_MM = 1.5
_OUTLIER_MM = 6.0

# Each unknown's effect on the points, and its prior standard deviation.
_FREEDOMS = (
    (np.full(6, 1), 100.0),
    (np.full(6, 1j), 100.0),
    (POINTS_MM, 1.0),
    (POINTS_MM * 1j, 1.0),
    (AHEAD_MM, 0.3),  # the sine of the yaw
    (AHEAD_MM * 1j, 0.25),  # and of the pitch
    (POINTS_MM.imag * 1j, 0.09),  # Faces differ in length,
    (_SIDES * np.repeat([0, 1, 0], 2), 2.0),  # in the nose's width
    (_SIDES * np.repeat([0, 0, 1], 2), 4.0),  # and in the mouth's.
)
_MOVES = np.array([move for move, _ in _FREEDOMS], complex)
_ROWS = _MOVES.view(float)
_SUBSETS = np.array(list(product((True, False), repeat=6)))
_TAKEN = _ROWS * np.repeat(_SUBSETS, 2, axis=1)[:, None]
_PRIOR = np.diag([(_NOISE_MM / prior_sigma) ** 2 for _, prior_sigma in _FREEDOMS])
_SOLVERS = np.linalg.solve(_TAKEN @ _ROWS.T + _PRIOR, _TAKEN)
_COST_FORMS = np.eye(12) * np.repeat(_SUBSETS, 2, axis=1)[:, None] - _TAKEN.transpose(0, 2, 1) @ _SOLVERS
# A pupil has passed the eye detector, so calling it an outlier costs most.
_PENALTIES = ~_SUBSETS @ np.repeat([2.0, 1.0, 1.0], 2) * _OUTLIER_MM**2 / 2


class Pose(NamedTuple):
    view: FaceView
    yaw: float  # radians toward the picture's right
    pitch: float  # and down
    positions: list[complex]  # in the frame: as found, or where the pose puts those that are missing or stray
    trusted: list[bool]


def fit_pose(view: FaceView, found: Sequence[complex | None]) -> Pose:
    """`view` need only be roughly right. A point that was not found is None."""
    missing = np.array([position is None for position in found])
    positions_mm = np.array([0j if position is None else view.to_face(position) for position in found])
    misses = (positions_mm - POINTS_MM).view(float)
    costs = _COST_FORMS @ misses @ misses + _PENALTIES
    costs[_SUBSETS @ missing] = np.inf
    best = costs.argmin()
    numbers = _SOLVERS[best] @ misses
    x, y, growth, roll, yaw, pitch = numbers[:6].tolist()
    positions_mm = np.where(_SUBSETS[best], positions_mm, POINTS_MM + numbers @ _MOVES)
    return Pose(
        FaceView(view.to_frame(complex(x, y)), view.step * complex(1 + growth, roll)),
        math.asin(min(max(yaw, -1.0), 1.0)),
        math.asin(min(max(pitch, -1.0), 1.0)),
        (view.origin + positions_mm * view.step).tolist(),
        _SUBSETS[best].tolist(),
    )

"""Model-based gaze (after Guestrin and Eizenman 2006, without glints): two eyeballs fixed in the head.

The camera's ray through the iris meets the sphere |p - centre| = RADIUS. The optical axis is p - centre,
the visual axis differs by the angle kappa, and gaze is where it meets the screen's plane.
`heads` are `count` head_pose records, and `eyes` two eye_state records for each.
"""

import math

from ...formats import eye_state, head_pose, parameters
from ...formats.eye_state import (
    ANCHOR_X,
    ANCHOR_Y,
    GAZE_X,
    GAZE_Y,
    IRIS_X,
    IRIS_Y,
    SHIFT_X,
    SHIFT_Y,
    SIZE,
    SLIP_X,
    SLIP_Y,
    WEIGHT,
)
from ...formats.head_pose import (
    ORIGIN_X,
    ORIGIN_Y,
    ORIGIN_Z,
    STEP_X,
    STEP_Y,
    XX,
    XY,
    XZ,
    YX,
    YY,
    YZ,
    ZX,
    ZY,
    ZZ,
)
from ...kernels.viper import Floats, compiled

_LANDMARK_VARIANCE = 1e-4  # a landmark's error of 0.2 mm, as the variance of the equivalent head turn
_TOLERANCE_MM = 1.0  # Beyond this shift, the measured anchor overrides the pose.
_ANCHOR_AHEAD_MM = 8.0  # The lids and corners lie about this far in front of the eyeball's centre.


@compiled
def _turned(heads: Floats, at: int, u: float, v: float, w: float) -> "tuple[float, float, float]":
    return (
        heads[at + XX] * u + heads[at + XY] * v + heads[at + XZ] * w,
        heads[at + YX] * u + heads[at + YY] * v + heads[at + YZ] * w,
        heads[at + ZX] * u + heads[at + ZY] * v + heads[at + ZZ] * w,
    )


@compiled
def _centre(
    heads: Floats, at: int, params: Floats, side: float, ahead: float
) -> "tuple[float, float, float]":
    u, v = (
        params[parameters.EYES_X] + side * params[parameters.EYES_APART],
        params[parameters.EYES_Y] + side * params[parameters.EYES_SKEW],
    )
    x, y, z = _turned(
        heads, at, u, v, params[parameters.EYES_Z] + side * params[parameters.EYES_TWIST] - ahead
    )
    return x + heads[at + ORIGIN_X], y + heads[at + ORIGIN_Y], max(z + heads[at + ORIGIN_Z], 1.0)


@compiled
def project_anchors(count: int, heads: Floats, params: Floats, eyes: Floats) -> None:
    for index in range(2 * count):
        at, iris = index // 2 * head_pose.SIZE, head_pose.IRISES + index % 2 * 2
        x, y, z = _centre(heads, at, params, index % 2 * 2 - 1.0, _ANCHOR_AHEAD_MM)
        x, y = x / z - heads[at + iris], y / z - heads[at + iris + 1]
        step_x, step_y = heads[at + STEP_X], heads[at + STEP_Y]
        square = step_x * step_x + step_y * step_y + 1e-18
        eyes[index * SIZE + ANCHOR_X] = (x * step_x + y * step_y) / square
        eyes[index * SIZE + ANCHOR_Y] = (y * step_x - x * step_y) / square


@compiled
def _blended_shift(heads: Floats, at: int, params: Floats, eyes: Floats, left: int) -> "tuple[float, float]":
    """Inverse-variance blend of the pose's eye position and the measured one, for both eyes at once."""
    right = left + SIZE
    left_mm2 = eyes[left + SHIFT_X] ** 2 + eyes[left + SHIFT_Y] ** 2
    right_mm2 = eyes[right + SHIFT_X] ** 2 + eyes[right + SHIFT_Y] ** 2
    # At an extreme gaze one regressor can stray far, so the smaller shift has the larger weight.
    left_weight, right_weight = (
        eyes[left + WEIGHT] / (2 + left_mm2) ** 2,
        eyes[right + WEIGHT] / (2 + right_mm2) ** 2,
    )
    share = left_weight / (left_weight + right_weight + 1e-12)
    u = eyes[right + SHIFT_X] + share * (eyes[left + SHIFT_X] - eyes[right + SHIFT_X])
    v = eyes[right + SHIFT_Y] + share * (eyes[left + SHIFT_Y] - eyes[right + SHIFT_Y])
    far = (u * u + v * v) / (_TOLERANCE_MM * _TOLERANCE_MM)
    scale, shrinkage = 1 + far * far * far * far, 1 - params[parameters.ANCHOR_GAIN]
    return (
        u * (1 - shrinkage / (scale + heads[at + head_pose.YAW_VARIANCE] / _LANDMARK_VARIANCE)),
        v * (1 - shrinkage / (scale + heads[at + head_pose.PITCH_VARIANCE] / _LANDMARK_VARIANCE)),
    )


@compiled
def blend_shifts(count: int, heads: Floats, params: Floats, eyes: Floats) -> None:
    """SLIP, from the personal regressors' SHIFT and WEIGHT."""
    for index in range(2 * count):
        u, v = _blended_shift(heads, index // 2 * head_pose.SIZE, params, eyes, index // 2 * 2 * SIZE)
        eyes[index * SIZE + SLIP_X], eyes[index * SIZE + SLIP_Y] = u, v


@compiled
def _unslipped_region(heads: Floats, params: Floats, eyes: Floats, index: int, axis: int) -> float:
    """The template's centre has its own place and depth, and is dragged a little by the iris."""
    at, turn = index * SIZE + axis, heads[index // 2 * head_pose.SIZE + head_pose.YAW + axis]
    place = eyes[at + ANCHOR_X] + params[parameters.REGION_OFFSET + index % 2 * 2 + axis]
    place += params[parameters.REGION_AHEAD + axis] * math.sin(turn)
    return place + params[parameters.REGION_DRAG + axis] * eyes[at + IRIS_X]


@compiled
def predict_regions(first: int, end: int, heads: Floats, params: Floats, eyes: Floats) -> None:
    """REGION, from ANCHOR, IRIS and SLIP, for a range of eye records."""
    for index in range(first, end):
        for axis in range(2):
            at = index * SIZE + axis
            place = _unslipped_region(heads, params, eyes, index, axis) + eyes[at + SLIP_X]
            eyes[at + eye_state.REGION_X] = place / (1 + params[parameters.REGION_DRAG + axis])


@compiled
def measure_shifts(first: int, end: int, heads: Floats, params: Floats, eyes: Floats) -> None:
    """SHIFT, from ANCHOR, IRIS and REGION: the inverse of `predict_regions`."""
    for index in range(first, end):
        for axis in range(2):
            at = index * SIZE + axis
            place = eyes[at + eye_state.REGION_X] * (1 + params[parameters.REGION_DRAG + axis])
            eyes[at + SHIFT_X] = place - _unslipped_region(heads, params, eyes, index, axis)


@compiled
def cast_gaze_rays(count: int, heads: Floats, params: Floats, eyes: Floats) -> None:
    """GAZE and TURN, from IRIS and SLIP."""
    cos_t, sin_t = math.cos(params[parameters.TILT]), math.sin(params[parameters.TILT])
    cos_p, sin_p = math.cos(params[parameters.PAN]), math.sin(params[parameters.PAN])
    cos_r, sin_r = math.cos(params[parameters.ROLL]), math.sin(params[parameters.ROLL])
    for index in range(2 * count):
        at, out, side = index // 2 * head_pose.SIZE, index * SIZE, index % 2 * 2 - 1.0
        step_x, step_y = heads[at + STEP_X], heads[at + STEP_Y]
        x, y, z = _centre(heads, at, params, side, 0.0)
        u, v = eyes[out + SLIP_X] * z, eyes[out + SLIP_Y] * z
        x, y = x + u * step_x - v * step_y, y + u * step_y + v * step_x

        # The camera's ray through the iris meets the ball on its near side.
        u, v, iris = eyes[out + IRIS_X], eyes[out + IRIS_Y], at + head_pose.IRISES + index % 2 * 2
        ray_x, ray_y = heads[iris] + u * step_x - v * step_y, heads[iris + 1] + u * step_y + v * step_x
        square = 1 + ray_x * ray_x + ray_y * ray_y
        depth, radius = (x * ray_x + y * ray_y + z) / square, params[parameters.RADIUS]
        dx, dy, dz = (depth * ray_x - x) / radius, (depth * ray_y - y) / radius, (depth - z) / radius
        near = math.sqrt(max(1 - dx * dx - dy * dy - dz * dz, 0.1) / square)
        dx, dy, dz = dx - near * ray_x, dy - near * ray_y, dz - near

        # Kappa turns with the eye, by Listing's law.
        u = heads[at + XX] * dx + heads[at + YX] * dy + heads[at + ZX] * dz
        v = heads[at + XY] * dx + heads[at + YY] * dy + heads[at + ZY] * dz
        w = heads[at + XZ] * dx + heads[at + YZ] * dy + heads[at + ZZ] * dz
        v *= params[parameters.VERTICAL_GAIN]
        off_u, off_v = (
            params[parameters.KAPPA_X] + side * params[parameters.KAPPA_APART],
            params[parameters.KAPPA_Y] + side * params[parameters.KAPPA_SKEW],
        )
        lost = (off_u * u + off_v * v) / max(1 - w, 0.1)
        u, v, w = u + off_u - lost * u, v + off_v - lost * v, w - lost * (w - 1)
        eyes[out + eye_state.TURN_X], eyes[out + eye_state.TURN_Y] = u, v
        dx, dy, dz = _turned(heads, at, u, v, w)

        y, z = y * cos_t + z * sin_t, z * cos_t - y * sin_t
        dy, dz = dy * cos_t + dz * sin_t, dz * cos_t - dy * sin_t
        x, z = x * cos_p + z * sin_p, z * cos_p - x * sin_p
        dx, dz = dx * cos_p + dz * sin_p, dz * cos_p - dx * sin_p
        reach = (z + params[parameters.CAMERA_Z]) / max(-dz, 0.2)
        x, y = (
            (x + reach * dx) * params[parameters.PX_PER_MM],
            (y + reach * dy) * params[parameters.PX_PER_MM],
        )
        eyes[out + GAZE_X] = params[parameters.CAMERA_X] - (x * cos_r - y * sin_r)
        eyes[out + GAZE_Y] = (
            params[parameters.CAMERA_Y] + (y * cos_r + x * sin_r) * params[parameters.PX_TALL]
        )

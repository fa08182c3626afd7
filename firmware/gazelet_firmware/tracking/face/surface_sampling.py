"""A face's surface as one crop shows it: each point's intensity, and how that changes as the head moves.

Arrays hold a row for each quantity and a column for each point, in single precision, to vectorise well.
"""

import math
from array import array
from typing import cast

import numpy as np

from ...formats import head_pose, observation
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
from ...formats.observation import FACE_BELOW_MM, FACE_COLUMNS, FACE_ROWS, FACE_SIZE, FACE_STEP_MM
from ...kernels.viper import Floats, Singles, compiled, ptr16
from .bandpass import STEPS_PER_LEVEL, ZERO
from .rough_pose import IRIS_AHEAD_MM

# A point: mm from between the eye centres; its mean intensity; that intensity's inverse variance.
X, Y, Z, INTENSITY, WEIGHT = range(5)
# A sample: the Jacobian by 3 translations (mm) and 3 rotations (radians); the intensity; 1 if in view.
SAMPLE_INTENSITY, IN_VIEW, SAMPLE_SIZE = 6, 7, 8
_COLUMN, _ROW, _PIXEL = (
    4,
    5,
    6,
)  # On the way it holds four pixels, its place among them, and the first's index.
_LEFT, _RIGHT, _TOP, _BOTTOM = range(head_pose.SIZE, head_pose.SIZE + 4)  # in a view

float32, int32 = cast(type[float], np.float32), cast(type[int], np.int32)
_EDGE_MM = 3.0  # Nearer than this to the frame's edge, the fine band shows the edge.


@compiled
def _frame_edges(numbers: Floats, rough: Floats) -> "tuple[float, float, float, float]":
    step = math.hypot(rough[STEP_X], rough[STEP_Y])
    per_px = step / max(math.hypot(numbers[observation.STEP_X], numbers[observation.STEP_Y]), 1e-9)
    left, top = -numbers[observation.CENTRE_X] * per_px, -numbers[observation.CENTRE_Y] * per_px
    right, bottom = left + numbers[observation.WIDTH] * per_px, top + numbers[observation.HEIGHT] * per_px
    edge = _EDGE_MM * step
    return left + edge, right - edge, top + edge, bottom - edge


def view_of(numbers: "array[float]", rough: "array[float]") -> "array[float]":
    """The rough head by which an observation's crop was cut, then the frame's left, right, top and bottom."""
    return rough + array("d", _frame_edges(numbers, rough))


@compiled
def sample_surface(
    bands: ptr16, band: int, view: Floats, pose: Floats, points: Singles, count: int, out: Singles
) -> None:
    """Project, look up, and interpolate: in three loops, of which numba can vectorise the first and last."""
    per_px = 1 / (view[STEP_X] ** 2 + view[STEP_Y] ** 2) / FACE_STEP_MM
    a, b = float32(view[STEP_X] * per_px), float32(view[STEP_Y] * per_px)
    x, y = float32(view[ORIGIN_X] / view[ORIGIN_Z]), float32(view[ORIGIN_Y] / view[ORIGIN_Z])
    left = float32((FACE_COLUMNS - 1) / 2) - x * a - y * b
    top = float32((FACE_ROWS - 1) / 2 - FACE_BELOW_MM / FACE_STEP_MM) - y * a + x * b
    xu, xv, xw = float32(pose[XX]), float32(pose[XY]), float32(pose[XZ])
    yu, yv, yw = float32(pose[YX]), float32(pose[YY]), float32(pose[YZ])
    zu, zv, zw = float32(pose[ZX]), float32(pose[ZY]), float32(pose[ZZ])
    origin_x, origin_y, origin_z = float32(pose[ORIGIN_X]), float32(pose[ORIGIN_Y]), float32(pose[ORIGIN_Z])
    least_x, most_x = float32(view[_LEFT]), float32(view[_RIGHT])
    least_y, most_y = float32(view[_TOP]), float32(view[_BOTTOM])
    zero, one, per_level = float32(0), float32(1), float32(1 / STEPS_PER_LEVEL)
    for i in range(count):
        u, v, w = points[X * count + i], points[Y * count + i], points[Z * count + i]
        near = one / (zu * u + zv * v + zw * w + origin_z)
        ray_x, ray_y = (
            (xu * u + xv * v + xw * w + origin_x) * near,
            (yu * u + yv * v + yw * w + origin_y) * near,
        )
        column, row = left + ray_x * a + ray_y * b, top + ray_y * a - ray_x * b
        seen = (least_x < ray_x) & (ray_x < most_x) & (least_y < ray_y) & (ray_y < most_y)
        seen &= (column >= zero) & (column < float32(FACE_COLUMNS - 1))
        seen &= (row >= zero) & (row < float32(FACE_ROWS - 1))
        column, row = column if seen else zero, row if seen else zero
        whole_column, whole_row = float32(int32(column)), float32(int32(row))
        out[_PIXEL * count + i] = whole_row * float32(FACE_COLUMNS) + whole_column
        out[_COLUMN * count + i], out[_ROW * count + i] = column - whole_column, row - whole_row
        out[IN_VIEW * count + i] = one if seen else zero
    for i in range(count):
        pixel = band * FACE_SIZE + int(out[_PIXEL * count + i])
        out[i], out[count + i] = bands[pixel], bands[pixel + 1]
        out[2 * count + i], out[3 * count + i] = bands[pixel + FACE_COLUMNS], bands[pixel + FACE_COLUMNS + 1]
    for i in range(count):
        seen = out[IN_VIEW * count + i] > zero
        u, v, w = points[X * count + i], points[Y * count + i], points[Z * count + i]
        x, y, z = xu * u + xv * v + xw * w, yu * u + yv * v + yw * w, zu * u + zv * v + zw * w
        near = one / (z + origin_z)
        ray_x, ray_y = (x + origin_x) * near, (y + origin_y) * near
        column, row = out[_COLUMN * count + i], out[_ROW * count + i]
        above, below = out[i], out[2 * count + i]
        along_above, along_below = out[count + i] - above, out[3 * count + i] - below
        along = along_above + row * (along_below - along_above)
        down = below - above + column * (along_below - along_above)
        by_x, by_y = (along * a - down * b) * near * per_level, (along * b + down * a) * near * per_level
        by_z = -(by_x * ray_x + by_y * ray_y)
        intensity = (above - float32(ZERO) + column * along_above + row * down) * per_level
        out[i], out[count + i] = by_x if seen else zero, by_y if seen else zero
        out[2 * count + i] = by_z if seen else zero
        out[3 * count + i] = y * by_z - z * by_y if seen else zero
        out[4 * count + i] = z * by_x - x * by_z if seen else zero
        out[5 * count + i] = x * by_y - y * by_x if seen else zero
        out[SAMPLE_INTENSITY * count + i] = intensity if seen else zero


@compiled
def move_head(pose: Floats, x: float, y: float, z: float, tilt: float, pan: float, roll: float) -> None:
    """Translate in mm along the camera's axes, and rotate in radians about them."""
    pose[ORIGIN_X] += x
    pose[ORIGIN_Y] += y
    pose[ORIGIN_Z] += z
    gain = 1 / (1 + (tilt * tilt + pan * pan + roll * roll) / 4)  # Cayley's form of a rotation
    for axis in range(3):
        x, y, z = pose[XX + axis], pose[YX + axis], pose[ZX + axis]
        dx, dy, dz = pan * z - roll * y, roll * x - tilt * z, tilt * y - pan * x
        pose[XX + axis] += gain * (dx + (pan * dz - roll * dy) / 2)
        pose[YX + axis] += gain * (dy + (roll * dx - tilt * dz) / 2)
        pose[ZX + axis] += gain * (dz + (tilt * dy - pan * dx) / 2)


@compiled
def start_head(rough: Floats, yaw: float, pitch: float, pose: Floats) -> None:
    for i in range(head_pose.SIZE):
        pose[i] = rough[i]
    x, y, z = rough[ORIGIN_X], rough[ORIGIN_Y], rough[ORIGIN_Z]
    back = math.cos(yaw) - 1 + IRIS_AHEAD_MM / z
    tilt, pan = pitch * rough[XX] - yaw * rough[XY], pitch * rough[YX] - yaw * rough[YY]
    move_head(pose, back * x, back * y, back * z, tilt, pan, 0.0)


@compiled
def note_angles(pose: Floats) -> None:
    x, y, z = pose[ORIGIN_X], pose[ORIGIN_Y], pose[ORIGIN_Z]
    u = x * pose[XX] + y * pose[YX] + z * pose[ZX]
    v = x * pose[XY] + y * pose[YY] + z * pose[ZY]
    w = x * pose[XZ] + y * pose[YZ] + z * pose[ZZ]
    pose[head_pose.YAW], pose[head_pose.PITCH] = math.atan2(u, math.sqrt(v * v + w * w)), math.atan2(v, w)

"""Head pose by direct image alignment: Lucas-Kanade (Baker and Matthews 2004) with a Cauchy loss.

Gauss-Newton minimises sum log(1 + weight * (image(project(pose @ point)) - intensity)**2 / OUTLIER) over
the face surface's points, from the coarse band to the fine. Each frame starts afresh, so nothing drifts.
"""

import math

from ...formats import head_pose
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
from ...formats.model import POINT_SIZE, SURFACE_POINTS
from ...formats.observation import FACE_BELOW_MM, FACE_COLUMNS, FACE_ROWS, FACE_SIZE, FACE_STEP_MM
from ...kernels.viper import Floats, compiled, ptr16
from .bandpass import COARSE, FINE, MIDDLE, STEPS_PER_LEVEL, ZERO

# A point: x, y, z in mm from between the eye centres; its mean intensity; that intensity's inverse variance.
INTENSITY, WEIGHT = 3, 4
# A sample: the Jacobian by 3 translations (mm) and 3 rotations (radians); the intensity; 1 if in view.
SAMPLE_INTENSITY, IN_VIEW, SAMPLE_SIZE = 6, 7, 8
OUTLIER = 9.0  # the Cauchy scale: a residual of this many variances has half weight
# Levenberg damping, for a featureless face: the inverse squares of a long step in mm and radians.
DAMPING = (1.0, 1.0, 0.05, 1e3, 1e3, 5e3)

_STEP_GAIN = 1.2  # Noise in the Jacobian makes a plain step fall short.
_IRIS_AHEAD_MM = 11.0
_FINE_POINTS, _MIDDLE_POINTS, _COARSE_POINTS = SURFACE_POINTS
SCRATCH_SIZE = SAMPLE_SIZE * max(SURFACE_POINTS) + 6 * 7  # the samples, then the normal equations


@compiled
def sample_surface(
    bands: ptr16, band: int, rough: Floats, pose: Floats, points: Floats, first: int, count: int, out: Floats
) -> None:
    """`rough` is the head record by which the crop was cut."""
    per_px = 1 / (rough[STEP_X] ** 2 + rough[STEP_Y] ** 2) / FACE_STEP_MM
    a, b = rough[STEP_X] * per_px, rough[STEP_Y] * per_px
    x, y = rough[ORIGIN_X] / rough[ORIGIN_Z], rough[ORIGIN_Y] / rough[ORIGIN_Z]
    left = (FACE_COLUMNS - 1) / 2 - x * a - y * b
    top = (FACE_ROWS - 1) / 2 - FACE_BELOW_MM / FACE_STEP_MM - y * a + x * b
    xu, xv, xw, yu, yv, yw = pose[XX], pose[XY], pose[XZ], pose[YX], pose[YY], pose[YZ]
    zu, zv, zw = pose[ZX], pose[ZY], pose[ZZ]
    origin_x, origin_y, origin_z = pose[ORIGIN_X], pose[ORIGIN_Y], pose[ORIGIN_Z]
    for i in range(count):
        point, at = (first + i) * POINT_SIZE, i * SAMPLE_SIZE
        u, v, w = points[point], points[point + 1], points[point + 2]
        x, y, z = xu * u + xv * v + xw * w, yu * u + yv * v + yw * w, zu * u + zv * v + zw * w
        near = 1 / (z + origin_z)
        ray_x, ray_y = (x + origin_x) * near, (y + origin_y) * near
        column, row = left + ray_x * a + ray_y * b, top + ray_y * a - ray_x * b
        if not (0 <= column < FACE_COLUMNS - 1 and 0 <= row < FACE_ROWS - 1):
            for field in range(SAMPLE_SIZE):
                out[at + field] = 0.0
            continue
        pixel = band * FACE_SIZE + int(row) * FACE_COLUMNS + int(column)
        column, row = column - int(column), row - int(row)
        above, below = bands[pixel], bands[pixel + FACE_COLUMNS]
        along_above, along_below = bands[pixel + 1] - above, bands[pixel + FACE_COLUMNS + 1] - below
        along = along_above + row * (along_below - along_above)
        down = below - above + column * (along_below - along_above)
        near /= STEPS_PER_LEVEL
        by_x, by_y = (along * a - down * b) * near, (along * b + down * a) * near
        by_z = -(by_x * ray_x + by_y * ray_y)
        out[at], out[at + 1], out[at + 2] = by_x, by_y, by_z
        out[at + 3], out[at + 4], out[at + 5] = y * by_z - z * by_y, z * by_x - x * by_z, x * by_y - y * by_x
        out[at + SAMPLE_INTENSITY] = (above - ZERO + column * along_above + row * down) / STEPS_PER_LEVEL
        out[at + IN_VIEW] = 1.0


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
def _gather(points: Floats, first: int, count: int, scratch: Floats, with_hessian: int) -> float:
    """Write the normal equations, 6 rows of 7. Returns the normalised cross-correlation with the surface."""
    sums = count * SAMPLE_SIZE
    b0 = b1 = b2 = b3 = b4 = b5 = shared = seen = usual = 0.0
    for i in range(count):
        at, point = i * SAMPLE_SIZE, (first + i) * POINT_SIZE
        intensity, wanted, weight = (
            scratch[at + SAMPLE_INTENSITY],
            points[point + INTENSITY],
            points[point + WEIGHT],
        )
        residual = intensity - wanted
        robust = weight / (1 + weight * residual * residual * (1 / OUTLIER))
        scratch[at + IN_VIEW] = robust
        shared += weight * intensity * wanted
        seen, usual = seen + weight * intensity * intensity, usual + weight * wanted * wanted
        residual *= robust
        b0, b1, b2 = (
            b0 + residual * scratch[at],
            b1 + residual * scratch[at + 1],
            b2 + residual * scratch[at + 2],
        )
        b3, b4, b5 = (
            b3 + residual * scratch[at + 3],
            b4 + residual * scratch[at + 4],
            b5 + residual * scratch[at + 5],
        )
    for row, gradient in enumerate((b0, b1, b2, b3, b4, b5)):
        scratch[sums + 7 * row + 6] = gradient
    for row in range(6 * with_hessian):
        b0 = b1 = b2 = b3 = b4 = b5 = 0.0
        for at in range(0, sums, SAMPLE_SIZE):
            robust = scratch[at + IN_VIEW] * scratch[at + row]
            b0, b1, b2 = (
                b0 + robust * scratch[at],
                b1 + robust * scratch[at + 1],
                b2 + robust * scratch[at + 2],
            )
            b3, b4, b5 = (
                b3 + robust * scratch[at + 3],
                b4 + robust * scratch[at + 4],
                b5 + robust * scratch[at + 5],
            )
        for column, total in enumerate((b0, b1, b2, b3, b4, b5)):
            scratch[sums + 7 * row + column] = total + DAMPING[row] * (row == column)
    return shared / math.sqrt(seen * usual + 1e-9)


@compiled
def _solve(scratch: Floats, sums: int) -> None:
    """Gauss-Jordan on a copy of the normal equations at the start of `scratch`."""
    for i in range(6 * 7):
        scratch[i] = scratch[sums + i]
    for pivot in range(6):
        scale = 1 / scratch[8 * pivot]
        for column in range(7):
            scratch[7 * pivot + column] *= scale
        for row in range(6):
            share = scratch[7 * row + pivot] * (row != pivot)
            for column in range(7):
                scratch[7 * row + column] -= share * scratch[7 * pivot + column]


@compiled
def _step(solved: Floats, unknown: int) -> float:
    return -_STEP_GAIN * solved[7 * unknown + 6]


@compiled
def descend(
    bands: ptr16,
    band: int,
    rough: Floats,
    pose: Floats,
    points: Floats,
    first: int,
    count: int,
    steps: int,
    scratch: Floats,
) -> float:
    """Up to so many steps in one band. Returns the correlation before the last."""
    correlation = 0.0
    for step in range(steps):
        sample_surface(bands, band, rough, pose, points, first, count, scratch)
        correlation = _gather(points, first, count, scratch, step % 2 == 0)
        _solve(scratch, count * SAMPLE_SIZE)
        x, y, z = _step(scratch, 0), _step(scratch, 1), _step(scratch, 2)
        tilt, pan, roll = _step(scratch, 3), _step(scratch, 4), _step(scratch, 5)
        move_head(pose, x, y, z, tilt, pan, roll)
        if abs(x) + abs(y) < (0.04, 0.3, 0.6)[band]:
            break
    return correlation


@compiled
def start_head(rough: Floats, yaw: float, pitch: float, pose: Floats) -> None:
    for i in range(head_pose.SIZE):
        pose[i] = rough[i]
    x, y, z = rough[ORIGIN_X], rough[ORIGIN_Y], rough[ORIGIN_Z]
    back = math.cos(yaw) - 1 + _IRIS_AHEAD_MM / z
    tilt, pan = pitch * rough[XX] - yaw * rough[XY], pitch * rough[YX] - yaw * rough[YY]
    move_head(pose, back * x, back * y, back * z, tilt, pan, 0.0)


@compiled
def note_angles(pose: Floats) -> None:
    x, y, z = pose[ORIGIN_X], pose[ORIGIN_Y], pose[ORIGIN_Z]
    u = x * pose[XX] + y * pose[YX] + z * pose[ZX]
    v = x * pose[XY] + y * pose[YY] + z * pose[ZY]
    w = x * pose[XZ] + y * pose[YZ] + z * pose[ZZ]
    pose[head_pose.YAW], pose[head_pose.PITCH] = math.atan2(u, math.sqrt(v * v + w * w)), math.atan2(v, w)


@compiled
def align(
    bands: ptr16, rough: Floats, yaw: float, pitch: float, surface: Floats, pose: Floats, scratch: Floats
) -> float:
    """From one guess to a head record in `pose`. Returns the crop's correlation to the surface, up to 1."""
    start_head(rough, yaw, pitch, pose)
    descend(bands, COARSE, rough, pose, surface, _FINE_POINTS + _MIDDLE_POINTS, _COARSE_POINTS, 5, scratch)
    descend(bands, MIDDLE, rough, pose, surface, _FINE_POINTS, _MIDDLE_POINTS, 4, scratch)
    correlation = descend(bands, FINE, rough, pose, surface, 0, _FINE_POINTS, 6, scratch)
    note_angles(pose)
    return correlation if correlation > 0 and pose[ORIGIN_Z] > 1 else 0.0

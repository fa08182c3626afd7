"""A head's pose, by laying one person's face surface on a picture of it.

A surface is points fixed in the head, each with the tone that it usually has in one band of detail.
Gauss-Newton moves the head until the picture agrees, from the coarse band to the fine. Every frame
starts afresh from its irises, so nothing drifts.
"""

import math

from ...formats import head_pose as head
from ...formats.model import POINT_SIZE, SURFACE_POINTS
from ...formats.observation import FACE_BELOW_MM, FACE_COLUMNS, FACE_ROWS, FACE_SIZE, FACE_STEP_MM
from ...kernels.viper import Floats, compiled, ptr16
from .bandpass import COARSE, FINE, MIDDLE, STEPS_A_TONE, ZERO

# A point: its place in mm, from between the eyeballs; its tone; one over that tone's variance.
TONE, WEIGHT = 3, 4
# A sample: its tone's slopes as the head moves along and turns about the camera's axes; the tone; 1 if seen.
SAMPLE_TONE, IN_VIEW, SAMPLE_SIZE = 6, 7, 8
OUTLIER = 9.0  # A point that misses by this many variances counts for half.
# Added to the normal equations, for a featureless face: the inverse squares of a long step in mm and radians.
DAMPING = (1.0, 1.0, 0.05, 1e3, 1e3, 5e3)

_STRIDE = 1.2  # Noise in the slopes makes a plain step fall short.
_IRIS_AHEAD_MM = 11.0
_FINE_POINTS, _MIDDLE_POINTS, _COARSE_POINTS = SURFACE_POINTS
SCRATCH_SIZE = SAMPLE_SIZE * max(SURFACE_POINTS) + 6 * 7  # the samples, then the normal equations


@compiled
def sample_surface(
    bands: ptr16, band: int, rough: Floats, pose: Floats, points: Floats, first: int, count: int, out: Floats
) -> None:
    """`rough` is the head record by which the picture was cut."""
    per_px = 1 / (rough[head.STEP] ** 2 + rough[head.STEP + 1] ** 2) / FACE_STEP_MM
    a, b = rough[head.STEP] * per_px, rough[head.STEP + 1] * per_px
    x, y = rough[head.ORIGIN] / rough[head.ORIGIN + 2], rough[head.ORIGIN + 1] / rough[head.ORIGIN + 2]
    left = (FACE_COLUMNS - 1) / 2 - x * a - y * b
    top = (FACE_ROWS - 1) / 2 - FACE_BELOW_MM / FACE_STEP_MM - y * a + x * b
    xu, xv, xw, yu, yv, yw = pose[0], pose[1], pose[2], pose[3], pose[4], pose[5]
    zu, zv, zw = pose[6], pose[7], pose[8]
    origin_x, origin_y, origin_z = pose[head.ORIGIN], pose[head.ORIGIN + 1], pose[head.ORIGIN + 2]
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
        near /= STEPS_A_TONE
        by_x, by_y = (along * a - down * b) * near, (along * b + down * a) * near
        by_z = -(by_x * ray_x + by_y * ray_y)
        out[at], out[at + 1], out[at + 2] = by_x, by_y, by_z
        out[at + 3], out[at + 4], out[at + 5] = y * by_z - z * by_y, z * by_x - x * by_z, x * by_y - y * by_x
        out[at + SAMPLE_TONE] = (above - ZERO + column * along_above + row * down) / STEPS_A_TONE
        out[at + IN_VIEW] = 1.0


@compiled
def move_head(pose: Floats, x: float, y: float, z: float, tilt: float, pan: float, roll: float) -> None:
    """By so many mm along the camera's axes, and so many radians about them."""
    pose[head.ORIGIN] += x
    pose[head.ORIGIN + 1] += y
    pose[head.ORIGIN + 2] += z
    gain = 1 / (1 + (tilt * tilt + pan * pan + roll * roll) / 4)  # Cayley's form of a rotation
    for axis in range(3):
        x, y, z = pose[axis], pose[3 + axis], pose[6 + axis]
        dx, dy, dz = pan * z - roll * y, roll * x - tilt * z, tilt * y - pan * x
        pose[axis] += gain * (dx + (pan * dz - roll * dy) / 2)
        pose[3 + axis] += gain * (dy + (roll * dx - tilt * dz) / 2)
        pose[6 + axis] += gain * (dz + (tilt * dy - pan * dx) / 2)


@compiled
def _gather(points: Floats, first: int, count: int, scratch: Floats, slopes_too: int) -> float:
    """The normal equations, as six rows of seven. Returns the samples' correlation with the points' tones."""
    sums = count * SAMPLE_SIZE
    b0 = b1 = b2 = b3 = b4 = b5 = shared = seen = usual = 0.0
    for i in range(count):
        at, point = i * SAMPLE_SIZE, (first + i) * POINT_SIZE
        tone, wanted, weight = scratch[at + SAMPLE_TONE], points[point + TONE], points[point + WEIGHT]
        miss = tone - wanted
        say = weight / (1 + weight * miss * miss * (1 / OUTLIER))
        scratch[at + IN_VIEW] = say
        shared += weight * tone * wanted
        seen, usual = seen + weight * tone * tone, usual + weight * wanted * wanted
        miss *= say
        b0, b1, b2 = b0 + miss * scratch[at], b1 + miss * scratch[at + 1], b2 + miss * scratch[at + 2]
        b3, b4, b5 = b3 + miss * scratch[at + 3], b4 + miss * scratch[at + 4], b5 + miss * scratch[at + 5]
    for row, pull in enumerate((b0, b1, b2, b3, b4, b5)):
        scratch[sums + 7 * row + 6] = pull
    for row in range(6 * slopes_too):
        b0 = b1 = b2 = b3 = b4 = b5 = 0.0
        for at in range(0, sums, SAMPLE_SIZE):
            say = scratch[at + IN_VIEW] * scratch[at + row]
            b0, b1, b2 = b0 + say * scratch[at], b1 + say * scratch[at + 1], b2 + say * scratch[at + 2]
            b3, b4, b5 = b3 + say * scratch[at + 3], b4 + say * scratch[at + 4], b5 + say * scratch[at + 5]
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
    likeness = 0.0
    for step in range(steps):
        sample_surface(bands, band, rough, pose, points, first, count, scratch)
        likeness = _gather(points, first, count, scratch, step % 2 == 0)
        _solve(scratch, count * SAMPLE_SIZE)
        x, y, z = -_STRIDE * scratch[6], -_STRIDE * scratch[13], -_STRIDE * scratch[20]
        tilt, pan, roll = -_STRIDE * scratch[27], -_STRIDE * scratch[34], -_STRIDE * scratch[41]
        move_head(pose, x, y, z, tilt, pan, roll)
        if abs(x) + abs(y) < (0.04, 0.3, 0.6)[band]:
            break
    return likeness


@compiled
def start_head(rough: Floats, yaw: float, pitch: float, pose: Floats) -> None:
    for i in range(head.SIZE):
        pose[i] = rough[i]
    x, y, z = rough[head.ORIGIN], rough[head.ORIGIN + 1], rough[head.ORIGIN + 2]
    back = math.cos(yaw) - 1 + _IRIS_AHEAD_MM / z
    tilt, pan = pitch * rough[0] - yaw * rough[1], pitch * rough[3] - yaw * rough[4]
    move_head(pose, back * x, back * y, back * z, tilt, pan, 0.0)


@compiled
def note_angles(pose: Floats) -> None:
    x, y, z = pose[head.ORIGIN], pose[head.ORIGIN + 1], pose[head.ORIGIN + 2]
    u = x * pose[0] + y * pose[3] + z * pose[6]
    v = x * pose[1] + y * pose[4] + z * pose[7]
    w = x * pose[2] + y * pose[5] + z * pose[8]
    pose[head.YAW], pose[head.PITCH] = math.atan2(u, math.sqrt(v * v + w * w)), math.atan2(v, w)


@compiled
def align(
    bands: ptr16, rough: Floats, yaw: float, pitch: float, surface: Floats, pose: Floats, scratch: Floats
) -> float:
    """From one guess to a head record in `pose`. Returns the picture's likeness to the surface, up to 1."""
    start_head(rough, yaw, pitch, pose)
    descend(bands, COARSE, rough, pose, surface, _FINE_POINTS + _MIDDLE_POINTS, _COARSE_POINTS, 5, scratch)
    descend(bands, MIDDLE, rough, pose, surface, _FINE_POINTS, _MIDDLE_POINTS, 4, scratch)
    likeness = descend(bands, FINE, rough, pose, surface, 0, _FINE_POINTS, 6, scratch)
    note_angles(pose)
    return likeness if likeness > 0 and pose[head.ORIGIN + 2] > 1 else 0.0

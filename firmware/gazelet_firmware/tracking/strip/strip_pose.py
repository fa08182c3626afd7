"""Head pose from the strip, by Gauss-Newton on cost = prior + sum weight * (predicted - measured)**2.

Seen along the ray through its middle, the strip's shape depends on yaw and pitch alone. The cues are
its height, its taper, each end's slant and the raised mark, weighted by their inverse variances.
"""

import math

from ...formats import head_pose, observation, parameters
from ...formats.head_pose import ORIGIN_X, XX, XY, XZ
from ...formats.strip_dimensions import BAND_MM, WIDTH_MM
from ...kernels.viper import Floats, compiled

# In an observation: a Strip's corners, the mark, 1 if there is one, and the Strip's variances.
CORNERS, LOWER_LEFT, LOWER_RIGHT = observation.HEAD, observation.HEAD + 2, observation.HEAD + 6
MARK, HAS_MARK, VARIANCES = CORNERS + 8, CORNERS + 10, CORNERS + 11

_HALF = WIDTH_MM / 2
# Scratch: x, y of 4 corners, the mark and 2 irises (normalised); five sets of 6 cues; 2 variances.
_UPPER_LEFT, _LOWER_LEFT, _UPPER_RIGHT, _LOWER_RIGHT, _MARK, _IRISES = range(0, 12, 2)
_HEIGHT, _TAPER, _LEFT_SLANT, _RIGHT_SLANT, _MARK_X, _MARK_Y, _CUES = range(7)
_SEEN, _WEIGHTS, _HERE, _YAWED, _PITCHED = 14, 20, 26, 32, 38
_VARIANCE = 44
SCRATCH_SIZE = 46
_NUDGE = 1e-3


@compiled
def _describe(scratch: Floats, into: int) -> float:
    """Five points as six cues in mm: height, taper, both slants, the mark. Returns the strip's length."""
    length = (scratch[_UPPER_RIGHT] + scratch[_LOWER_RIGHT] - scratch[_UPPER_LEFT] - scratch[_LOWER_LEFT]) / 2
    mm = WIDTH_MM / max(length, 1e-6)
    left = scratch[_LOWER_LEFT + 1] - scratch[_UPPER_LEFT + 1]
    right = scratch[_LOWER_RIGHT + 1] - scratch[_UPPER_RIGHT + 1]
    scratch[into + _HEIGHT] = (left + right) / 2 * mm
    scratch[into + _TAPER] = (left - right) * mm
    scratch[into + _LEFT_SLANT] = (scratch[_LOWER_LEFT] - scratch[_UPPER_LEFT]) * mm
    scratch[into + _RIGHT_SLANT] = (scratch[_LOWER_RIGHT] - scratch[_UPPER_RIGHT]) * mm
    scratch[into + _MARK_X], scratch[into + _MARK_Y] = scratch[_MARK] * mm, scratch[_MARK + 1] * mm
    return length


@compiled
def _predict(yaw: float, pitch: float, length: float, params: Floats, scratch: Floats, into: int) -> None:
    cos_a, sin_a, cos_b, sin_b = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    aside, away = _HALF * length / 2 * sin_a, WIDTH_MM * cos_a / length
    for point in range(5):
        u, v, w = params[parameters.MARK_X], params[parameters.MARK_Y], params[parameters.MARK_Z]
        if point < 4:
            side = 1.0 if point > 1 else -1.0
            v = BAND_MM + params[parameters.STRIP_HEIGHT] / 2 - side * params[parameters.STRIP_TAPER] / 4
            u, v, w = side * _HALF, v if point % 2 else -v, 0.0
        depth = v * sin_b + w * cos_b
        z = max(away + u * sin_a + depth * cos_a, 1.0)
        scratch[2 * point] = (aside + u * cos_a - depth * sin_a) / z
        scratch[2 * point + 1] = (v * cos_b - w * sin_b) / z
    _describe(scratch, into)


@compiled
def _descend(pitch: float, length: float, params: Floats, scratch: Floats) -> "tuple[float, float, float]":
    """Gauss-Newton from one guess. Returns yaw, pitch and the cost; leaves their variances."""
    yaw = cost = aa = bb = determinant = 0.0
    for attempt in range(7):
        _predict(yaw, pitch, length, params, scratch, _HERE)
        _predict(yaw + _NUDGE, pitch, length, params, scratch, _YAWED)
        _predict(yaw, pitch + _NUDGE, length, params, scratch, _PITCHED)
        aa, ab, bb = 4.0, 0.0, 6.0  # A head mostly faces the screen, a little below the camera.
        grad_a, grad_b = aa * yaw, bb * (pitch - 0.1)
        cost = grad_a * yaw + grad_b * (pitch - 0.1)
        for cue in range(_CUES):
            residual, weight = scratch[_HERE + cue] - scratch[_SEEN + cue], scratch[_WEIGHTS + cue]
            if cue in (_LEFT_SLANT, _RIGHT_SLANT):  # An end can be misread.
                excess = 1 + weight * residual * residual / 6
                cost += 6 * math.log(excess)
                weight /= excess if attempt > 1 else 1.0
            else:
                cost += weight * residual * residual
            by_a = (scratch[_YAWED + cue] - scratch[_HERE + cue]) / _NUDGE
            by_b = (scratch[_PITCHED + cue] - scratch[_HERE + cue]) / _NUDGE
            aa, ab, bb = aa + weight * by_a * by_a, ab + weight * by_a * by_b, bb + weight * by_b * by_b
            grad_a, grad_b = grad_a + weight * by_a * residual, grad_b + weight * by_b * residual
            # Height peaks at zero pitch, where only its curvature holds the fit.
            if cue == _HEIGHT and residual < 0:
                bb -= weight * residual * 2 * BAND_MM
        determinant = max(aa * bb - ab * ab, 1e-9)
        step_a, step_b = (bb * grad_a - ab * grad_b) / determinant, (aa * grad_b - ab * grad_a) / determinant
        yaw, pitch = min(max(yaw - step_a, -1.0), 1.0), min(max(pitch - step_b, -1.0), 1.0)
        if attempt > 1 and abs(step_a) + abs(step_b) < 1e-4:
            break
    scratch[_VARIANCE], scratch[_VARIANCE + 1] = bb / determinant, aa / determinant
    return yaw, pitch, cost


@compiled
def _solve(seen: Floats, at: int, params: Floats, scratch: Floats) -> "tuple[float, float, float]":
    """Yaw, pitch and length, from the five points in `scratch`."""
    length = max(_describe(scratch, _SEEN), 1e-3)
    marked = seen[at + HAS_MARK] * params[parameters.MARK_USED] > 0
    px = seen[at + observation.STEP_X] ** 2 + seen[at + observation.STEP_Y] ** 2 + 1e-6
    # Bent paper spoils the flat cues and leaves the mark alone.
    slack = 0.03 if marked else 0.0
    scratch[_WEIGHTS + _HEIGHT] = 1 / (2e-5 + slack)
    scratch[_WEIGHTS + _TAPER] = 1 / (6e-5 + slack)
    for end in range(2):
        scratch[_WEIGHTS + _LEFT_SLANT + end] = 1 / (1e-4 + slack + 4 * abs(seen[at + VARIANCES + end]) / px)
        scratch[_WEIGHTS + _MARK_X + end] = 1 / 0.003 if marked else 0.0
    yaw, pitch, cost = _descend(0.3, length, params, scratch)
    if not marked:  # Nodding up and nodding down shorten a flat strip alike.
        pitch_var = scratch[_VARIANCE + 1]
        other_yaw, other_pitch, other_cost = _descend(-0.3, length, params, scratch)
        share = 1 / (1 + math.exp(min(max((other_cost - cost) / 2, -30.0), 30.0)))
        pitch_var += share * (scratch[_VARIANCE + 1] - pitch_var + (1 - share) * (other_pitch - pitch) ** 2)
        scratch[_VARIANCE + 1] = pitch_var
        yaw, pitch = yaw + share * (other_yaw - yaw), pitch + share * (other_pitch - pitch)
    shrinkage = 1 - params[parameters.POSE_GAIN]
    return (
        yaw + shrinkage * (params[parameters.REST_YAW] - yaw),
        pitch + shrinkage * (params[parameters.REST_PITCH] - pitch),
        length,
    )


@compiled
def estimate_head_pose(count: int, seen: Floats, params: Floats, heads: Floats, scratch: Floats) -> None:
    """A head record for each observation's numbers in `seen`."""
    for index in range(count):
        at, out = index * observation.SIZE, index * head_pose.SIZE
        own = seen[at + observation.FOCAL] * params[parameters.OPTICS_KNOWN] > 0
        focal = seen[at + observation.FOCAL] if own else params[parameters.FOCAL_PX]
        zx = zy = zz = xx = xy = xz = 0.0
        for point in range(7):
            source = (
                CORNERS + 2 * point if point < 5 else observation.EYES + (point - 5) * observation.EYE_SIZE
            )
            x = (seen[at + source] - seen[at + observation.CENTRE_X]) / focal
            y = (seen[at + source + 1] - seen[at + observation.CENTRE_Y]) / focal
            straighten = 1 - params[parameters.DISTORTION] * (x * x + y * y)
            x, y = x * straighten, y * straighten
            scratch[2 * point], scratch[2 * point + 1] = x, y
            if point < 4:
                unit = 1 / math.sqrt(1 + x * x + y * y)
                zx, zy, zz = zx + x * unit, zy + y * unit, zz + unit
                unit = unit if point > 1 else -unit
                xx, xy, xz = xx + x * unit, xy + y * unit, xz + unit
        for i in range(4):
            heads[out + head_pose.IRISES + i] = scratch[_IRISES + i]
        heads[out + head_pose.STEP_X] = seen[at + observation.STEP_X] / focal
        heads[out + head_pose.STEP_Y] = seen[at + observation.STEP_Y] / focal

        norm = math.sqrt(zx * zx + zy * zy + zz * zz)
        zx, zy, zz = zx / norm, zy / norm, zz / norm
        norm = math.sqrt(xx * xx + xy * xy + xz * xz) + 1e-12
        xx, xy, xz = xx / norm, xy / norm, xz / norm
        yx, yy, yz = zy * xz - zz * xy, zz * xx - zx * xz, zx * xy - zy * xx
        for i in range(0, _IRISES, 2):
            x, y = scratch[i], scratch[i + 1]
            depth = max(x * zx + y * zy + zz, 0.1)
            scratch[i], scratch[i + 1] = (x * xx + y * xy + xz) / depth, (x * yx + y * yy + yz) / depth

        yaw, pitch, length = _solve(seen, at, params, scratch)
        heads[out + head_pose.YAW_VARIANCE], heads[out + head_pose.PITCH_VARIANCE] = (
            scratch[_VARIANCE],
            scratch[_VARIANCE + 1],
        )
        heads[out + head_pose.YAW], heads[out + head_pose.PITCH] = yaw, pitch
        cos_a, sin_a, cos_b, sin_b = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
        for row in range(3):
            x, y, z = (xx, yx, zx) if row == 0 else (xy, yy, zy) if row == 1 else (xz, yz, zz)
            ahead = z * cos_a - x * sin_a
            heads[out + 3 * row + XX] = x * cos_a + z * sin_a
            heads[out + 3 * row + XY] = y * cos_b + ahead * sin_b
            heads[out + 3 * row + XZ] = ahead * cos_b - y * sin_b
            heads[out + ORIGIN_X + row] = x * _HALF * length / 2 * sin_a + z * WIDTH_MM * cos_a / length

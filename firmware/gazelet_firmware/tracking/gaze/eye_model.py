"""The eye model: two balls fixed in the head, whose lines of sight meet a flat screen.

An `eye` record holds what was measured in an eye's picture, in millimetres from its centre along its
rows and columns, and then what follows from it. A sample has two, left first.
"""

import math

from ...formats import head_pose as head
from ...formats.parameters import (
    CAMERA_X,
    CAMERA_Y,
    CAMERA_Z,
    EYES_APART,
    EYES_SKEW,
    EYES_TWIST,
    EYES_X,
    EYES_Y,
    EYES_Z,
    KAPPA_APART,
    KAPPA_SKEW,
    KAPPA_X,
    KAPPA_Y,
    PAN,
    PX_PER_MM,
    PX_TALL,
    RADIUS,
    ROLL,
    SOCKET_GAIN,
    TILT,
)
from ...kernels.viper import Floats, compiled

IRIS = 0  # x, y, as are the next four
SHIFT = 2  # of the socket, from where the head's pose puts it
SOCKET = 4  # where the head's pose puts it
GAZE = 6  # screen pixels
TURN = 8  # the eye's direction in the head's frame: sines to the picture's right, and down
TRUST = 10  # 0 for an eye that is not to be used, about 1 for one that looks as it did in calibration
LIKENESSES = 11  # of the iris and of the socket to their templates
LOOKS = 13  # corrections of the gaze in screen pixels, x and y with both eyes, then alone
SIZE = 17

_SEEKER_DOUBT = 1e-4  # A seeker's error of 0.2 mm, as the variance of a turn that moves a socket as far.
_SLACK_MM = 1.0  # A socket seen further than this from its place is believed over the pose.
_SOCKET_AHEAD_MM = 8.0  # The lids and corners lie about this far in front of the eyeball's centre.


@compiled
def _turned(heads: Floats, at: int, u: float, v: float, w: float) -> "tuple[float, float, float]":
    return (
        heads[at] * u + heads[at + 1] * v + heads[at + 2] * w,
        heads[at + 3] * u + heads[at + 4] * v + heads[at + 5] * w,
        heads[at + 6] * u + heads[at + 7] * v + heads[at + 8] * w,
    )


@compiled
def _centre(
    heads: Floats, at: int, person: Floats, side: float, ahead: float
) -> "tuple[float, float, float]":
    u, v = person[EYES_X] + side * person[EYES_APART], person[EYES_Y] + side * person[EYES_SKEW]
    x, y, z = _turned(heads, at, u, v, person[EYES_Z] + side * person[EYES_TWIST] - ahead)
    at += head.ORIGIN
    return x + heads[at], y + heads[at + 1], max(z + heads[at + 2], 1.0)


@compiled
def place_sockets(count: int, heads: Floats, person: Floats, eyes: Floats) -> None:
    for index in range(2 * count):
        at, iris = index // 2 * head.SIZE, head.IRISES + index % 2 * 2
        x, y, z = _centre(heads, at, person, index % 2 * 2 - 1.0, _SOCKET_AHEAD_MM)
        x, y = x / z - heads[at + iris], y / z - heads[at + iris + 1]
        step_x, step_y = heads[at + head.STEP], heads[at + head.STEP + 1]
        square = step_x * step_x + step_y * step_y + 1e-18
        eyes[index * SIZE + SOCKET] = (x * step_x + y * step_y) / square
        eyes[index * SIZE + SOCKET + 1] = (y * step_x - x * step_y) / square


@compiled
def _believed_shift(heads: Floats, at: int, person: Floats, eyes: Floats, left: int) -> "tuple[float, float]":
    """Both sockets move together. The more doubtful the pose, the more their shift counts."""
    right = left + SIZE
    left_mm2 = eyes[left + SHIFT] ** 2 + eyes[left + SHIFT + 1] ** 2
    right_mm2 = eyes[right + SHIFT] ** 2 + eyes[right + SHIFT + 1] ** 2
    # At an extreme gaze one seeker can stray far, so the smaller shift has the larger say.
    left_say, right_say = eyes[left + TRUST] / (2 + left_mm2) ** 2, eyes[right + TRUST] / (2 + right_mm2) ** 2
    share = left_say / (left_say + right_say + 1e-12)
    u = eyes[right + SHIFT] + share * (eyes[left + SHIFT] - eyes[right + SHIFT])
    v = eyes[right + SHIFT + 1] + share * (eyes[left + SHIFT + 1] - eyes[right + SHIFT + 1])
    far = (u * u + v * v) / (_SLACK_MM * _SLACK_MM)
    odds, unheeded = 1 + far * far * far * far, 1 - person[SOCKET_GAIN]
    return (
        u * (1 - unheeded / (odds + heads[at + head.DOUBT] / _SEEKER_DOUBT)),
        v * (1 - unheeded / (odds + heads[at + head.DOUBT + 1] / _SEEKER_DOUBT)),
    )


@compiled
def aim_eyes(count: int, heads: Floats, person: Floats, eyes: Floats) -> None:
    """GAZE and TURN, from IRIS, SHIFT and TRUST."""
    cos_t, sin_t = math.cos(person[TILT]), math.sin(person[TILT])
    cos_p, sin_p = math.cos(person[PAN]), math.sin(person[PAN])
    cos_r, sin_r = math.cos(person[ROLL]), math.sin(person[ROLL])
    for index in range(2 * count):
        at, out, side = index // 2 * head.SIZE, index * SIZE, index % 2 * 2 - 1.0
        step_x, step_y = heads[at + head.STEP], heads[at + head.STEP + 1]
        x, y, z = _centre(heads, at, person, side, 0.0)
        u, v = _believed_shift(heads, at, person, eyes, index // 2 * 2 * SIZE)
        u, v = u * z, v * z
        x, y = x + u * step_x - v * step_y, y + u * step_y + v * step_x

        # The camera's ray through the iris meets the ball on its near side.
        u, v, iris = eyes[out + IRIS], eyes[out + IRIS + 1], at + head.IRISES + index % 2 * 2
        ray_x, ray_y = heads[iris] + u * step_x - v * step_y, heads[iris + 1] + u * step_y + v * step_x
        square = 1 + ray_x * ray_x + ray_y * ray_y
        depth, radius = (x * ray_x + y * ray_y + z) / square, person[RADIUS]
        dx, dy, dz = (depth * ray_x - x) / radius, (depth * ray_y - y) / radius, (depth - z) / radius
        near = math.sqrt(max(1 - dx * dx - dy * dy - dz * dz, 0.1) / square)
        dx, dy, dz = dx - near * ray_x, dy - near * ray_y, dz - near

        # The line of sight is a little off that axis, and turns with the eye by Listing's law.
        u = heads[at] * dx + heads[at + 3] * dy + heads[at + 6] * dz
        v = heads[at + 1] * dx + heads[at + 4] * dy + heads[at + 7] * dz
        w = heads[at + 2] * dx + heads[at + 5] * dy + heads[at + 8] * dz
        off_u, off_v = (
            person[KAPPA_X] + side * person[KAPPA_APART],
            person[KAPPA_Y] + side * person[KAPPA_SKEW],
        )
        lost = (off_u * u + off_v * v) / max(1 - w, 0.1)
        u, v, w = u + off_u - lost * u, v + off_v - lost * v, w - lost * (w - 1)
        eyes[out + TURN], eyes[out + TURN + 1] = u, v
        dx, dy, dz = _turned(heads, at, u, v, w)

        y, z = y * cos_t + z * sin_t, z * cos_t - y * sin_t
        dy, dz = dy * cos_t + dz * sin_t, dz * cos_t - dy * sin_t
        x, z = x * cos_p + z * sin_p, z * cos_p - x * sin_p
        dx, dz = dx * cos_p + dz * sin_p, dz * cos_p - dx * sin_p
        reach = (z + person[CAMERA_Z]) / max(-dz, 0.2)
        x, y = (x + reach * dx) * person[PX_PER_MM], (y + reach * dy) * person[PX_PER_MM]
        eyes[out + GAZE] = person[CAMERA_X] - (x * cos_r - y * sin_r)
        eyes[out + GAZE + 1] = person[CAMERA_Y] + (y * cos_r + x * sin_r) * person[PX_TALL]

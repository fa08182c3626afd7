"""A weak-perspective head pose from the two irises: depth = focal length / pixels per mm.

It is rough, since the irises move with the gaze. A calibrated face's alignment starts from here.
"""

import math
from array import array

from ...formats import head_pose, observation
from ...formats.head_pose import ORIGIN_X, ORIGIN_Y, ORIGIN_Z, XX, XY, XZ, YX, YY, YZ, ZX, ZY, ZZ
from ...formats.parameters import FOCAL_PX, OPTICS_KNOWN
from ...kernels.viper import Floats, compiled

MIDDLE = observation.HEAD  # in an observation: x and y between the irises, even if one is hidden
IRIS_AHEAD_MM = 11.0  # of an aligned head's origin


@compiled
def estimate_head_pose(count: int, seen: Floats, params: Floats, heads: Floats) -> None:
    """A head record for each observation's numbers in `seen`. Every head faces the camera."""
    for index in range(count):
        at, out = index * observation.SIZE, index * head_pose.SIZE
        own = seen[at + observation.FOCAL] * params[OPTICS_KNOWN] > 0
        focal = seen[at + observation.FOCAL] if own else params[FOCAL_PX]
        x = (seen[at + MIDDLE] - seen[at + observation.CENTRE_X]) / focal
        y = (seen[at + MIDDLE + 1] - seen[at + observation.CENTRE_Y]) / focal
        step_x, step_y = seen[at + observation.STEP_X] / focal, seen[at + observation.STEP_Y] / focal
        for i in range(head_pose.SIZE):
            heads[out + i] = 0.0
        heads[out + head_pose.YAW] = heads[out + head_pose.PITCH] = math.nan
        heads[out + head_pose.STEP_X], heads[out + head_pose.STEP_Y] = step_x, step_y
        for side in range(2):
            eye = at + observation.EYES + side * observation.EYE_SIZE
            heads[out + head_pose.IRISES + 2 * side] = (seen[eye] - seen[at + observation.CENTRE_X]) / focal
            heads[out + head_pose.IRISES + 2 * side + 1] = (
                seen[eye + 1] - seen[at + observation.CENTRE_Y]
            ) / focal

        zz = 1 / math.sqrt(1 + x * x + y * y)
        zx, zy = x * zz, y * zz
        lean = step_x * zx + step_y * zy
        xx, xy, xz = step_x - lean * zx, step_y - lean * zy, -lean * zz
        depth = 1 / math.sqrt(xx * xx + xy * xy + xz * xz + 1e-18)
        xx, xy, xz = xx * depth, xy * depth, xz * depth
        heads[out + XX], heads[out + XY], heads[out + XZ] = xx, zy * xz - zz * xy, zx
        heads[out + YX], heads[out + YY], heads[out + YZ] = xy, zz * xx - zx * xz, zy
        heads[out + ZX], heads[out + ZY], heads[out + ZZ] = xz, zx * xy - zy * xx, zz
        heads[out + ORIGIN_X], heads[out + ORIGIN_Y], heads[out + ORIGIN_Z] = x * depth, y * depth, depth


def step_ratio(head: "array[float]") -> complex:
    """A millimetre from iris to iris as an aligned pose shows it, over the rough one that cut its crops."""
    depth = head[ORIGIN_Z]
    ray = complex(head[ORIGIN_X], head[ORIGIN_Y]) / depth
    step = (complex(head[XX], head[YX]) - ray * head[ZX]) / max(depth - IRIS_AHEAD_MM, 1.0)
    return step / complex(head[head_pose.STEP_X], head[head_pose.STEP_Y])

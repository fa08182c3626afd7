"""A head's place from its two irises.

They give its direction, distance and roll only roughly, since they move with the gaze. A calibrated
face's alignment starts from here.
"""

import math

from ...formats import head_pose as head
from ...formats import observation
from ...formats.parameters import FOCAL_PX, OPTICS_KNOWN
from ...kernels.viper import Floats, compiled

MIDDLE = observation.HEAD  # in an observation: x and y between the irises, even if one is hidden


@compiled
def place_heads(count: int, seen: Floats, person: Floats, heads: Floats) -> None:
    """A head record for each observation's numbers in `seen`. Every head faces the camera."""
    for index in range(count):
        at, out = index * observation.SIZE, index * head.SIZE
        own = seen[at + observation.FOCAL] * person[OPTICS_KNOWN] > 0
        focal = seen[at + observation.FOCAL] if own else person[FOCAL_PX]
        x = (seen[at + MIDDLE] - seen[at + observation.CENTRE_X]) / focal
        y = (seen[at + MIDDLE + 1] - seen[at + observation.CENTRE_Y]) / focal
        step_x, step_y = seen[at + observation.STEP_X] / focal, seen[at + observation.STEP_Y] / focal
        for i in range(head.SIZE):
            heads[out + i] = 0.0
        heads[out + head.YAW] = heads[out + head.PITCH] = math.nan
        heads[out + head.STEP], heads[out + head.STEP + 1] = step_x, step_y
        for side in range(2):
            eye = at + observation.EYES + side * observation.EYE_SIZE
            heads[out + head.IRISES + 2 * side] = (seen[eye] - seen[at + observation.CENTRE_X]) / focal
            heads[out + head.IRISES + 2 * side + 1] = (
                seen[eye + 1] - seen[at + observation.CENTRE_Y]
            ) / focal

        zz = 1 / math.sqrt(1 + x * x + y * y)
        zx, zy = x * zz, y * zz
        lean = step_x * zx + step_y * zy
        xx, xy, xz = step_x - lean * zx, step_y - lean * zy, -lean * zz
        depth = 1 / math.sqrt(xx * xx + xy * xy + xz * xz + 1e-18)
        xx, xy, xz = xx * depth, xy * depth, xz * depth
        heads[out], heads[out + 1], heads[out + 2] = xx, zy * xz - zz * xy, zx
        heads[out + 3], heads[out + 4], heads[out + 5] = xy, zz * xx - zx * xz, zy
        heads[out + 6], heads[out + 7], heads[out + 8] = xz, zx * xy - zy * xx, zz
        origin = out + head.ORIGIN
        heads[origin], heads[origin + 1], heads[origin + 2] = x * depth, y * depth, depth

"""An eye region in linear light, by orthographic ray casting: skin as a height field, a refracting cornea.

The ingredients are those of UnityEyes (Wood et al. 2016). Vectors are in the frame of anatomy.py.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import numba

from gazelet.simulator.compiled import cover
from gazelet.simulator.eyeball import CORNEA_INDEX, CORNEA_RADIUS_MM
from tools.eye_network.anatomy import (
    ALBEDO,
    BUMP_X,
    BUMP_Y,
    GRAIN,
    HALF_HEIGHT_MM,
    HALF_WIDTH_MM,
    HEIGHT,
    OPENNESS,
    SLOPE_X,
    SLOPE_Y,
    TEXELS_PER_MM,
    Ball,
    Field,
)

if TYPE_CHECKING:
    from gazelet.simulator.compiled import compiled
else:  # Inlined and without reference counts, the helpers cost half as much.
    compiled = numba.njit(cache=True, fastmath=True, error_model="numpy", forceinline=True, _nrt=False)

STEP_MM = 0.5
ROOM_CELLS_PER_MM = 0.375  # The room is a map like the others, with 30 mm for a quarter turn.
# The rows of `lids`, along x: the margins' y, and how far each has moved from rest.
UPPER, LOWER, UPPER_MOVE, LOWER_MOVE = range(4)
Vector = tuple[float, float, float]


class Lighting(NamedTuple):
    key: Vector
    key_power: float
    key_width: float  # radians
    fill: Vector  # its length is its power
    ambient: float
    shadow: float  # how much of the key light a cast shadow takes
    gloss: float
    shininess: float
    glint: float


class Moment(NamedTuple):
    pupil_radius_mm: float
    pupil_x_mm: float  # A pupil's centre moves as it widens.
    pupil_y_mm: float
    brow_x_mm: float
    brow_y_mm: float
    cheek_x_mm: float
    cheek_y_mm: float
    lash_curl: float


@compiled
def _lookup(table: Field, per_mm: float, x: float, y: float) -> tuple[float, float, float, float]:
    u = min(max((x + HALF_WIDTH_MM) * per_mm, 0.0), table.shape[1] - 1.001)
    v = min(max((y + HALF_HEIGHT_MM) * per_mm, 0.0), table.shape[0] - 1.001)
    column, row = int(u), int(v)
    u, v = u - column, v - row
    a, b, c, d = (1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v

    def mixed(k: int) -> float:
        above = a * table[row, column, k] + b * table[row, column + 1, k]
        return float(above + c * table[row + 1, column, k] + d * table[row + 1, column + 1, k])

    return mixed(0), mixed(1), mixed(2), mixed(3)


@compiled
def _lid(lids: Field, row: int, x: float) -> float:
    u = min(max((x + HALF_WIDTH_MM) * TEXELS_PER_MM, 0.0), lids.shape[1] - 1.001)
    return float(lids[row, int(u)] + (u - int(u)) * (lids[row, int(u) + 1] - lids[row, int(u)]))


@compiled
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def _along(start: Vector, way: Vector, length: float) -> Vector:
    return start[0] + length * way[0], start[1] + length * way[1], start[2] + length * way[2]


@compiled
def _unit(a: Vector) -> Vector:
    return _along((0.0, 0.0, 0.0), a, 1 / math.sqrt(_dot(a, a) + 1e-12))


@compiled
def _irradiance(light: Lighting, normal: Vector, lit: float, openness: float) -> float:
    key = light.key_power * lit * max(_dot(normal, light.key) + 0.15, 0.0)
    return key + openness * (light.ambient + max(_dot(normal, light.fill), 0.0))


@compiled
def _lit(shape: Field, light: Lighting, point: Vector) -> float:
    """The share of the key light that the brow and the nose let through."""
    clear = 1.0
    for reach in (4.0, 10.0, 20.0):
        x, y, z = _along(point, light.key, reach)
        clear = min(clear, cover((z + 0.5 - _lookup(shape, 1.0, x, y)[HEIGHT]) / (reach * light.key_width)))
    return 1 - light.shadow * (1 - clear)


@compiled
def _eyeball(
    start: Vector,
    view: tuple[Vector, Vector, Vector],
    eye: tuple[Vector, Vector, Vector],
    ball: Ball,
    moment: Moment,
    light: Lighting,
    lit: float,
    texture: Field,
    lids: Field,
    room: Field,
) -> float:
    """What a ray sees after it has passed between the lids."""
    back, axis, radius = view[2], eye[2], ball.radius_mm
    nearest = _along(start, back, -_dot(start, back))
    miss = _dot(nearest, nearest) / radius**2
    point = _along(nearest, back, radius * math.sqrt(max(1 - miss, 0.0)))
    normal = _unit(point)
    albedo = ball.sclera * (1 - ball.sclera_falloff * normal[0] ** 2)
    albedo *= (
        1 + ball.veins * _lookup(texture, TEXELS_PER_MM, _dot(point, eye[0]) / 3, _dot(point, eye[1]))[GRAIN]
    )
    wet, shading = normal, _unit(_along(normal, back, ball.scatter))

    limbus_mm = math.sqrt(radius**2 - ball.iris_radius_mm**2)
    flat = _along(nearest, back, (limbus_mm - _dot(nearest, axis)) / max(_dot(back, axis), 0.1))
    inside_mm = ball.iris_radius_mm - math.sqrt(
        _dot(flat, eye[0]) ** 2 + (_dot(flat, eye[1]) / ball.iris_tall) ** 2
    )
    cornea = cover(inside_mm / ball.limbus_blur_mm)
    centre_mm = limbus_mm - math.sqrt(CORNEA_RADIUS_MM**2 - ball.iris_radius_mm**2)
    aside = _along(nearest, axis, -centre_mm)
    aside = _along(aside, back, -_dot(aside, back))
    chord = math.sqrt(max(CORNEA_RADIUS_MM**2 - _dot(aside, aside), 0.0))
    dome = _along(aside, back, chord)
    if (
        chord > 0 and _dot(dome, axis) + centre_mm > limbus_mm
    ):  # Seen from aside, it stands before the limbus.
        cornea, wet = max(cornea, cover((_dot(dome, axis) + centre_mm - limbus_mm) * 3 - 1)), _unit(dome)
    if cornea > 0:
        cosine = chord / CORNEA_RADIUS_MM
        bent = _along(back, _unit(dome), math.sqrt(CORNEA_INDEX**2 - 1 + cosine**2) - cosine)
        depth = limbus_mm - ball.iris_depth_mm - centre_mm - _dot(dome, axis)
        hit = _along(dome, bent, depth / max(_dot(bent, axis), 0.1))
        u, v = _dot(hit, eye[0]) - moment.pupil_x_mm, _dot(hit, eye[1]) - moment.pupil_y_mm
        ring = math.sqrt(u * u + v * v) + 1e-6
        fibre = _lookup(texture, TEXELS_PER_MM, u * (0.2 + 2.5 / ring), v * (0.2 + 2.5 / ring))[GRAIN]
        iris = ball.iris * (1 + 0.2 * fibre) * (1 + ball.collar * cover(moment.pupil_radius_mm + 1.3 - ring))
        iris *= 1 - ball.limbus_ring * cover(1.2 - 1.2 * inside_mm)
        # The cornea focuses light on the far side of the iris.
        iris *= max(
            1 - 0.12 * light.key_power * (u * _dot(light.key, eye[0]) + v * _dot(light.key, eye[1])), 0.2
        )
        iris += (0.004 - iris) * cover((moment.pupil_radius_mm - ring) / 0.4)
        albedo += (iris - albedo) * cornea
        shading = _unit(_along(shading, axis, 3 * cornea))

    x, y, _ = point
    below_upper, above_lower = y - _lid(lids, UPPER, x), _lid(lids, LOWER, x) - y
    flesh = max(
        cover((miss - 1) * 8),
        cover(ball.caruncle_mm - start[0]),
        cover(-2 * min(below_upper, above_lower) - 1),
    )
    albedo += (ball.flesh - albedo) * flesh
    shade = 1 - ball.lid_shadow * cover(1 - 2 * (start[1] - _lid(lids, UPPER, start[0])) / ball.lid_shadow_mm)
    aperture = _lid(lids, LOWER, start[0]) - _lid(lids, UPPER, start[0])
    shade *= 1 - ball.corner_shadow * cover(1.2 - aperture / 3.5)
    mirrored = _along(_along((0.0, 0.0, 0.0), back, -1.0), wet, 2 * _dot(wet, back))
    width = max(light.key_width / 2, 0.13)
    glint = light.glint * lit * (0.13 / width) * cover(1.5 - 3 * (1 - _dot(mirrored, light.key)) / width**2)
    seen = _lookup(room, ROOM_CELLS_PER_MM, 30 * _dot(mirrored, view[0]), 30 * _dot(mirrored, view[1]))[0]
    reflected = (glint + seen) * (0.3 + 0.7 * cornea) * (1 - flesh)
    return shade * (albedo * _irradiance(light, shading, lit, 0.9) + reflected)


@compiled
def cast(
    picture: Field,
    centre: Vector,
    view: tuple[Vector, Vector, Vector],
    eye: tuple[Vector, Vector, Vector],
    ball: Ball,
    moment: Moment,
    light: Lighting,
    shape: Field,
    texture: Field,
    lids: Field,
    room: Field,
) -> None:
    """`view` and `eye` are the camera's and the eyeball's axes: right, down, and toward the camera."""
    rows, columns = picture.shape
    back = view[2]
    half = _unit(_along(light.key, back, 1.0))
    for row in range(rows):
        for column in range(columns):
            point = _along(centre, view[0], (column - (columns - 1) / 2) * STEP_MM)
            point = _along(point, view[1], (row - (rows - 1) / 2) * STEP_MM)
            point = _along(point, back, (18 - point[2]) / back[2])
            form = _lookup(shape, 1.0, point[0], point[1])
            for _ in range(12):  # Newton's method, damped so that it cannot pass through the nose.
                gap = point[2] - form[HEIGHT]
                if abs(gap) < 0.05:
                    break
                closing = max(back[2] - form[SLOPE_X] * back[0] - form[SLOPE_Y] * back[1], 0.6)
                point = _along(point, back, -min(gap / closing, 8.0))
                form = _lookup(shape, 1.0, point[0], point[1])
            x, y, _ = point
            above, below = _lid(lids, UPPER, x) - y, y - _lid(lids, LOWER, x)
            opening = max(cover(-above / STEP_MM) - cover(below / STEP_MM), 0.0)
            lit = _lit(shape, light, point)

            # The skin's texture follows the nearer lid, and further off the brow or the cheek.
            if above > below:
                far, near = cover(above / 7 - 1.3), 1 / (1 + (max(above, 0.0) / ball.crease_follow_mm) ** 2)
                u = x - far * moment.brow_x_mm
                v = y - near * _lid(lids, UPPER_MOVE, x) - far * moment.brow_y_mm
            else:
                far, near = cover(below / 6 - 1.1), 1 / (1 + (max(below, 0.0) / 5) ** 2)
                u = x - far * moment.cheek_x_mm
                v = y - near * _lid(lids, LOWER_MOVE, x) - far * moment.cheek_y_mm
            skin = _lookup(texture, TEXELS_PER_MM, u, v)
            normal = _unit((-form[SLOPE_X] - skin[BUMP_X], -form[SLOPE_Y] - skin[BUMP_Y], 1.0))
            value = skin[ALBEDO] * _irradiance(light, normal, lit, form[OPENNESS])
            value += light.gloss * lit / (1 + light.shininess * (1 - _dot(normal, half))) ** 3
            if opening > 0:
                inner = _eyeball(point, view, eye, ball, moment, light, lit, texture, lids, room)
                value += (inner - value) * opening

            x, y, _ = _along(point, back, 0.5 * ball.lash_mm)
            height = _lid(lids, UPPER, x) - y
            reach = (height - 0.5 * moment.lash_curl * ball.lash_mm) / (0.5 + 0.4 * ball.lash_mm)
            if abs(reach) < 1.5 and ball.caruncle_mm < x < 15:
                comb = _lookup(texture, TEXELS_PER_MM, x * (1 - 0.04 * abs(height)), 0.0)[GRAIN]
                lashes = ball.lash_cover * cover(1.6 - 2 * abs(reach) + 0.7 * comb)
                lashes *= cover((x - ball.caruncle_mm) / 4 - 1) * cover((13 - x) / 2)
                value += (ball.lash * light.ambient - value) * lashes
            picture[row, column] = value

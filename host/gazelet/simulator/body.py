"""The shapes of the head and shoulders, as meshes in the head's frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gazelet.simulator import complexion
from gazelet.simulator.complexion import bump, mask_cover, ramp
from gazelet.simulator.expression import NEUTRAL, Expression, crease_shade, skin_shift
from gazelet.simulator.geometry import Floats, Vectors
from gazelet.simulator.people import Person

CROWN_MM = -108.0
MIDDLE_Z_MM = 62.0
LID_THICKNESS_MM = 1.6
NECK_SHARE = 0.7  # of the head's width
NECK_PIVOT = np.array([0.0, 70.0, 75.0])


@dataclass(frozen=True)
class Mesh:
    points: Vectors
    normals: Vectors
    chart: Floats  # where each point lies in the complexion's picture, in millimetres
    triangles: NDArray[np.int32]
    neighbours: NDArray[np.int32]  # across the edge from each corner to the next; -1 at a rim
    head_count: int  # the first points turn with the head; the others only follow it


def build_mesh(person: Person, expression: Expression = NEUTRAL) -> Mesh:
    head = [_head(person, expression), _ear(person, -1), _ear(person, 1)]
    if person.face.long_hair:
        head.append(_long_hair(person))
    grids = [*head, _neck(person), _shoulders(person)]
    triangles, normals, count = [], [], 0
    for grid in grids:
        index = count + np.arange(grid[..., 0].size, dtype=np.int32).reshape(grid.shape[:2])
        a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
        triangles.append(np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))
        normal = np.cross(*np.gradient(grid[..., :3], axis=(0, 1))).reshape(-1, 3)
        normals.append(normal / (np.linalg.norm(normal, axis=1, keepdims=True) + 1e-12))
        count += index.size
    rows = np.concatenate([grid.reshape(-1, 5) for grid in grids])
    joined = np.concatenate(triangles)
    return Mesh(
        rows[:, :3].copy(),
        np.concatenate(normals),
        rows[:, 3:].astype(np.float32),
        joined,
        _neighbours(joined, count),
        sum(grid[..., 0].size for grid in head),
    )


def blend_shapes(person: Person) -> Vectors:
    """What each expression at full strength adds to each point: to its place, its normal and its shade."""
    rest, shapes = build_mesh(person), []
    x, y = rest.chart.astype(np.float64).T
    for weights in np.eye(len(NEUTRAL)):
        expression = Expression(*weights)
        mesh, shade = build_mesh(person, expression), crease_shade(person, expression, x, y)
        shapes.append(np.column_stack([mesh.points - rest.points, mesh.normals - rest.normals, -shade]))
    return np.array(shapes)


def face_depth(person: Person, x: Vectors, y: Vectors) -> Vectors:
    """z of the skin at points on the front of the face."""
    return _skin_depth(person, x, y, np.sqrt(1 - (x / _half_width(person, y)) ** 2))


def _half_width(person: Person, y: Vectors) -> Vectors:
    face = person.face
    above = np.sqrt(1 - np.clip((y + 25) / (CROWN_MM + 25), 0, 1) ** 2.3)
    below = np.sqrt(1 - np.clip(y / face.chin_mm, 0, 1) ** 2.7)
    return np.asarray((face.half_width_mm + 6 * ramp(-y, 5, 55)) * above * below)


def _skin_depth(person: Person, x: Vectors, y: Vectors, frontness: Vectors) -> Vectors:
    """`frontness` is the cosine of the angle round the head from the nose."""
    face, eyes = person.face, person.eyes
    crown = np.sqrt(1 - np.clip((y + 20) / (CROWN_MM + 20), 0, 1) ** 2.8)
    chin = np.sqrt(1 - np.clip((y - face.chin_mm + 22) / 22, 0, 1) ** 2.5)
    middle = MIDDLE_Z_MM - 48 * ramp(y, 35, face.chin_mm + 15)
    z = middle - (middle + 18) * crown * chin * np.sign(frontness) * np.abs(frontness) ** 0.72

    side = np.abs(x)
    tip = face.nose_length_mm - 9
    along = np.clip((y + 4) / (tip + 4), 0, 1)
    ridge = (1.5 + face.nose_reach_mm * along**1.2) * ramp(y, -16, 0) * (1 - ramp(y, tip - 2, tip + 12))
    relief = ridge * bump(x, 0, 7.5 + 4.5 * along)
    relief += 7 * np.exp(-((np.hypot((side - face.nose_half_width_mm + 7) / 7, (y - tip - 2) / 7)) ** 3))
    relief += 3 * bump(side, 27, 24) * bump(y, -face.brow_mm, 9)
    relief += 4 * bump(side, 43, 18) * bump(y, 30, 19)
    relief += 4 * bump(x, 0, 27) * bump(y, face.mouth_mm - 3, 18)
    lips = 2.2 * bump(y, face.mouth_mm - 5, 4) + 2.8 * bump(y, face.mouth_mm + 5.5, 4.5)
    relief += (lips - 2 * bump(y, face.mouth_mm + 17, 6)) * bump(x, 0, face.mouth_half_width_mm * 0.75)
    relief += 3 * bump(x, 0, 19) * bump(y, face.chin_mm - 16, 11)
    if person.mask:
        tent = (face.nose_reach_mm + 5) * bump(x, 0, 30) * ramp(y, -8, tip)
        tent *= 1 - ramp(y, tip, face.chin_mm + 30)
        relief += (tent - relief) * mask_cover(person, side, y, edge_mm=12)
    front = ramp(frontness, 0, 0.4)
    z -= relief * front

    outward = side - eyes.spacing_mm / 2
    lid = -eyes.radius_mm - LID_THICKNESS_MM + outward**2 / np.where(outward > 0, 30, 44) + y**2 / 36
    socket = (1 - ramp(np.hypot(outward / 14, y / 9), 0.85, 1.9)) * front
    return np.asarray(z + (lid - z) * socket)


def _head(person: Person, expression: Expression) -> Vectors:
    """Rows and columns are closest together over the eyes, nose and mouth."""
    chin = person.face.chin_mm
    quarter = np.linspace(0, 1, 13)[:-1] * np.pi / 2
    rows = np.concatenate(
        [
            -30 + (CROWN_MM + 30) * np.cos(quarter),
            np.arange(-30, -12, 3.0),
            np.arange(-12, 50, 2.0),
            np.arange(50, chin - 27, 3.0),
            chin - 25 + 25 * np.cos(quarter[::-1]),
        ]
    )
    steps = np.linspace(-1, 1, 65)
    angle, y = np.meshgrid([-np.pi, *(0.92 * steps + 1.48 * steps**7), np.pi], rows)
    x = _half_width(person, y) * np.sin(angle)
    # Toward the sides the chart is unrolled, or it would be smeared along them.
    unrolled = np.sign(angle) * 33 * np.maximum(np.abs(angle) - 0.85, 0) ** 1.5
    unrolled *= _half_width(person, y) / person.face.half_width_mm
    grid = np.stack([x, y, _skin_depth(person, x, y, np.cos(angle)), x + unrolled, y], axis=-1)
    if any(expression):
        grid[..., :3] += skin_shift(person, expression, x, y) * ramp(np.cos(angle), -0.3, 0.4)[..., None]
    return grid


def _ear(person: Person, side: int) -> Vectors:
    angle, height = np.meshgrid(np.linspace(-np.pi, np.pi, 13), np.linspace(-np.pi / 2, np.pi / 2, 11))
    across, y = np.sin(angle) * np.cos(height), np.sin(height)
    x = side * (person.face.half_width_mm + 1 - 4 * y) + 9 * across
    z = 74 - 9 * np.cos(angle) * np.cos(height) + 9 * side * across
    u, v = complexion.EAR_MM
    return np.stack([x, 16 + 28 * y, z, u + 9 * side * across, v + 14 * y], axis=-1)


def _long_hair(person: Person) -> Vectors:
    angle, share = np.meshgrid(np.linspace(-2.2, 2.2, 21), np.linspace(0, 1, 19))
    y = CROWN_MM - 2 + 260 * share**1.7
    girth = np.sqrt(1 - np.clip((y + 15) / (CROWN_MM + 13), 0, 1) ** 2.2) * (1 - 0.25 * ramp(y, 70, 190))
    x = (person.face.half_width_mm + 18) * girth * np.sin(angle)
    u, v = complexion.HAIR_MM
    return np.stack(
        [x, y, 85 - 38 * girth * np.cos(angle) * (1 - ramp(y, 20, 90) * 0.9), u + 16 * angle, v + y / 2.5],
        axis=-1,
    )


def _neck(person: Person) -> Vectors:
    angle, y = np.meshgrid(np.linspace(-2.4, 2.4, 19), np.linspace(40, 200, 11))
    radius = NECK_SHARE * person.face.half_width_mm
    u, v = complexion.NECK_MM
    return np.stack(
        [radius * np.sin(angle), y, 78 - radius * np.cos(angle), u + 16 * angle, v + y - 120], axis=-1
    )


def _shoulders(person: Person) -> Vectors:
    angle, y = np.meshgrid(np.linspace(-2.4, 2.4, 25), 138 + 420 * np.linspace(0, 1, 19) ** 2)
    collar = NECK_SHARE * person.face.half_width_mm + 1.5
    half_width = collar - 5 + 175 * np.tanh((y - 138) / 52)
    half_depth = collar + 5 + 55 * np.tanh((y - 138) / 80)
    y = y + 14 * np.maximum(np.cos(angle), 0) ** 2 - 6
    u, v = complexion.SHIRT_MM
    x, z = half_width * np.sin(angle), 78 - half_depth * np.cos(angle)
    return np.stack([x, y, z, u + 16 * angle, v + (y - 360) / 2.2], axis=-1)


def _neighbours(triangles: NDArray[np.int32], point_count: int) -> NDArray[np.int32]:
    starts, ends = triangles.astype(np.int64).ravel(), np.roll(triangles, -1, axis=1).astype(np.int64).ravel()
    edges, reversed_edges = starts * point_count + ends, ends * point_count + starts
    order = np.argsort(edges)
    match = order[np.searchsorted(edges, reversed_edges, sorter=order) % edges.size]
    return np.where(edges[match] == reversed_edges, match // 3, -1).astype(np.int32).reshape(-1, 3)

"""Random eye regions, more varied than real ones (domain randomisation, Tobin et al. 2017).

Lengths are millimetres from the eyeball's centre: x toward the temple, y down, z toward the camera.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Field = NDArray[Any]  # of float32

# Maps cover x and y from minus these to plus these. Curves along x have the texture's columns.
HALF_WIDTH_MM, HALF_HEIGHT_MM = 48, 32
TEXELS_PER_MM = 2.5
# The channels of the shape map, which has one cell a millimetre, and those of the texture.
HEIGHT, SLOPE_X, SLOPE_Y, OPENNESS = range(4)
ALBEDO, BUMP_X, BUMP_Y, GRAIN = range(4)


def _axes(per_mm: float) -> tuple[Field, Field]:
    x = np.arange(-HALF_WIDTH_MM, HALF_WIDTH_MM, 1 / per_mm, dtype=np.float32)
    y = np.arange(-HALF_HEIGHT_MM, HALF_HEIGHT_MM, 1 / per_mm, dtype=np.float32)
    return x[None, :], y[:, None]


X, Y = _axes(TEXELS_PER_MM)


class Ball(NamedTuple):
    """Reflectances are those of a grey picture."""

    radius_mm: float
    iris_radius_mm: float
    iris_tall: float  # the limbus's height over its width
    limbus_blur_mm: float
    limbus_ring: float  # how much darker the iris's rim is
    iris_depth_mm: float  # behind the limbus
    iris: float
    collar: float  # how much brighter the iris is near the pupil
    sclera: float
    sclera_falloff: float
    veins: float
    flesh: float
    caruncle_mm: float  # its x
    lid_shadow: float
    lid_shadow_mm: float
    corner_shadow: float
    scatter: float  # how far light spreads under the sclera, which flattens its shading
    lash: float
    lash_cover: float
    lash_mm: float
    lash_curl: float  # 1 points up, -1 hangs down
    crease_follow_mm: float  # how far above the lid the skin still moves with it


@dataclass(frozen=True)
class Anatomy:
    ball: Ball
    shape: Field
    texture: Field
    corners: Field  # the inner's and the outer's x, y, z
    line: Field  # y along x, between the corners
    upper_arch: Field  # 0 at the corners, 1 at the top
    lower_arch: Field
    upper_mm: float  # each lid's greatest distance from the line, at rest
    lower_mm: float
    # How far these move for each millimetre that the iris does: both lids, the inner and the outer corner.
    follow: tuple[float, float, float, float]


def noise(rng: np.random.Generator, shape: tuple[int, ...], rows: float, columns: float) -> Field:
    """Smooth, of about unit variance, with specks of so many rows and columns."""
    coarse = rng.standard_normal((int(shape[0] / rows) + 2, int(shape[1] / columns) + 2), np.float32)
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC))


def bump(values: Field, centre: "float | Field", width: "float | Field") -> Field:
    return np.asarray(np.exp(-np.minimum(((values - centre) / width) ** 2, 30)))


def ramp(values: Field, start: float, end: float) -> Field:
    return np.asarray(np.clip((values - start) / (end - start), 0, 1))


def _arch(rng: np.random.Generator, along: Field, inner: float, outer: float) -> Field:
    """A beta curve, whose exponents are its sharpness at each corner."""
    arch = along**inner * (1 - along) ** outer
    arch *= 1 + 0.05 * noise(rng, along.shape, 9, 14)
    arch *= 1 - rng.uniform(0, 0.5) * bump(along, 0.12, 0.09)  # The opening narrows at the tear ducts.
    return np.asarray(arch / arch.max())


def _shape(rng: np.random.Generator, radius_mm: float) -> Field:
    between, (x, y) = rng.uniform, _axes(1.0)
    face = between(2, 8) - between(0.02, 0.2) * x - np.maximum(x - between(8, 18), 0) ** 2 / between(9, 30)
    face = face + between(5, 14) * bump(y, between(-24, -15), between(8, 13)) * bump(x, -5, 45)
    face += between(2, 9) * bump(y, between(20, 30), between(11, 18)) * bump(x, between(0, 12), 30)
    nose = (between(5, 16) + between(0.1, 0.5) * np.maximum(y + 4, 0)) * ramp(y, -30, -8)
    face += nose * bump(x, between(-35, -28), between(7, 12))
    face += between(0, 0.7) * noise(rng, face.shape, 9, 11)
    shell = radius_mm + between(1.0, 2.8)
    inside = shell**2 - (x / between(1.0, 1.25)) ** 2 - (y / between(1.0, 1.15)) ** 2
    lids = np.sqrt(np.maximum(inside, 9)) + np.minimum(inside - 9, 0) / 20
    blend = between(0.8, 2.2)
    height = np.logaddexp(face / blend, lids / blend) * blend
    # Within the opening the skin must not stand far off the ball.
    height += (np.maximum(lids, np.minimum(face, 7)) - height) * bump(x, 0, 13) * bump(y, 0, 7)
    height = cv2.GaussianBlur(height.astype(np.float32), (0, 0), 0.8)
    hollow = cv2.GaussianBlur(height, (0, 0), 6) - height
    slope_y, slope_x = np.gradient(height)
    return np.dstack([height, slope_x, slope_y, np.exp(-between(0, 0.2) * np.clip(hollow, -1, 5))])


def _texture(
    rng: np.random.Generator, skin: float, hair: float, upper: Field, lower: Field, span: Field
) -> Field:
    """`span` is 1 between the corners and fades outside them."""
    between, shape = rng.uniform, (Y.size, X.size)

    def grain(height_mm: float, width_mm: float) -> Field:
        return noise(rng, shape, height_mm * TEXELS_PER_MM, width_mm * TEXELS_PER_MM)

    def wide(reach_mm: float) -> Field:
        smooth = cv2.GaussianBlur(span, (0, 0), reach_mm * TEXELS_PER_MM)
        return np.asarray(smooth * np.exp(0.4 * noise(rng, X.shape, 9, 20)))

    def contour(lid: Field) -> Field:
        smooth = cv2.GaussianBlur(lid, (0, 0), between(1, 4) * TEXELS_PER_MM)
        tilt = between(-0.12, 0.12) * X + 0.4 * noise(rng, X.shape, 9, 20)
        return np.asarray(smooth * between(0.7, 1.2) + tilt)

    fine, streaks = grain(0.7, 0.7), grain(0.9, 5)
    above, below = upper - Y, Y - lower
    log = between(0, 0.12) * grain(9, 9) + between(0, 0.07) * grain(2.5, 2.5) + between(0, 0.06) * fine
    log -= (
        between(-0.1, 0.6)
        * bump(X, between(-5, 3), between(14, 24))
        * bump(Y, between(-4, 3), between(7, 14))
    )
    log -= (
        between(-0.25, 0.5)
        * bump(X, between(-21, -14), between(3, 6))
        * bump(Y, between(-5, 4), between(4, 10))
    )
    log -= between(-0.4, 0.7) * rng.random() * bump(above, between(1, 5), between(1.5, 4)) * wide(3)
    log += between(-0.2, 0.5) * bump(below, between(0.2, 1), between(0.4, 1)) * wide(1)
    log -= (
        between(0, 0.9)
        * rng.random()
        * bump(below, between(0.8, 2.2), between(0.5, 1.4))
        * wide(1.5)
        * (1 + 0.5 * fine)
    )
    log -= between(0, 2.2) * bump(above, between(0, 0.8), between(0.5, 1.6)) * wide(between(0.5, 2.5))
    # Lashes and their shadow carry the upper lid's line on past the outer corner.
    wing = np.maximum(X - X[span > 0].max(), 0)
    log -= (
        between(0, 1.5)
        * rng.random()
        * bump(above + between(-0.3, 0.6) * wing, 0, between(0.7, 2))
        * bump(X, 14, between(3, 7))
    )
    relief = between(0, 0.08) * streaks * bump(Y, 3, 12) + between(0, 0.03) * fine
    for lid, sign, nearest_mm, chance in (
        (upper, -1, 1.5, 0.85),
        (upper, -1, 3.5, 0.45),
        (lower, 1, 2.5, 0.6),
        (lower, 1, 6, 0.4),
    ):
        if rng.random() < chance:
            fold = bump(Y, contour(lid) + sign * (nearest_mm + between(0, 4.5)), between(0.4, 1.3)) * wide(3)
            log -= between(0.05, 1.0 if sign < 0 else 0.45) * fold
            relief -= between(0, 0.6) * fold
    for _ in range(rng.integers(4)):
        size = between(0.5, 2)
        log -= between(-0.3, 0.9) * bump(X, between(-25, 25), size) * bump(Y, between(-14, 14), size)
    albedo = skin * np.exp(log)
    arch = between(-23, -11) + (X - between(0, 10)) ** 2 / between(50, 250) + between(-0.15, 0.1) * X
    brow = ramp(np.abs(Y - arch) / between(2, 5.5) + 0.15 * fine + 0.1 * streaks, 1.4, 0.5)
    albedo += (hair - albedo) * between(0.3, 1) * brow * ramp(X, -26, -12) * ramp(X, 30, 14)
    if rng.random() < 0.5:  # Hair, an ear or the room beside the face.
        beside = ramp(X + between(-0.4, 0.4) * Y + grain(12, 2) - between(22, 36), 0, between(0.5, 4))
        albedo += (rng.choice([hair, between(0, 1)]) - albedo) * beside
    bump_y, bump_x = np.gradient(relief * TEXELS_PER_MM)
    return np.dstack([albedo, bump_x, bump_y, fine]).astype(np.float32)


def draw_anatomy(rng: np.random.Generator) -> Anatomy:
    between = rng.uniform
    radius_mm, skin = between(11.3, 12.9), between(0.25, 0.8) ** 2
    hair = min(between(0.07, 0.5) ** 2, skin * between(0.05, 0.6))
    inner_x, outer_x = between(-17, -11.5), between(10.5, 15.5)
    inner_y = between(0, 3)
    outer_y = inner_y + between(-4, 1)
    along = ramp(X, inner_x, outer_x)
    line = inner_y + (outer_y - inner_y) * along
    upper_arch = _arch(rng, along, between(0.55, 1.3), between(0.6, 1.2))
    lower_arch = _arch(rng, along, between(0.8, 1.7), between(0.55, 1.1))
    middle = (inner_y + outer_y) / 2
    upper_mm, lower_mm = max(between(2.6, 6.0) + middle, 2.5), max(between(3.6, 6.6) - middle, 1.5)
    span = ((along > 0) & (along < 1)).astype(np.float32)
    sclera = (
        min(between(0.25, 0.6) + between(0, 0.7) * skin, 0.9)
        if rng.random() < 0.55
        else skin * between(0.5, 1.5)
    )
    ball = Ball(
        radius_mm=radius_mm,
        iris_radius_mm=between(5.2, 6.4),
        iris_tall=between(0.92, 1.0),
        limbus_blur_mm=between(0.3, 1.1),
        limbus_ring=between(0, 0.7),
        iris_depth_mm=between(0.2, 1.3),
        iris=sclera * (between(0.02, 0.18) if rng.random() < 0.55 else between(0.15, 0.55)),
        collar=between(-0.5, 0.5),
        sclera=sclera,
        sclera_falloff=between(0, 0.7),
        veins=between(0, 0.12),
        flesh=between(0.3, 0.9) * (skin + sclera) / 2,
        caruncle_mm=inner_x + between(1.5, 5),
        lid_shadow=between(0.1, 0.85),
        lid_shadow_mm=between(0.8, 5),
        corner_shadow=max(between(-0.3, 0.85), 0),
        scatter=between(0, 1),
        lash=hair * between(0.2, 1),
        lash_cover=max(between(-0.25, 1), 0),
        lash_mm=between(1, 4),
        lash_curl=between(-0.6, 1),
        crease_follow_mm=between(3, 9),
    )
    shape = _shape(rng, radius_mm)
    corners = np.array(
        [
            (x, y, shape[round(y) + HALF_HEIGHT_MM, round(x) + HALF_WIDTH_MM, HEIGHT])
            for x, y in ((inner_x, inner_y), (outer_x, outer_y))
        ]
    )
    texture = _texture(rng, skin, hair, line - upper_mm * upper_arch, line + lower_mm * lower_arch, span)
    follow = (between(0.5, 1.1), between(0.1, 0.55), between(0, 0.08), between(0, 0.18))
    return Anatomy(ball, shape, texture, corners, line, upper_arch, lower_arch, upper_mm, lower_mm, follow)
